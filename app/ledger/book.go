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

	"brimline/app/engine"
	"brimline/app/spend"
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
	engine.Reply
}

// wants allows for a local day that starts in the UTC day before.
func (b *dayTotals) wants(day spend.Day) bool { return day >= b.from-1 }

// enter counts new events into their pages, and digests those and the other given pages.
func (b *dayTotals) enter(ctx context.Context, events map[spend.Day][]spend.Packed, others []spend.Day, now time.Time) error {
	days := slices.DeleteFunc(slices.Clone(others), func(day spend.Day) bool { return !b.wants(day) || events[day] != nil })
	for day := range events {
		if b.writer != nil || b.wants(day) {
			days = append(days, day)
		}
	}
	pages := make([]spend.DayFile, maxWorkers)
	return inParallel(ctx, days, func(worker int, day spend.Day) error {
		return b.enterDay(&pages[worker], day, events[day], now)
	})
}

func (b *dayTotals) enterDay(page *spend.DayFile, day spend.Day, events []spend.Packed, now time.Time) error {
	if err := b.open(page, day); err != nil {
		return err
	}
	grew, recent := false, now.Add(-spend.BurnWindow).UnixMilli()
	var replies []reply
	for _, packed := range events {
		err := packed.Each(day, func(e spend.Event) {
			before, after := page.Add(e)
			grew = grew || before != after
			if after.Sum() > before.Sum() && after.At > recent && after.Label.Route == spend.RoutePlan {
				replies = append(replies, b.reply(before, after))
			}
		})
		if err != nil {
			return err
		}
	}
	if grew && b.writer != nil {
		if err := b.writer.SaveDay(day, page.Pack()); err != nil {
			return err
		}
	}
	var digest spend.Digest
	if b.wants(day) {
		digest = page.Digest(day, b.prices, now)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.digests[day], b.changed, b.replies = digest, b.changed || grew, append(b.replies, replies...)
	return nil
}

// reply weighs only what was added, since a reply can grow between two scans.
func (b *dayTotals) reply(before, after spend.Event) reply {
	tariff := b.prices.Tariff(after.Label, after.UTCDay())
	weight := tariff.Weight(after) - tariff.Weight(before)
	return reply{label: *after.Label, Reply: engine.Reply{At: time.UnixMilli(after.At), Weight: max(weight, 0)}}
}

// open loads a page. A damaged one is never overwritten: it is set aside, and
// the cursors go first so that the logs are read again whatever happens next.
func (b *dayTotals) open(page *spend.DayFile, day spend.Day) error {
	page.Clear()
	err := b.store.ReadDay(day, func(e spend.Event) { page.Add(e) })
	if _, damaged := errors.AsType[*DamagedError](err); !damaged {
		return err
	}
	page.Clear()
	b.mu.Lock()
	defer b.mu.Unlock()
	if !slices.Contains(b.damaged, err.Error()) {
		b.damaged = append(b.damaged, err.Error())
	}
	if b.writer == nil {
		return nil
	}
	if err := b.writer.ForgetCursors(); err != nil {
		return err
	}
	return b.writer.SetDayAside(day)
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
