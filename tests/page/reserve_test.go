package page_test

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"brimline/cache"
	"brimline/tests/harness"
)

func TestReservesAreSetOnTheGuardTab(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	disarmAtEnd(h)
	b := newBrowser(t, serve(h))
	b.open("guard")
	harness.Contains(t, b.try("keep_at", "08:00"), "how much of the window")
	b.enter("keep", "50%")
	b.accepted("keep_at", b.answer("keep_at"))
	b.open("guard")
	harness.Contains(t, b.try("keep_at", "8"), "such as 08:00")
	b.enter("keep_at", "8am")
	b.enter("keep_week", "30")
	harness.Contains(
		t,
		h.OK("guard", "status"),
		"every session",
		"50% of the 5-hour window at ",
		"08:00 and 30% of the week",
	)

	b.await(`document.querySelector('[id$=".keep"]')`) // the accounts have been found
	key := "accounts." + accountID(h, "claude") + ".keep"
	b.enter(key, "20")
	harness.Contains(t, h.OK("config", "get", key), "20")
}

func TestARefusalThatAnotherChangeOvertookIsAskedAgain(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	disarmAtEnd(h)
	b := newBrowser(t, serve(h))
	b.open("guard")
	eval[bool](b, `const send = fetch, released = new Promise((release) => window.release = release);
		window.fetch = async (address, request) => {
			const reply = await send(address, request);
			if (reply.status === 422) window.refused = true, await released;
			return reply;
		}; true`)
	b.typeIn("keep_at", "08:00")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.await("window.refused")
	b.enter("keep", "50%")
	eval[bool](b, "release(), true")
	b.accepted("keep_at", b.answer("keep_at"))
	harness.Contains(t, h.OK("guard", "status"), "50% of the 5-hour window at ", "08:00")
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
