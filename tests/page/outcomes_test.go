package page_test

import (
	"fmt"
	"syscall"
	"testing"

	"brimline/tests/harness"
)

func TestAChangeThatFailsSaysSoAndGoesBack(t *testing.T) {
	t.Parallel()
	onlyOnLinux(t)
	h := signedIn(t)
	h.OK("refresh")
	process := h.Start("settings", "--no-open")
	b := newBrowser(t, addressOf(t, process))
	b.open("general")
	b.click(element("test_notification"))
	harness.Contains(t, b.answer("test_notification"), "No notification was sent", "no desktop")

	b.open("accounts")
	label := "accounts." + accountID(h, "claude") + ".label"
	work := accountID(h, "claude:work")
	harness.Contains(t, b.try(label, "Work"), "already goes by that name", "~/.claude-work")
	harness.Contains(t, h.Run("config", "set", label, "work").Stderr, "already goes by that name")
	if accountID(h, "claude:work") != work {
		t.Error("claude:work names another account now")
	}

	process.Signal(syscall.SIGKILL)
	b.click(element("providers.chatgpt"))
	harness.Contains(t, b.answer("providers.chatgpt"), "not answering")
	b.await("!" + element("providers.chatgpt") + ".checked")
	eval[bool](
		b,
		`{const e = `+element("main")+`; e.selectedIndex = 2; e.dispatchEvent(new Event("change", {bubbles: true}))}`,
	)
	harness.Contains(t, b.answer("main"), "not answering")
	b.await(element("main") + ".selectedIndex === 0")
}

func TestAPinOutlastsItsAccountBeingHiddenOrOff(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	h.Configure(`{"providers": {"chatgpt": true}}`)
	h.OK("refresh")
	first := accountID(h, "claude")
	work := accountID(h, "claude:work")
	codex := accountID(h, "codex")
	h.Configure(fmt.Sprintf(`{"pinned": [%[1]q, %[2]q], "accounts": {%[1]q: {"hidden": true}}}`, work, codex))
	b := newBrowser(t, serve(h))
	b.open("general")
	b.flip("pinned." + first)
	harness.Contains(t, h.OK("config", "get", "pinned"), first, work, codex)
	b.flip("pinned." + work)
	harness.Lacks(t, h.OK("config", "get", "pinned"), work)
}

func TestRefreshFindsNoFailureInAToolWithoutLimits(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	h.Write(".gemini/settings.json", "{}")
	h.Write(".gemini/google_accounts.json", `{"active": "dev@example.com"}`)
	h.Configure(`{"providers": {"claude": false, "gemini": true}}`)
	b := newBrowser(t, serve(h))
	b.open("overview")
	b.awaitText("Gemini")
	b.refresh("There are no limits to read")
	harness.Lacks(t, b.text(), "was not read")
}

func TestAnAddressInAFoldersNameIsHiddenToo(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	h.SignInClaude(".claude-jo+work@example.com", "client", harness.Tomorrow())
	h.SignInClaude("clients/jo@example.com", "late", harness.Tomorrow())
	h.Configure(`{"folders": {"claude": ["~/clients/jo@example.com"]}}`)
	h.Run("refresh")
	disarmAtEnd(h)
	b := newBrowser(t, serve(h))
	b.open("agents")
	harness.Contains(t, b.text(), "~/.claude-jo+work@example.com")
	b.flip("hide_addresses")
	const html = "document.documentElement.outerHTML"
	b.open("guard")
	harness.Lacks(t, b.review("armed"), "@example.com")
	b.reply("armed", "skip")
	for _, tab := range append([]string{"breakdown"}, tabs...) {
		b.open(tab)
		harness.Lacks(t, eval[string](b, html), "@example.com", "jo+")
	}

	// A masked folder can still be removed.
	b.open("accounts")
	b.click(`document.querySelector('[name="folders.claude.remove"]')`)
	b.await(`!document.querySelector('[name="folders.claude.remove"]')`)
	harness.Lacks(t, h.Read(h.Data("config.json")), "clients")
}
