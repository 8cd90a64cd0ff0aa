package page_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"

	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

// review clicks a control, and returns what its dialog shows.
func (b *browser) review(name string) string {
	b.t.Helper()
	b.click(element(name))
	return b.reviewed()
}

func (b *browser) reviewed() string {
	b.t.Helper()
	b.await(element("review") + "?.open")
	return eval[string](b, element("review")+".innerText")
}

// reply presses "confirm", "skip" or "cancel" in the dialog of a control, and waits for the outcome.
func (b *browser) reply(name, button string) {
	b.t.Helper()
	b.click(element("review-" + button))
	b.accepted(name, b.answer(name))
}

// agentFiles is the content of every file in the home but Brimline's own.
func agentFiles(h *harness.Home) map[string]string {
	h.T.Helper()
	files := map[string]string{}
	harness.Must(h.T, filepath.WalkDir(h.Dir, func(path string, entry fs.DirEntry, err error) error {
		if path == h.Data() {
			return filepath.SkipDir
		}
		if err == nil && !entry.IsDir() {
			files[strings.TrimPrefix(path, h.Dir)] = h.Read(path)
		}
		return err
	}))
	return files
}

func sameFiles(h *harness.Home, want map[string]string, when string) {
	h.T.Helper()
	diff := cmp.Diff(want, agentFiles(h))
	if diff != "" {
		h.T.Errorf("the agents' files %s (-want +got):\n%s", when, diff)
	}
}

func TestFromAFreshHomeToAHeldClaudeCodeWithNoCommandTyped(t *testing.T) {
	t.Parallel()
	harness.Tool(t, harness.ChromiumProgram)
	agentcli.Offline(t, func(t *testing.T) {
		h := harness.NewHome(t)
		h.SignInClaude(".claude", "dev", harness.Tomorrow())
		h.Providers.Handle(
			harness.ClaudeUsage,
			harness.ClaudeReply(harness.Used(91, time.Hour), harness.Used(40, 50*time.Hour)),
		)
		claude := agentcli.New(h, agentcli.Claude, agentcli.Steps(agentcli.Claude.Shell("touch ran"))).OnPlan()
		disarmAtEnd(h)
		b := newBrowser(t, serve(h))
		b.open("overview")
		b.awaitText("91%")

		b.open("guard")
		harness.Contains(t, b.review("armed"), "~/.claude/settings.json", "+ PreToolUse hook")
		b.reply("armed", "confirm")
		b.awaitText("paused until", "Restart the Claude Code sessions")

		run := claude.Start("Tidy the cart")
		b.await(element("held") + `?.innerText.includes("project")`)
		b.await(`!document.querySelector("main").innerText.includes("Restart")`)
		if _, err := os.Stat(h.Path("project", "ran")); err == nil || run.Exited() {
			t.Fatalf("Claude Code went on:\n%s", run.Output())
		}

		b.click(`document.querySelector("#held button")`)
		b.awaitText("Let go", "may go on until")
		code := run.Wait(t)
		if _, err := os.Stat(h.Path("project", "ran")); err != nil || code != 0 {
			t.Fatalf("Claude Code did not finish once it was let go; exit %d:\n%s", code, run.Output())
		}
	})
}

func TestThePageAsksForCodexsApprovalUntilCodexHasIt(t *testing.T) {
	t.Parallel()
	harness.Tool(t, harness.ChromiumProgram)
	agentcli.Offline(t, func(t *testing.T) {
		h := harness.NewHome(t)
		h.SignInCodex(".codex", "dev", harness.Tomorrow())
		h.Configure(`{"providers": {"claude": false, "chatgpt": true}}`)
		codex := agentcli.New(h, agentcli.Codex, agentcli.Steps())
		b := newBrowser(t, serve(h))
		b.open("agents")
		for _, control := range []string{"connect.codex", "hooks.codex"} {
			b.review(control)
			b.reply(control, "confirm")
		}
		b.awaitText("Needs attention", "type /hooks", "Restart the Codex sessions")

		codex.TrustHooks(".codex")
		codex.Run("hello")
		b.open("agents")
		harness.Contains(t, b.text(), "✓ Connected")
		harness.Lacks(t, b.text(), "/hooks", "Restart")
	})
}

