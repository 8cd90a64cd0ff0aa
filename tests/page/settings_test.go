package page_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"
	"github.com/tailscale/hujson"

	"brimline/tests/harness"
)

func accountID(h *harness.Home, account string) string {
	h.T.Helper()
	return harness.Decode[struct{ Account string }](h.T, h.OK("lane", account, "--json")).Account
}

func awaitOutput(h *harness.Home, words string, args ...string) {
	h.T.Helper()
	harness.Eventually(
		h.T,
		words+" from "+args[0],
		func() bool { return strings.Contains(h.Run(args...).Stdout, words) },
	)
}

func TestEverySettingReachesTheFileTheDaemonAndTheCommands(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	h.SignInClaude("clients/a b", "client", harness.Tomorrow())
	h.Write("clients/codex/config.toml", "")
	h.Configure("{\n  // mine\n}\n")
	h.Start("daemon")
	awaitOutput(h, "62%", "status")
	awaitOutput(h, "35%", "status")
	first := accountID(h, "claude")
	work := accountID(h, "claude:work")
	b := newBrowser(t, serve(h))

	b.open("accounts")
	b.flip("providers.chatgpt")
	awaitOutput(h, "12%", "lane", "codex")
	b.awaitText("~/.codex")
	b.enter("folders.claude", `"~/clients/a b"`)
	awaitOutput(h, "client@example.com", "accounts")
	b.awaitText("client@example.com")
	b.typeIn("folders.chatgpt", "~/clients/codex")
	b.click(`document.querySelector('[data-submits="folders.chatgpt"]')`)
	b.click(`document.querySelector('[name="folders.chatgpt.remove"]')`)
	b.await(`!document.querySelector('[name="folders.chatgpt.remove"]')`)
	b.enter("accounts."+work+".label", "Acme")
	b.enter("accounts."+work+".plan_usd", "$125.50")
	b.awaitText("Claude (Acme)")
	b.choose("main", "Claude (Acme)")
	harness.Contains(t, h.OK("room", "--json"), `"laneName": "Claude (Acme)"`, `"sentence": "Claude (Acme): `)
	b.flip("accounts." + first + ".hidden")
	harness.Lacks(t, h.OK("status"), "62%")
	b.flip("providers.gemini")
	b.awaitText("connect antigravity --statusline")
	b.flip("run_agy")
	for _, id := range []string{"grok", "cursor", "copilot", "local", "gemini"} {
		b.flip("providers." + id)
	}

	b.open("guard")
	b.enter("guard.threshold_warn", "70")
	b.enter("guard.threshold_pause", " 80 % ")
	b.flip("guard.weekly_enabled")
	b.enter("guard.weekly_threshold_warn", "88")
	b.enter("guard.weekly_threshold_pause", "92.5")
	b.enter("guard.weekly_pause_within_hours", "12")
	b.enter("guard.cooldown_margin_seconds", "0")
	b.choose("guard.mode", "End the turn")

	b.open("general")
	b.enter("notify_at", "50%, 75 90")
	b.flip("read_tokens")
	// Leaving for another tab saves the field.
	b.typeIn("refresh_minutes", "7")
	b.click(`document.querySelector('nav [href="overview"]')`)
	harness.Eventually(
		t,
		"the last change",
		func() bool { return strings.Contains(h.Read(h.Data("config.json")), "refresh_minutes") },
	)

	saved := h.Read(h.Data("config.json"))
	harness.Contains(t, saved, "// mine")
	plain, err := hujson.Standardize([]byte(saved))
	harness.Must(t, err)
	want := `{
		"providers": {"chatgpt": true, "gemini": false, "grok": true, "cursor": true, "copilot": true, "local": true},
		"folders": {"claude": ["~/clients/a b"], "chatgpt": []},
		"accounts": {"` + work + `": {"label": "Acme", "plan_usd": 125.5}, "` + first + `": {"hidden": true}},
		"main": "` + work + `", "refresh_minutes": 7, "read_tokens": false, "run_agy": true, "notify_at": [50, 75, 90],
		"guard": {"threshold_pause": 80, "threshold_warn": 70, "weekly_enabled": false, "weekly_threshold_pause": 92.5,
			"weekly_threshold_warn": 88, "weekly_pause_within_hours": 12,
			"cooldown_margin_seconds": 0, "mode": "stop"}}`
	diff := cmp.Diff(harness.Decode[any](t, want), harness.Decode[any](t, string(plain)))
	if diff != "" {
		t.Errorf("config.json (-want +got):\n%s", diff)
	}
}

