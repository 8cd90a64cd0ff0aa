package service

import (
	"context"
	"testing"
	"time"

	"brimline/app/engine/observer"
	"brimline/app/forecast/share"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/spend"
	"brimline/app/usage"
)

type infoOnly struct{ provider.Provider }

func (infoOnly) Info() usage.ProviderInfo {
	return usage.ProviderInfo{ID: "acme", Handle: "acme", Name: "Acme", OnByDefault: true}
}

func TestSharesReachANotificationAndABudget(t *testing.T) {
	now := time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	s := New(
		host.Host{Home: t.TempDir(), Now: func() time.Time { return now }},
		func(host.Host) provider.List { return provider.Fixed(infoOnly{}) },
	)
	row := func(session, agent, project string, points, unread float64) share.Row {
		return share.Row{
			Label:  spend.Label{Session: session, Agent: agent, Project: project},
			Amount: share.Amount{Points: points},
			Unread: unread,
		}
	}
	w := share.Window{
		Seconds:     usage.FiveHours,
		Start:       now.Add(-time.Hour),
		End:         now.Add(4 * time.Hour),
		SlotSeconds: 900,
		Used:        new(92.0),
		Elsewhere:   new(12.0),
		Rated:       true,
		Rows: []share.Row{
			row("a", "", "shop", 50, 2),
			row("b", "", "docs", 20, 0),
			row("a", "explore", "shop", 10, 1),
		},
	}
	account := usage.Account{
		Identity: usage.Identity{ID: "acme:1", Provider: "acme"},
		Limits:   []usage.Limit{{Seconds: w.Seconds, Percent: w.Used, ResetsAt: w.End, ReadAt: now}},
	}
	if s.Shares.SaveWindow(account.ID, w) != nil ||
		s.Limits.SaveSnapshot(usage.Snapshot{Accounts: []usage.Account{account}}) != nil {
		t.Fatal("not stored")
	}
	var shown string
	s.Notify = func(_ context.Context, _, body string) { shown = body }
	s.notify(t.Context(), observer.Notice{Body: "It resets in 4h.", Account: account.ID, Window: "5h"})
	want := "It resets in 4h. Used of 5h: shop 60%, docs 20%, elsewhere 12%."
	if shown != want {
		t.Errorf("got %q, want %q", shown, want)
	}
}
