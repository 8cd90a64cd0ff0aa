package page_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"brimline/tests/harness"
)

// age makes every stored reading that much older.
func age(h *harness.Home, by time.Duration) {
	stamps := regexp.MustCompile(`"(read|verified)_at":"[^"]+"`)
	h.Write(
		h.Data("usage.json"),
		stamps.ReplaceAllString(
			h.Read(h.Data("usage.json")),
			`"${1}_at":"`+time.Now().Add(-by).UTC().Format(time.RFC3339)+`"`,
		),
	)
}

func (b *browser) refresh(toast string) {
	b.t.Helper()
	eval[bool](b, recordToasts)
	b.flip("refresh")
	b.await(toasted(toast))
}

func TestRefreshAndTheOverviewSayOnlyWhatWasRead(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	h.OK("refresh")
	age(h, 3*time.Hour+time.Minute)
	failing := harness.Reply(http.StatusInternalServerError, "{}")
	h.ServeClaude(map[string]http.HandlerFunc{"dev": failing, "work": failing})
	b := newBrowser(t, serve(h))
	b.open("overview")
	b.awaitText("Next try in")
	b.refresh("No plan was read")
	b.awaitText("Claude (work) was not read; its figures are from 3h ", "Updated 3h ", "62%", "As of 3h ")
	harness.Lacks(t, b.text(), "Running hot", "empty ", "pause at")
	n := eval[int](b, `document.querySelectorAll(".gauge:not(.quiet), .even, .threshold").length`)
	if n != 0 {
		t.Errorf("%d colours, pace marks or pause lines", n)
	}

	good := harness.ClaudeReply(harness.Used(89.6, 30*time.Minute), harness.Used(20, 50*time.Hour))
	h.ServeClaude(map[string]http.HandlerFunc{"dev": good, "work": failing})
	b.refresh("Read 1 of 2 plans")
	b.awaitText("Updated just now, oldest 3h ", "89% used", "On pace", "Claude (work) was not read")
	harness.Lacks(t, b.text(), "90%", "Claude was not read")

	h.ServeClaude(map[string]http.HandlerFunc{"dev": good, "work": good})
	b.refresh("Read 2 plans")
	b.await("!" + element("unread"))
	for range 10 {
		h.OK("refresh")
	}
	b.refresh("No plan was read")
	b.awaitText("Not asked again yet")

	h.OK("connect", "claude", "--guard")
	h.OK("guard", "arm")
	b.awaitText("5h pause at 90%")
}

func TestABlockedPlanSaysWhy(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	h.Configure(`{"providers": {"claude": false, "chatgpt": true}}`)
	h.Providers.Handle(
		harness.ChatGPTUsage,
		harness.Reply(
			http.StatusOK,
			`{"plan_type":"business","rate_limit_reached_type":{"type":"workspace_member_credits_depleted"},
		"rate_limit":{"allowed":false,"primary_window":{"used_percent":8,
		"limit_window_seconds":18000,"reset_after_seconds":900}}}`,
		),
	)
	b := newBrowser(t, serve(h))
	b.open("overview")
	b.awaitText("8% used")
	for _, shown := range []string{b.text(), h.OK("lane", "codex"), h.OK("status")} {
		harness.Contains(t, strings.ToLower(shown), "blocked by the provider", "no credits left")
		harness.Lacks(t, strings.ToLower(shown), "spent")
	}
}

