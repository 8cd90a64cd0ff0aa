package page_test

import (
	"net/http"
	"testing"
	"time"

	"brimline/tests/harness"
)

// guarded is a signed-in home whose Claude Code has the hooks.
func guarded(t *testing.T) *harness.Home {
	t.Helper()
	h := signedIn(t)
	h.OK("connect", "claude", "--guard")
	disarmAtEnd(h)
	return h
}

func (b *browser) textOf(selector string) string {
	b.t.Helper()
	return eval[string](b, `document.querySelector('`+selector+`').textContent`)
}

func TestAReserveIsNamedBeforeDuringAndAfterItsPause(t *testing.T) {
	t.Parallel()
	h := guarded(t)
	window := harness.Used(42, 2*time.Hour)
	h.ServeClaude(map[string]http.HandlerFunc{
		"dev":  harness.ClaudeReply(window, harness.Used(20, 100*time.Hour)),
		"work": harness.ClaudeReply(harness.Used(10, time.Hour), harness.Used(35, 50*time.Hour)),
	})
	b := newBrowser(t, serve(h))
	clock := func(at time.Time) string { return at.In(harness.Midday).Format("15:04") }
	keep := func(share, at string) {
		b.open("guard")
		b.typeIn("keep", share)
		b.typeIn("keep_at", at)
		b.flip("save_reserve")
	}

	// The reserve is for a window that is still to come.
	keep("60", "08:00")
	b.open("overview")
	b.awaitText("42% used", "60% of the 5-hour window at ")

	keep("60", "")
	b.awaitText("Claude is paused until", "reserve")
	b.open("overview")
	b.awaitText("STOP", "to keep the reserve")
	harness.Contains(t, b.textOf(".gauge"), "the last 60% is a reserve")
	harness.Lacks(t, b.textOf(".gauge"), "Room to spare")

	// A timed reserve ends before the window does, but the standing one holds on until the reset.
	b.open("guard")
	b.enter("accounts."+accountID(h, "claude")+".keep", "60")
	keep("70", clock(time.Now().Add(30*time.Minute)))
	b.awaitText("Keeping 70%", "Claude is paused until "+clock(window.ResetsAt))

	b.flip("armed")
	b.await(element("pauses") + `.textContent.includes("reserve")`)
}

func TestTheGuardNamesTheAccountThatIsPaused(t *testing.T) {
	t.Parallel()
	h := guarded(t)
	h.ServeClaude(map[string]http.HandlerFunc{
		"dev":  harness.ClaudeReply(harness.Used(10, time.Hour), harness.Used(20, 100*time.Hour)),
		"work": harness.ClaudeReply(harness.Used(93, time.Hour), harness.Used(35, 50*time.Hour)),
	})
	b := newBrowser(t, serve(h))
	b.open("guard")
	b.flip("armed")
	b.awaitText("Guard on · Claude (work) is paused until", "93%")
	b.open("overview")
	harness.Contains(t, b.textOf(".guard-line.watch"), "Claude (work)", "paused")

	// A damaged armed.json is said on both tabs, until the user has chosen on or off.
	h.Write(h.Data("armed.json"), "{")
	b.await(`document.querySelector(".guard-line.watch")?.textContent.includes("damaged")`)
	b.open("guard")
	b.awaitText("armed.json was damaged")
	b.flip("disarm")
	b.await(`!document.querySelector("main").innerText.includes("damaged")`)
}

func TestTheGuardTabListsJobs(t *testing.T) {
	t.Parallel()
	h := guarded(t)
	h.Install("claude", "until [ -e end ]; do sleep 0.1; done\nexit 3")
	b := newBrowser(t, serve(h))
	b.open("guard")
	run := h.Start("run", "--name", "hints <b>cart.py", "--", "claude", "-p", "go")
	b.awaitText("1 running", "hints <b>cart.py · running on Claude")
	h.Write("end", "")
	run.Wait(t)
	b.awaitText("1 needs you", "failed (exit 3)")
}
