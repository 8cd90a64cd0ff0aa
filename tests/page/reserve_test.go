package page_test

import (
	"testing"

	"brimline/cache"
	"brimline/tests/harness"
)

func TestReservesAreSetOnTheGuardTab(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	t.Cleanup(func() {
		h.Run("guard", "disarm")
		harness.Eventually(t, "the guard's daemon to end", func() bool { return !folderOf(h).Taken(cache.RoleGuardDaemon) })
	})
	b := newBrowser(t, serve(h))
	b.open("guard")
	harness.Contains(t, b.try("keep_at", "08:00"), "how much of the window")
	b.enter("keep", "50%")
	b.open("guard")
	harness.Contains(t, b.try("keep_at", "8"), "such as 08:00")
	b.enter("keep_at", "8am")
	b.enter("keep_week", "30")
	harness.Contains(t, h.OK("guard", "status"), "every session", "50% of the 5-hour window at ", "08:00 and 30% of the week")

	key := "accounts." + accountID(h, "claude") + ".keep"
	b.enter(key, "20")
	harness.Contains(t, h.OK("config", "get", key), "20")
}