func TestWhatIsShownIsSavedOrMarkedAsUnsaved(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	b := newBrowser(t, serve(h))
	b.open("guard")
	b.enter("guard.threshold_warn", "80")
	harness.Contains(t, b.try("guard.threshold_pause", "60"), "Not saved.")
	b.typeIn("guard.threshold_warn", "50")
	b.do(chromedp.KeyEvent(kb.Tab))
	b.await("!" + element("guard.threshold_pause-error") + ".textContent")
	harness.Contains(t, h.Read(h.Data("config.json")), `"threshold_warn": 50`, `"threshold_pause": 60`)

	// A wrong value holds the user on the tab, once.
	const general = `document.querySelector('nav [href="general"]')`
	b.typeIn("guard.threshold_pause", "600")
	eval[bool](b, recordToasts)
	b.click(general)
	b.await(toasted(notSaved))
	harness.Contains(t, b.answer("guard.threshold_pause"), "from 1 to 100")
	b.click(general)
	harness.Eventually(t, "the General tab", func() bool {
		title, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.readyState + document.title"))
		return strings.HasPrefix(title, "completeGeneral")
	})

	// The toolbar's error goes with its cause.
	h.Configure("{")
	b.awaitText("has a fault")
	b.click(element("refresh"))
	harness.Contains(t, b.answer("refresh"), "config.json")
	h.Configure("{}")
	b.await("!" + element("refresh-error") + ".textContent")

	harness.Lacks(t, b.text(), "--statusline")
	b.flip("read_tokens")
	b.awaitText("connect claude --statusline")
}

func TestFoldersAreAddedAndRemovedWithCare(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	h.SignInClaude("clients/x/claude", "x", harness.Tomorrow())
	h.SignInClaude("clients/y/claude", "y", harness.Tomorrow())
	h.Write("project/main.go", "")
	h.Configure(
		"{\"folders\": {\"claude\": [\n  // clients\n" +
			"  \"~/clients/x/claude\", // first\n  \"~/clients/y/claude\" // second\n]}}",
	)
	b := newBrowser(t, serve(h))
	b.open("accounts")
	b.awaitText("Claude (y)", "Claude (x)", "Codex (ChatGPT)")
	harness.Contains(t, b.try("folders.claude", "~/project"), "none of Claude Code's files")
	harness.Lacks(t, h.Read(h.Data("config.json")), "project")
	b.enter("folders.claude", "~/project")
	b.awaitText("~/project")
	harness.Contains(
		t,
		h.Run("config", "set", "folders.codex", "~/project").Stderr,
		"~/project has none of Codex's files",
	)

	// The second half of a double click lands on the row that has moved up.
	const remove = `document.querySelector('[name="folders.claude.remove"]')`
	b.click(remove)
	b.await(remove + `.ariaLabel === "Remove ~/clients/y/claude"`)
	b.await(`!document.querySelector("main").innerText.includes("Claude (x)")`)
	at := eval[[2]float64](b, `{const r = `+remove+`.getBoundingClientRect(); [r.x + 5, r.y + 5]}`)
	b.do(chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(2)))
	b.refresh("Read 2 of 3 plans")
	saved := h.Read(h.Data("config.json"))
	harness.Contains(t, saved, "// clients", "// first", `"~/clients/y/claude", // second`, "~/project")
	harness.Lacks(t, saved, "clients/x")
}

func TestTheMainPlanIsShownAndKeptHoweverItIsNamed(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	h.OK("refresh")
	work := accountID(h, "claude:work")
	b := newBrowser(t, serve(h))
	for i, name := range []string{"Work@example.com", "claude:work", "Claude (work)"} {
		h.Configure(fmt.Sprintf(`{"main": %q}`, name))
		b.open("accounts")
		b.await(element("main") + `.selectedOptions[0].text === "Claude (work)"`)
		b.enter("accounts."+work+".label", fmt.Sprint("new ", i))
		b.await(element("main") + fmt.Sprintf(`.selectedOptions[0].text === "Claude (new %d)"`, i))
	}

	// Hidden addresses stay hidden in warnings and faults too.
	b.flip("hide_addresses")
	for settings, shown := range map[string]string{
		`{"main": "gone@example.com", "accounts": {"old@example.com": {"colour": 1}}}`: "main is ignored",
		`{"accounts": {"old@example.com": {"hidden": 1}}}`:                             "has a fault",
	} {
		h.Configure(settings)
		for _, tab := range tabs {
			b.open(tab)
			harness.Contains(t, b.text(), shown)
			harness.Lacks(t, eval[string](b, "document.documentElement.outerHTML"), "@example.com")
		}
	}
}
