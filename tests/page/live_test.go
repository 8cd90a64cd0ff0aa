package page_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"brimline/tests/harness"
)

var tabs = []string{"overview", "spend", "accounts", "guard", "agents", "general"}

func TestUpdatesLeaveTypingFocusAndScrollAlone(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	b := newBrowser(t, serve(h))
	b.open("guard")
	const typing = "guard.cooldown_margin_seconds"
	b.typeIn(typing, "12")
	b.do(chromedp.KeyEvent(kb.ArrowLeft))
	const place = `{const e = document.activeElement; [e.id, e.value, e.selectionStart, scrollY > 0,
		Math.abs(e.getBoundingClientRect().y - (window.firstY ??= e.getBoundingClientRect().y)) < 2].join()}`
	before := eval[string](b, place)

	// The unknown key puts a banner above the field.
	h.Configure(`{"guard": {"threshold_pause": 77, "cooldown_margin_seconds": 5}, "colour": 1}`)
	b.await(element("guard.threshold_pause") + `.value === "77"`)
	after := eval[string](b, place)
	if after != before {
		t.Errorf("the field went from %s to %s", before, after)
	}
	b.do(chromedp.KeyEvent("0"), chromedp.KeyEvent(kb.Tab))
	b.accepted(typing, b.answer(typing))
	harness.Contains(
		t,
		h.Read(h.Data("config.json")),
		`"threshold_pause": 77`,
		`"cooldown_margin_seconds": 102`,
		`"colour": 1`,
	)
}

func TestAFirstVisitLeadsToTheProvidersAndThenToFigures(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	h.SignInCodex(".codex", "dev", harness.Tomorrow())
	h.Providers.Handle(
		harness.ChatGPTUsage,
		harness.ChatGPTReply(harness.Used(8, 4*time.Hour), harness.Used(12, 120*time.Hour)),
	)
	b := newBrowser(t, serve(h))
	b.open("overview")
	b.awaitText("Count these plans?")
	harness.Lacks(t, b.text(), "Claude")
	b.open("spend")
	b.awaitText("Found but not counted: Codex")

	b.open("overview")
	b.click(element("count_found"))
	b.awaitText("12%")
	b.awaitText("Fills in as readings arrive")
	harness.Lacks(t, b.text(), "Count these plans")
}

func TestManyTabsFollowANewReading(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	first := newBrowser(t, serve(h))
	first.open("overview")
	first.awaitText(
		"62%",
		"35%",
		"WATCH",
		"Claude: week running hot",
		"Running hot · empty ",
		"resets in 4d 5h",
		"Room now: Claude (work)",
		"Last 7 days",
	)

	// More tabs than the six connections that a browser allows.
	last := first
	for range 6 {
		last = first.newTab()
		last.open("overview")
	}
	h.ServeClaude(
		map[string]http.HandlerFunc{
			"dev": harness.ClaudeReply(harness.Used(100, 2*time.Hour), harness.Used(73, 101*time.Hour)),
		},
	)
	last.flip("refresh")
	for _, b := range []*browser{first, last} {
		b.awaitText("73%", "STOP", "Spent")
	}
}

func TestEveryTabFitsANarrowWindowAndNamesItsControls(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	h.Configure(`{"providers": {"chatgpt": true, "gemini": true}}`)
	h.OK("refresh")
	b := newBrowser(t, serve(h))
	b.do(chromedp.EmulateViewport(320, 800))
	for _, tab := range tabs {
		b.open(tab)
		for fault, script := range map[string]string{
			"scrolls sideways": `document.documentElement.scrollWidth > innerWidth`,
			"breaks a tab's name": `[...document.querySelectorAll("nav a")].some(a => {
				const name = new Range(); name.selectNode(a.lastChild);
				return name.getClientRects().length > 1 || a.scrollWidth > a.clientWidth})`,
			"repeats an id": `{const ids = [...document.querySelectorAll("[id]")].map(e => e.id);
				new Set(ids).size < ids.length}`,
			"has an unnamed control": `[...document.querySelectorAll("input, select, button, a")]
				.some(e => !e.ariaLabel && !e.innerText.trim())`,
			"has a field with no error": `[...document.querySelectorAll("body [name]")]
				.some(e => !document.getElementById(e.name + "-error"))`,
			"loads something from afar": `performance.getEntriesByType("resource")
				.some(r => !r.name.startsWith(location.origin))`,
			"leaves a cookie or storage": `document.cookie !== "" || localStorage.length > 0`,
		} {
			if eval[bool](b, script) {
				t.Errorf("%s %s", tab, fault)
			}
		}
	}

	// The keyboard alone: past the tabs, on to the interval, and to the switch after it.
	b.open("general")
	b.do(chromedp.KeyEvent(kb.Tab), chromedp.KeyEvent(kb.Enter))
	harness.Eventually(t, "the Tab key to reach the interval", func() bool {
		b.do(chromedp.KeyEvent(kb.Tab))
		return eval[string](b, "document.activeElement.id") == "refresh_minutes"
	})
	b.do(chromedp.KeyEvent("9" + kb.Tab + " "))
	b.accepted("refresh_minutes", b.answer("refresh_minutes"))
	b.accepted("read_tokens", b.answer("read_tokens"))
	harness.Contains(t, h.Read(h.Data("config.json")), `"refresh_minutes": 9`, `"read_tokens": false`)
}
