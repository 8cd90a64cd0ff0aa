package page_test

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"brimline/cache"
	"brimline/tests/harness"
)

func TestTheReserveIsSavedAsOne(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	h.OK("connect", "claude", "--guard")
	disarmAtEnd(h)
	b := newBrowser(t, serve(h))
	b.open("guard")

	// The switch takes along a reserve that is typed but not saved.
	b.typeIn("keep", "30")
	b.flip("armed")
	b.awaitText("Guard on", "Keeping 30% of each 5-hour window")
	harness.Contains(t, h.OK("guard", "status"), "every session", "30% of each 5-hour window")

	// The first account is at 41%, so a share of 60 without its time would pause it.
	b.typeIn("keep", "60")
	b.do(chromedp.KeyEvent(kb.Tab), chromedp.KeyEvent("8"), chromedp.KeyEvent(kb.Enter))
	harness.Contains(t, b.answer("save_reserve"), "such as 08:00")
	harness.Contains(t, h.OK("guard", "status"), "30% of each 5-hour window")
	b.typeIn("keep_at", "7:30")
	b.typeIn("keep_week", "20%")
	b.flip("save_reserve")
	b.await(element("keep_at") + `.value === "07:30"`)
	harness.Contains(t, h.OK("guard", "status"), "60% of the 5-hour window at ", "07:30 and 20% of the week")
	b.unfold(element("pauses") + ".lastElementChild")
	harness.Contains(t, b.text(), "None yet. Each pause")

	// Clearing the share clears its time, but a time alone is refused.
	b.typeIn("keep", "")
	b.flip("save_reserve")
	b.awaitText("Keeping 20% of the week")
	b.typeIn("keep_at", "8am")
	b.click(element("save_reserve"))
	harness.Contains(t, b.answer("save_reserve"), "how much of the 5-hour window")

	b.await(`document.querySelector('[id$=".keep"]')`) // the accounts have been found
	key := "accounts." + accountID(h, "claude") + ".keep"
	b.enter(key, "20")
	harness.Contains(t, h.OK("config", "get", key), "20")
	harness.Contains(t, b.text(), "A standing reserve holds calls only while the guard is on")
}

func TestARefusalThatAnotherChangeOvertookIsAskedAgain(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	b := newBrowser(t, serve(h))
	b.open("guard")
	b.enter("guard.threshold_warn", "80")
	eval[bool](b, `const send = fetch, released = new Promise((release) => window.release = release);
		window.fetch = async (address, request) => {
			const reply = await send(address, request);
			if (reply.status === 422) window.refused = true, await released;
			return reply;
		}; true`)
	b.typeIn("guard.threshold_pause", "60")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.await("window.refused")
	b.enter("guard.threshold_warn", "50")
	eval[bool](b, "release(), true")
	b.accepted("guard.threshold_pause", b.answer("guard.threshold_pause"))
	harness.Contains(t, h.Read(h.Data("config.json")), `"threshold_warn": 50`, `"threshold_pause": 60`)
}

func disarmAtEnd(h *harness.Home) {
	h.T.Cleanup(func() {
		h.Run("guard", "disarm")
		harness.Eventually(
			h.T,
			"the guard's daemon to end",
			func() bool { return !folderOf(h).Taken(cache.RoleGuardDaemon) },
		)
	})
}
