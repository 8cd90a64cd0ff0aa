package ledger

import (
	"cmp"
	"context"
	"errors"
	"maps"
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

// dayTotals is the recent ledger, priced and added up day by day.
type dayTotals struct {
	store  Reader
	writer Writer // nil when nothing may be written
	prices spend.Prices
	from   spend.Day // the first local day that is wanted

	machines     []Machine
	importStamps map[spend.Day]uint64
	// passedOn are the other machines' recent requests that were given as replies. It is nil when none are wanted.
	passedOn map[uint64]spend.Event

	mu      sync.Mutex
	digests map[spend.Day]spend.Digest
	// changed are the days whose requests differ from those of the stored summary.
	changed []spend.Day
	damaged []string
	replies []reply
}

// reply is plan use that was just counted.
type reply struct {
	label spend.Label
	usage.Reply
}

// wants reports whether a UTC day can hold part of a wanted local day.
func (t *dayTotals) wants(day spend.Day) bool { return day >= t.from-1 }

// enter counts new events into their days, and digests those and the other given days.
func (t *dayTotals) enter(
	ctx context.Context,
	events map[spend.Day][]spend.Packed,
	others []spend.Day,
	now time.Time,
) error {
	others = slices.Compact(slices.Sorted(slices.Values(slices.Concat(others, t.changedImports()))))
	days := slices.DeleteFunc(others, func(day spend.Day) bool { return !t.wants(day) || events[day] != nil })
	for day := range events {
		if t.writer != nil || t.wants(day) {
			days = append(days, day)
		}
	}
	return t.enterDays(ctx, days, events, now)
}

func (t *dayTotals) enterDays(
	ctx context.Context,
	days []spend.Day,
	events map[spend.Day][]spend.Packed,
	now time.Time,
) error {
	files := make([]spend.DayFile, maxWorkers)
	return inParallel(ctx, days, func(worker int, day spend.Day) error {
		return t.enterDay(&files[worker], day, events[day], now)
	})
}

func (t *dayTotals) enterDay(file *spend.DayFile, day spend.Day, events []spend.Packed, now time.Time) error {
	if err := t.open(file, day); err != nil {
		return err
	}
	change, replies, err := t.add(file, day, events, now)
	if err != nil {
		return err
	}
	clear(events)
	if change.any() && t.writer != nil { // saving needs their memory
		if err := t.save(file, day, change); err != nil {
			return err
		}
	}
	var digest spend.Digest
	if t.wants(day) {
		addImported(file, t.machines, day)
		digest = file.Digest(day, t.prices, now)
		replies = append(replies, t.importedReplies(file, now)...)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.digests[day], t.replies = digest, append(t.replies, replies...)
	if change.any() {
		t.changed = append(t.changed, day)
	}
	return nil
}

// dayChange is what a scan did to one day.
type dayChange struct {
	keys  []uint64 // of the requests that are new or differ
	whole bool     // requests were removed, or too many have changed to list them
}

const maxAmended = 500

func (c *dayChange) any() bool { return c.whole || len(c.keys) > 0 }

func (c *dayChange) note(key uint64) {
	c.whole = c.whole || len(c.keys) == maxAmended
	if !c.whole {
		c.keys = append(c.keys, key)
	}
}

func (t *dayTotals) save(file *spend.DayFile, day spend.Day, change dayChange) error {
	if !change.whole {
		var changed []spend.Event
		for _, key := range change.keys {
			changed = append(changed, file.Find(key))
		}
		if done, err := t.writer.AmendDay(day, changed); done || err != nil {
			return err
		}
	}
	return t.writer.SaveDay(day, file.Pack())
}

// add counts events into their day, and returns the use of the last hour that they added.
func (t *dayTotals) add(
	file *spend.DayFile,
	day spend.Day,
	events []spend.Packed,
	now time.Time,
) (change dayChange, replies []reply, err error) {
	if len(events) == 0 {
		return change, nil, nil
	}
	credited := creditedByEarlierRules(file)
	discarded := map[uint64]bool{}
	took := map[uint64]time.Duration{}
	for _, packed := range events {
		maps.Copy(took, packed.Took)
		for _, key := range packed.Retired {
			old := file.Find(key)
			if old.Label != nil && old.Label.Rules < spend.Rules {
				change.whole = file.Discard(key)
			}
		}
		for _, key := range packed.Discarded {
			discarded[key] = true
			change.whole = file.Discard(key) || change.whole
		}
	}
	recent := now.Add(-spend.BurnWindow).UnixMilli()
	earlier := map[uint64]spend.Event{}
	for _, packed := range events {
		for i, label := range packed.Labels {
			account := credited[[2]string{label.Folder, label.Session}]
			if label.Guessed && account != "" {
				packed.Labels[i].Account = account
			}
		}
		err = cmp.Or(err, packed.Each(day, func(e spend.Event) {
			if discarded[e.Key] {
				return
			}
			before, after := file.Add(e)
			if before != after {
				change.note(e.Key)
			}
			if after.At > recent {
				if _, seen := earlier[e.Key]; !seen {
					earlier[e.Key] = before
				}
			}
		}))
	}
	// Only now is it settled which copy of each reply names its account and route.
	for key, before := range earlier {
		e := file.Find(key)
		if before.Label != nil && before.Label.Account == spend.UnknownAccount && e.Label != nil &&
			e.Label.Account != spend.UnknownAccount {
			before = spend.Event{} // no account has been told of it
		}
		if e.Sum() > before.Sum() {
			replies = append(replies, t.reply(before, e, took[key]))
		}
	}
	return change, replies, err
}

// creditedByEarlierRules has the account of each folder and session. For requests that
// only newer rules find, that is a better guess than whoever is signed in by then.
func creditedByEarlierRules(file *spend.DayFile) map[[2]string]string {
	accounts := map[[2]string]string{}
	for _, label := range file.Labels() {
		if label.Rules < spend.Rules {
			accounts[[2]string{label.Folder, label.Session}] = label.Account
		}
	}
	return accounts
}

// reply reports only what was added, since a reply can grow between two scans.
func (t *dayTotals) reply(before, after spend.Event, took time.Duration) reply {
	tariff := t.prices.Tariff(after.Label, after.UTCDay())
	weight := tariff.Weight(after) - tariff.Weight(before)
	return reply{
		label: *after.Label,
		Reply: usage.Reply{
			Model:     after.Label.Model,
			Session:   after.Label.Session,
			At:        time.UnixMilli(after.At),
			Weight:    max(weight, 0),
			CacheRead: max(tariff.CacheReadWeight(after)-tariff.CacheReadWeight(before), 0),
			Headless:  after.Label.Headless,
			Took:      took,
		},
	}
}

// open loads a day file. A damaged one is never overwritten: it is set aside, and
// the cursors go first so that the logs are read again whatever happens next.
func (t *dayTotals) open(file *spend.DayFile, day spend.Day) error {
	file.Clear()
	err := t.store.ReadDay(day, func(e spend.Event) { file.Add(e) })
	if _, damaged := errors.AsType[*DamagedError](err); !damaged {
		return err
	}
	file.Clear()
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
