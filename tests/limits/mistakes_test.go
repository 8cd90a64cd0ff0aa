package limits

import (
	"os"
	"testing"
	"time"

	"brimline/tests/harness"
)

func TestAFolderThatOnlyTheShellKnowsNeverGetsAnothersVerdict(t *testing.T) {
	h := newUser(t)
	harness.Must(t, os.Rename(h.Path(".claude-work"), h.Path("acme")))
	h.OK("refresh")
	inAcme := h.With("CLAUDE_CONFIG_DIR=" + h.Path("acme"))
	status := inAcme.OK("status", "--json")
	expect(t, status, "verdict.[mode,lane]", `["CHECK",null]`)
	harness.Contains(t, status, "knows no account in ~/acme")

	harness.Contains(t, inAcme.Expect(0, "connect", "claude").Stderr, "added ~/acme to folders.claude")
	harness.Lacks(t, inAcme.Expect(0, "connect", "claude").Stderr, "added")
	h.OK("refresh") // as the app runs: without the variable
	expect(t, inAcme.OK("status", "--json"), "verdict.[mode,lane]", `["STOP","claude:acme"]`)
}

func TestALinkToAnAccountFolderIsThatAccount(t *testing.T) {
	h := newUser(t)
	harness.Must(t, os.Symlink(h.Path(".claude-work"), h.Path("link")))
	linked := h.With("CLAUDE_CONFIG_DIR=" + h.Path("link"))
	linked.OK("setup")
	h.OK("refresh")
	expect(t, linked.OK("status", "--json"), "[verdict.lane,lanes.#]", `["claude:work",3]`)
}

func TestSettingsThatNameNoAccountAreWarnedOf(t *testing.T) {
	h := newUser(t)
	h.OK("refresh")
	h.Configure(
		`{"main": "claude:home", "accounts": {"claude:work": {"hidden": true}, ` +
			`"claude:0123456789ab": {"label": "away"}}}`,
	)
	warnings := h.Expect(0, "status").Stderr
	harness.Contains(
		t,
		warnings,
		`no account is called "claude:home"`,
		"accounts.claude:work is ignored; use the account's id, claude:",
	)
	harness.Lacks(t, warnings, "0123456789ab")
	h.Configure(`{"main": "Work@example.com"}`)
	expect(t, h.OK("status", "--json"), "verdict.lane", `"claude:work"`)
}

func TestARowShowsBothWindowsOrTheWallet(t *testing.T) {
	h := newUser(t)
	serveWork(h, harness.ClaudeReply(harness.Used(92, time.Hour), harness.Used(20, day)))
	harness.Contains(t, h.OK("refresh"), "92%", "20%", "almost spent")
	serveWork(
		h,
		harness.Reply(
			200,
			`{"five_hour": null, "extra_usage": {"is_enabled": true, "used_credits": 763, "monthly_limit": 2000, `+
				`"currency": "EUR"}}`,
		),
	)
	harness.Contains(t, h.OK("refresh"), "7.63 of 20.00 EUR used")
	harness.Contains(t, h.OK("lane", "claude:work"), "7.63 of 20.00 EUR used")
}

func TestAPauseHoldsScriptsWhileTheSettingsAreBroken(t *testing.T) {
	h := newUser(t)
	h.Start("daemon")
	awaitFigures(h, "[62,96,12]")
	h.Run("guard", "arm", "--mock-percent", "91", "--mock-reset-in", "1h")
	h.Configure("{,}")
	expect(t, h.OK("guard", "status", "--json"), "state", `"PAUSE"`)
	script := h.Start("guard", "wait")
	harness.Eventually(t, "the script to wait", func() bool { return script.Output() != "" })
	harness.Contains(t, script.Output(), "waiting")
	harness.Contains(t, h.Expect(0, "guard", "disarm").Stderr, "config.json")
	code := script.Wait(t)
	if code != 0 {
		t.Errorf("exit %d: %s", code, script.Output())
	}
}

func TestBestSelectsAFolderThatIsStillSignedIn(t *testing.T) {
	h := newUser(t)
	h.SignInClaude(".claude-work", "dev", harness.Tomorrow())
	harness.Must(t, os.Remove(h.Path(".claude/.credentials.json")))
	h.OK("refresh")
	harness.Contains(t, h.OK("best", "--env"), "export CLAUDE_CONFIG_DIR=", ".claude-work")
	harness.Contains(t, h.Run("doctor").Stdout, "sign-in is missing, lapsed or refused")
}

func TestAnAccountWithMostOfItsWeekLeftCanBeSpentForNow(t *testing.T) {
	h := newUser(t)
	serveWork(h, harness.ClaudeReply(harness.Used(100, time.Hour), harness.Used(20, 3*day)))
	h.OK("refresh")
	harness.Contains(t, h.OK("best", "--window", "week"), "Claude (work)", "20% of its week", "5h window spent")
	harness.Contains(t, h.OK("best", "--window", "week", "--env"), "unset CLAUDE_CONFIG_DIR")
	harness.Contains(
		t,
		h.Expect(0, "best", "--model", "gpt-5.5", "--env").Stderr,
		"No Claude account has a separate limit",
	)
}

func TestANearlySpentWindowIsNotUsable(t *testing.T) {
	h := newUser(t)
	serveWork(h, harness.ClaudeReply(harness.Used(93, time.Hour), harness.Used(20, 3*day)))
	h.OK("refresh")
	expect(t, h.OK("room", "--json"), "usable.#.lane", `["codex","claude"]`)
	harness.Contains(t, h.OK("status", "--provider", "claude"), "No Claude plan has room")
}

func TestAnIdThatStartsWithAHandleIsWarnedOf(t *testing.T) {
	h := newUser(t)
	h.OK("refresh")
	h.Configure(`{"accounts": {"codex:0123456789ab": {"hidden": true}}}`)
	harness.Contains(t, h.Run("status").Stderr, "accounts.codex:0123456789ab is ignored")
}
