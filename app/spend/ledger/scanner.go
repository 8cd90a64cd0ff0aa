package ledger

import (
	"cmp"
	"context"
	"errors"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"brimline/app/config"
	"brimline/app/provider"
	"brimline/app/spend"
	"brimline/app/usage"
)

const (
	// checkInterval is how often an idle Scanner looks after the verified copy, and dates the summary anew.
	checkInterval = time.Minute
	// After a scan larger than this, memory is handed back at once and not at the next check.
	largeScanBytes = 32 << 20
	largeScanFiles = 5000
)

// Scanner writes the ledger. It implements engine.LogReader, and takes in what sources print. One scan may run at a
// time, with any number of imports beside it.
type Scanner struct {
	Providers provider.List
	Store     Store
	Now       func() time.Time
	Progress  Progress // optional
	// Earlier are the accounts as the last writer left them. Their keys served the requests that it stored.
	Earlier []usage.Account

	book    book
	sources atomic.Pointer[map[string]config.Source]

	logs       *collector // nil before the first scan and after a failed one
	generation int        // that of the book when the cursors were loaded
	checkedAt  time.Time
	// stage is how many of a huge scan's stages are done, and guesses are what that scan has guessed so far.
	stage   int
	guesses guesses
}

// Scan counts what was appended to the logs, and stores it before it returns. If there is a great deal, it reads only
// the newest logs, and says in CompleteFrom that it should be called again.
func (s *Scanner) Scan(
	ctx context.Context,
	accounts []usage.Account,
	settings config.Settings,
	thorough bool,
) (update usage.LogUpdate, err error) {
	err = againIfReplaced(func() error {
		err := s.scan(ctx, accounts, settings, thorough || s.stage > 0, &update)
		if err != nil {
			s.logs = nil // the cursors in memory may be ahead of those that are stored
		}
		return err
	})
	s.book.mu.Lock()
	defer s.book.mu.Unlock()
	for _, r := range s.book.replies {
		r.Account = spend.PlanAccount(accounts, r.label)
		if r.Account != "" {
			update.Replies = append(update.Replies, r.Reply)
		}
	}
	s.book.replies = nil
	slices.SortStableFunc(update.Replies, func(a, b usage.Reply) int { return a.At.Compare(b.At) })
	return update, cmp.Or(err, s.book.pricesErr)
}

// againIfReplaced repeats work that met a damaged or replaced database, since opening the book repairs that.
func againIfReplaced(work func() error) error {
	err := work()
	if errors.Is(err, errReplaced) || errors.Is(err, ErrDamaged) {
		return work()
	}
	return err
}

// withBook opens the book, and holds it while use runs.
func (s *Scanner) withBook(thorough bool, use func(*book) error) error {
	b := &s.book
	b.mu.Lock()
	defer b.mu.Unlock()
	b.store = s.Store
	var sources map[string]config.Source
	known := s.sources.Load()
	if known != nil {
		sources = *known
	}
	if err := b.open(s.Now(), sources, thorough); err != nil {
		return err
	}
	return use(b)
}

func (s *Scanner) scan(
	ctx context.Context,
	accounts []usage.Account,
	settings config.Settings,
	thorough bool,
	update *usage.LogUpdate,
) error {
	now := s.Now()
	due := thorough || usage.Age(s.checkedAt, now) >= checkInterval
	if s.logs == nil { // day files may be migrated, or the totals added up again
		defer limitMemory()()
	}
	err := s.withBook(due, func(b *book) error {
		if s.logs == nil || s.generation != b.generation {
			s.logs = &collector{providers: s.Providers, store: s.Store, progress: s.Progress}
			s.generation = b.generation
		}
		if _, err := b.settleStored(s.Earlier); err != nil {
			return err
		}
		s.Earlier = nil
		relabelled, err := b.settleStored(accounts)
		due = due || relabelled
		return err
	})
	if err != nil {
		return err
	}
	s.logs.named = s.Store.TakeNamedLogs()
	found, err := s.logs.look(ctx, accounts, settings, now, thorough)
	if err != nil {
		return err
	}
	large := found.total > largeScanBytes || found.looked > largeScanFiles
	if due || large {
		defer debug.FreeOSMemory()
	}
	if large {
		defer limitMemory()()
	}
	if s.logs.signInsChanged {
		if err := s.Store.SaveSignIns(s.logs.signIns); err != nil {
			return err
		}
		s.logs.signInsChanged = false
	}
	if s.stage == 0 {
		s.guesses = guesses{}
	}
	completeFrom, stage := found.newestFirst(s.stage, now)
	err = s.logs.read(ctx, found, s.commit)
	update.Readings = append(update.Readings, found.readings...)
	if err != nil {
		return err
	}
	s.stage = stage
	update.CompleteFrom = completeFrom
	return s.finish(now, due, found.total > 0, completeFrom)
}

// commit stores one batch of the logs' requests with the cursors that have passed them.
func (s *Scanner) commit(read readBatch) error {
	return s.withBook(false, func(b *book) error {
		if b.generation != s.generation {
			return errReplaced
		}
		return b.commit(Batch{Source: ThisMachine, Days: read.events}, &s.guesses, func(tx Tx) error {
			for _, moved := range read.cursors {
				if err := tx.SaveCursors(moved.folder, moved.cursors, moved.gone); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// finish brings the summary and the verified copy up to date.
func (s *Scanner) finish(now time.Time, due, read bool, completeFrom time.Time) error {
	b := &s.book
	b.mu.Lock()
	defer b.mu.Unlock()
	// A scan that found nothing to read has not noticed if another writer stored it first.
	if b.totals == nil || b.generation != s.generation || b.changedOutside() {
		return errReplaced
	}
	if due || read || b.summary.due() {
		if err := b.saveSummary(s.logs.health(now), completeFrom); err != nil {
			return err
		}
	}
	if !due || !completeFrom.IsZero() {
		return nil
	}
	s.checkedAt = now
	if err := s.Store.KeepCopy(now, b.copyDue); err != nil {
		return err
	}
	b.copyDue = false
	return nil
}
