package ledger

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"brimline/app/spend"
	"brimline/app/usage"
)

// maxWorkers bounds memory; more would only wait for the disk.
const maxWorkers = 6

// dayTotals is the recent ledger, priced and added up page by page.
type dayTotals struct {
	store  Reader
	writer Writer // nil when nothing may be written
	prices spend.Prices
	from   spend.Day // the first local day that is wanted

	mu      sync.Mutex
	digests map[spend.Day]spend.Digest
	changed bool // since the summary was last stored
	damaged []string
	replies []reply
}

// reply is plan use that was just counted.
type reply struct {
	label spend.Label
	usage.Reply
}

// wants allows for a local day that starts in the UTC day before.
func (t *dayTotals) wants(day spend.Day) bool { return day >= t.from-1 }

// enter counts new events into their pages, and digests those and the other given pages.
func (t *dayTotals) enter(ctx context.Context, events map[spend.Day][]spend.Packed, others []spend.Day, now time.Time) error {
	days := slices.DeleteFunc(slices.Clone(others), func(day spend.Day) bool { return !t.wants(day) || events[day] != nil })
	for day := range events {
		if t.writer != nil || t.wants(day) {
			days = append(days, day)
		}
	}
	pages := make([]spend.DayFile, maxWorkers)
	return inParallel(ctx, days, func(worker int, day spend.Day) error {
		return t.enterDay(&pages[worker], day, events[day], now)
	})
}

func (t *dayTotals) enterDay(page *spend.DayFile, day spend.Day, events []spend.Packed, now time.Time) error {
	if err := t.open(page, day); err != nil {
		return err
	}
	grew, recent := false, now.Add(-spend.BurnWindow).UnixMilli()
	var replies []reply
	for _, packed := range events {
		err := packed.Each(day, func(e spend.Event) {
			before, after := page.Add(e)
			grew = grew || before != after
			if after.Sum() > before.Sum() && after.At > recent && after.Label.Route == spend.RoutePlan {
				replies = append(replies, t.reply(before, after))
			}
		})
		if err != nil {
			return err
		}
	}
	if grew && t.writer != nil {
		if err := t.writer.SaveDay(day, page.Pack()); err != nil {
			return err
		}
	}
	var digest spend.Digest
	if t.wants(day) {
		digest = page.Digest(day, t.prices, now)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.digests[day], t.changed, t.replies = digest, t.changed || grew, append(t.replies, replies...)
	return nil
}

// reply weighs only what was added, since a reply can grow between two scans.
func (t *dayTotals) reply(before, after spend.Event) reply {
	tariff := t.prices.Tariff(after.Label, after.UTCDay())
	weight := tariff.Weight(after) - tariff.Weight(before)
	return reply{label: *after.Label, Reply: usage.Reply{At: time.UnixMilli(after.At), Weight: max(weight, 0)}}
}

// open loads a page. A damaged one is never overwritten: it is set aside, and
// the cursors go first so that the logs are read again whatever happens next.
func (t *dayTotals) open(page *spend.DayFile, day spend.Day) error {
	page.Clear()
	err := t.store.ReadDay(day, func(e spend.Event) { page.Add(e) })
	if _, damaged := errors.AsType[*DamagedError](err); !damaged {
		return err
	}
	page.Clear()
	t.mu.Lock()
	defer t.mu.Unlock()
	if !slices.Contains(t.damaged, err.Error()) {
		t.damaged = append(t.damaged, err.Error())
	}
	if t.writer == nil {
		return nil
	}
	if err := t.writer.ForgetCursors(); err != nil {
		return err
	}
	return t.writer.SetDayAside(day)
}

// inParallel does each job on one of a few numbered workers, and stops at the first error.
func inParallel[T any](ctx context.Context, jobs []T, do func(worker int, job T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for worker := range min(runtime.GOMAXPROCS(0), maxWorkers, len(jobs)) {
		group.Go(func() error {
			for i := next.Add(1) - 1; i < int64(len(jobs)) && ctx.Err() == nil; i = next.Add(1) - 1 {
				if err := do(worker, jobs[i]); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}
