package alert_test

import (
	"strings"
	"testing"
	"time"

	"brimline/app/config"
	"brimline/app/engine/alert"
	"brimline/app/engine/observer"
	"brimline/app/usage"
)

func TestEachBankedResetIsAnnouncedOnceBeforeItLapses(t *testing.T) {
	const day = 24 * time.Hour
	account := usage.NamedAccount{Name: "Codex", Account: usage.Account{
		BankedResets: 3,
		BankedLapses: []time.Time{start.Add(9 * day), start.Add(3 * day)},
	}}
	store := &memoryStore{}
	for days, want := range []string{
		1: "Codex: a banked limit reset lapses in 2d",
		7: "Codex: a banked limit reset lapses in 2d",
		9: "",
	} {
		// A new observer each day stands for a restart.
		out, err := alert.NewObserver(store).Observe(observer.Input{
			Now:      start.Add(time.Duration(days) * day),
			Settings: config.Defaults(nil),
			Accounts: []usage.NamedAccount{account},
		})
		var got strings.Builder
		for _, notice := range out.Notices {
			got.WriteString(notice.Title)
		}
		if err != nil || got.String() != want {
			t.Errorf("day %d: %q, %v", days, got.String(), err)
		}
	}
	count, lapse := account.Banked(start.Add(9 * day))
	if count != 1 || !lapse.IsZero() {
		t.Errorf("after both have lapsed: %d, until %v", count, lapse)
	}
}