func TestBadSettingsAreRefusedBesideTheirField(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	const settings = `{"guard": {"threshold_warn": 85}, "folders": {"claude": ["~/.claude-work"]}}`
	h.Configure(settings)
	h.OK("refresh")
	account := "accounts." + accountID(h, "claude")
	b := newBrowser(t, serve(h))
	for tab, cases := range map[string][][3]string{
		"general": {
			{"refresh_minutes", "2", "from 3 to 10"},
			{"refresh_minutes", "soon", "Enter a number"},
			{"refresh_minutes", "NaN", "Enter a number"},
			{"notify_at", "80, 950", "from 1 to 100"},
		},
		"guard": {
			{"guard.threshold_pause", "70", "“Warn at” must not be above the pause threshold, 70."},
			{"guard.weekly_threshold_warn", "99", "Must not be above the pause threshold, 98."},
		},
		"accounts": {
			{account + ".plan_usd", "19,99", "with a point for any decimals"},
			{account + ".plan_usd", "-1", "from 0 to"},
			{account + ".label", strings.Repeat("é", 65), "at most 64 characters"},
			{"folders.claude", "clients", "full path"},
			{"folders.claude", "~/nowhere", "no folder"},
			{"folders.claude", h.Path(".claude-work") + "/", "listed already"},
			{"folders.claude", "/" + strings.Repeat("a", 20_000), "too long"},
		},
	} {
		b.open(tab)
		for _, c := range cases {
			harness.Contains(t, b.try(c[0], c[1]), c[2])
			b.do(chromedp.KeyEvent(kb.Escape))
			b.accepted(c[0], b.answer(c[0]))
		}
	}
	now := h.Read(h.Data("config.json"))
	if now != settings {
		t.Errorf("config.json changed to %s", now)
	}

	// A file that breaks while the page is open is named, and stays as it is.
	const broken = "{\n  \"refresh_minutes\": 5\n  \"main\": null\n}"
	b.open("general")
	h.Configure(broken)
	b.awaitText("config.json has a fault", "line 3")
	b.await(element("read_tokens") + `.matches(":disabled")`)
	harness.Contains(
		t,
		eval[string](
			b,
			`fetch("change", {method: "POST", body: new URLSearchParams("name=read_tokens&value=false")})
				.then(r => r.text())`,
		),
		"Nothing was changed",
	)
	b.open("overview")
	harness.Contains(t, b.text(), "config.json has a fault", "62%")
	now = h.Read(h.Data("config.json"))
	if now != broken {
		t.Errorf("the broken config.json changed to %s", now)
	}
	h.Configure(`{"colour": "red"}`)
	b.awaitText(`unknown key "colour"`)
	harness.Lacks(t, b.text(), "has a fault")
}

func TestForeignTextStaysText(t *testing.T) {
	t.Parallel()
	const hostile = `"'><script>alert(1)</script> $(id) 仕事 {{.}}`
	h := signedIn(t)
	quoted, err := json.Marshal("org " + hostile)
	harness.Must(t, err)
	h.Write(".claude.json", strings.Replace(h.Read(".claude.json"), `"Example Org"`, string(quoted), 1))
	folder := "~/dir " + strings.ReplaceAll(hostile, "/", "")
	h.Write(folder[2:]+"/.claude.json", "{}")
	h.OK("refresh")
	b := newBrowser(t, serve(h))

	b.open("accounts")
	label := "accounts." + accountID(h, "claude") + ".label"
	b.enter(label, hostile)
	b.enter("folders.claude", folder)
	b.awaitText(folder)
	for _, tab := range []string{"overview", "accounts"} {
		b.open(tab)
		harness.Contains(t, b.text(), "Claude ("+hostile+")", "dev@example.com")
		scripts := eval[int](b, "document.scripts.length")
		if scripts != 1 {
			t.Errorf("%s has %d scripts", tab, scripts)
		}
	}
	harness.Contains(t, b.text(), "org "+hostile)
	got := eval[string](b, element(label)+".value")
	if got != hostile {
		t.Errorf("the label came back as %q", got)
	}

	// The choice outlasts the server, and the addresses are not merely covered up.
	b.flip("hide_addresses")
	b.base = serve(h)
	for _, tab := range tabs {
		b.open(tab)
		harness.Lacks(
			t,
			eval[string](b, "document.documentElement.outerHTML"),
			"@example.com",
			"Example Org",
			harness.Secret,
		)
	}
}