func TestAgentsAreConnectedAndDisconnectedFromThePage(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	h.Configure(`{"providers": {"chatgpt": true}}`)
	h.Write(".claude/settings.json", "{\n\t\"statusLine\": {\"type\": \"command\", \"command\": \"echo mine\"}\n}\n")
	h.Write(".codex/config.toml", "# mine\nmodel = \"x\"\n")
	original := agentFiles(h)
	disarmAtEnd(h)
	b := newBrowser(t, serve(h))
	b.open("agents")

	// The dialog has each line of the command's dry run, and Escape writes nothing.
	shown := b.review("connect.claude")
	for line := range strings.Lines(h.OK("connect", "claude", "--dry-run")) {
		if !strings.HasPrefix(line, "Dry run") {
			harness.Contains(t, shown, strings.TrimSpace(line))
		}
	}
	b.do(chromedp.KeyEvent(kb.Escape))
	b.accepted("connect.claude", b.answer("connect.claude"))
	sameFiles(h, original, "after Escape")

	// A change that the dialog did not show is shown before it is made.
	b.review("connect.claude")
	h.SignInClaude(".claude-late", "client", harness.Tomorrow())
	original = agentFiles(h)
	b.click(element("review-confirm"))
	b.await(element("review") + `?.innerText.includes("~/.claude-late")`)
	sameFiles(h, original, "after a review that was out of date")
	b.reply("connect.claude", "confirm")
	b.awaitText("✓ Connected", "Restart the Claude Code sessions")
	harness.Contains(t, h.OK("connect", "claude", "--dry-run"), "nothing to change")
	b.flip("restarted.claude")
	b.await("!" + element("restarted.claude"))
	connected := agentFiles(h)

	// Each part comes and goes by itself.
	for _, part := range []string{"status_line.claude", "rule.claude"} {
		for _, mark := range []string{"Add", "Remove"} {
			harness.Contains(t, b.review(part), mark)
			b.reply(part, "confirm")
			b.await(
				element(
					part,
				) + `.hasAttribute("checked") === ` + map[string]string{"Add": "true", "Remove": "false"}[mark],
			)
			if mark == "Add" && maps.Equal(connected, agentFiles(h)) {
				t.Errorf("%s added nothing", part)
			}
		}
		sameFiles(h, connected, "after "+part+" came and went")
	}

	// The guard's switch adds the hooks, says what is left, and takes back only the hooks.
	b.open("guard")
	harness.Contains(t, b.review("armed"), "~/.claude-work/settings.json", "~/.codex/hooks.json")
	b.reply("armed", "cancel")
	b.await("!" + element("armed") + ".checked")
	b.review("armed")
	b.reply("armed", "confirm")
	b.awaitText("Guard on", "type /hooks", "Restart the Codex sessions")
	b.flip("armed")
	harness.Lacks(t, b.review("remove_hooks"), "MCP server")
	b.reply("remove_hooks", "confirm")
	b.await("!" + element("remove_hooks"))
	connected["/.codex/config.toml"] = h.Read(".codex/config.toml") // it keeps the MCP server
	sameFiles(h, connected, "after the hooks came and went")

	b.open("agents")
	for _, button := range []string{"disconnect.claude", "disconnect.codex"} {
		harness.Contains(t, b.review(button), "- MCP server brimline")
		b.reply(button, "confirm")
	}
	sameFiles(h, original, "after disconnecting")

	// The page offers nothing but its own fixed entries, and takes no answer but the review's.
	for query, status := range map[string]int{
		"name=connect.claude&answer=yes":  202,
		"name=connect.claude&answer=skip": 202,
		"name=connect.nobody":             422,
		"name=remove_hooks":               422,
	} {
		got := eval[int](
			b,
			`fetch("change", {method: "POST", body: new URLSearchParams("`+query+`")}).then(r => r.status)`,
		)
		if got != status {
			t.Errorf("%s: status %d, want %d", query, got, status)
		}
	}
	sameFiles(h, original, "after requests that the page does not make")
}

func TestAnOfferThatIsFollowedGoesOrGivesTheNextStep(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	h.Configure(`{"read_tokens": false}`)
	disarmAtEnd(h)
	b := newBrowser(t, serve(h))
	b.open("general")
	harness.Contains(t, b.text(), "connect claude --statusline")
	b.review("offer.claude")
	b.reply("offer.claude", "confirm")
	b.awaitText("Restart the Claude Code sessions")
	harness.Lacks(t, b.text(), "--statusline")
	b.flip("restarted.claude")
	b.await("!" + element("token-free"))

	// This offer is followed in a terminal.
	b.open("guard")
	b.review("armed")
	b.reply("armed", "skip")
	b.awaitText("Guard on", "Add the hooks for Claude Code")
	h.OK("connect", "claude", "--guard")
	b.awaitText("Restart the Claude Code sessions")
	// The page may have been drawn between the changes of the two folders.
	harness.Eventually(t, "the offer to go", func() bool { return !strings.Contains(b.text(), "--guard") })
}

func TestABrokenConfigStillShowsTheAgents(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	h.OK("connect", "claude")
	h.Configure("{")
	b := newBrowser(t, serve(h))
	b.open("agents")
	harness.Contains(t, b.text(), "config.json has a fault", "Claude Code", "✓ Connected", "~/.claude-work", "Codex")
	harness.Lacks(t, b.text(), "No agent was found")
	b.review("disconnect.claude")
	b.reply("disconnect.claude", "confirm")
	harness.Lacks(t, h.Read(".claude.json"), "brimline")
}

func TestADisconnectionThatLeavesAFileSaysSo(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	h.OK("connect", "claude", "--guard")
	h.Write(".claude/settings.json", h.Read(".claude/settings.json")+"}")
	b := newBrowser(t, serve(h))
	b.open("agents")
	b.review("disconnect.claude")
	eval[bool](b, recordToasts)
	b.reply("disconnect.claude", "confirm")
	harness.Eventually(t, "the toast", func() bool {
		return strings.Contains(eval[string](b, "toasts.join()"), "Done only in part: ~/.claude/settings.json was left")
	})
}
