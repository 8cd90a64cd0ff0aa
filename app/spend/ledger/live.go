package ledger

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"brimline/app/config"
	"brimline/app/provider"
	"brimline/app/spend"
	"brimline/app/usage"
)

// Live reads the logs itself. It adds what is new in them to the ledger, if
// there is one, so that deleted logs still count; but only in memory.
type Live struct {
	Providers provider.List
	Store     Reader
	Progress  Progress // optional
}

// Read is like the function Read, and writes nothing either.
func (l Live) Read(
	ctx context.Context,
	accounts []usage.Account,
	settings config.Settings,
	need Need,
	now time.Time,
) (Result, error) {
	defer limitMemory()()
	holdings, err := l.Store.Holdings()
	if err != nil {
		return Result{}, err
	}
	pricing, err := readPricing(l.Store, now)
	if err != nil {
		return Result{}, err
	}
	// The cursors are read before the requests, so whatever the writer stores meanwhile is merely met twice.
	attempt := func(rereading bool) (result Result, warning string, err error) {
		logs := &collector{providers: l.Providers, store: l.Store, progress: l.Progress, rereading: rereading}
		found, err := logs.look(ctx, accounts, settings, now, true)
		if err != nil {
			return result, "", err
		}
		batch := Batch{Source: ThisMachine, Days: map[spend.Day][]spend.Packed{}}
		err = logs.read(ctx, found, func(read readBatch) error {
			for day, packs := range read.events {
				if day >= need.firstDay(now)-2 { // a reply can reach back over midnight
					batch.Days[day] = append(batch.Days[day], packs...)
				}
			}
			return nil
		})
		if err != nil {
			return result, "", err
		}
		var totals *spend.Totals
		warning, err = l.Store.ViewDays(need.firstDay(now)-2, spend.DayOf(now)+1, func(tables Tables) (err error) {
			totals, err = pricing.preview(ctx, tables, batch, need)
			return err
		})
		if err != nil {
			return result, "", err
		}
		result = resultOf(totals.Summary(totals.From(), now), withWarning(holdings.Warnings, warning))
		result.Found = true
		result.Overview.ScannedAt = now
		result.Overview.Health = logs.health(now)
		return result, warning, nil
	}
	result, warning, err := attempt(false)
	if warning != "" || errors.Is(err, ErrDamaged) { // the cursors are ahead of the copy that stood in
		result, _, err = attempt(true)
	}
	return result, err
}

// preview gives the totals that the ledger would have with a batch entered.
func (p pricing) preview(ctx context.Context, tables Tables, batch Batch, need Need) (*spend.Totals, error) {
	totals, err := p.load(tables, need.firstDay(p.now), need.Sessions)
	if err != nil {
		return nil, err
	}
	shared, err := newEntry(&sharedTables{Tables: tables})
	if err != nil {
		return nil, err
	}
	if len(shared.days) > 0 {
		if err := keepEarlierAccounts(tables, batch); err != nil {
			return nil, err
		}
	}
	// Each worker keeps one tally for all its parts, since every part has most of the labels.
	parts := batch.parts()
	differences := make([]difference, min(uint64(workers()), parts))
	var entering errgroup.Group
	for worker := range differences {
		differences[worker] = p.difference()
		n := shared
		n.chooser = newChooser(tables.State())
		n.changed = differences[worker].note
		entering.Go(func() error {
			for part := uint64(worker); part < parts; part += uint64(len(differences)) {
				found, err := batch.unpack(part, parts)
				if err == nil {
					err = cmp.Or(n.enter(found), ctx.Err())
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := entering.Wait(); err != nil {
		return nil, err
	}
	var sessions []spend.Session
	for _, d := range differences {
		totals.AddRows(d.Rows())
		if need.Sessions {
			sessions = spend.JoinSessions(sessions, d.Sessions())
		}
	}
	resumed := map[string]bool{}
	for _, session := range sessions {
		if !totals.Holds(session.Session) && session.Last >= spend.ActiveSince(p.now) {
			resumed[session.Session] = true
		}
	}
	err = p.loadSessions(tables, totals, slices.Collect(maps.Keys(resumed)))
	totals.AddSessions(sessions)
	return totals, err
}

// sharedTables lets several goroutines find requests through one connection.
type sharedTables struct {
	Tables
	mu sync.Mutex
}

func (t *sharedTables) Find(day spend.Day, keys []uint64, visit func(Request)) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.Tables.Find(day, keys, visit)
}
