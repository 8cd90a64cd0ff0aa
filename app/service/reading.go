package service

import (
	"cmp"
	"context"
	"errors"
	"time"

	"brimline/app/agent"
	"brimline/app/engine"
	"brimline/app/engine/alert"
	"brimline/app/engine/observer"
	"brimline/app/forecast"
	"brimline/app/guard"
	"brimline/app/host"
	"brimline/app/report/jobs"
	"brimline/app/report/limits"
	"brimline/app/spend/ledger"
	"brimline/app/text"
	"brimline/app/usage"
	"brimline/cache"
)

// lockInterval is how often a process looks whether the writer's lock is free, or still its own.
const lockInterval = 2 * time.Second

// quietEngine reads limits and logs, and raises no notices.
func (s *Service) quietEngine() *engine.Engine {
	scanner := &ledger.Scanner{
		Providers: s.Providers,
		Store:     s.Ledger,
		Now:       s.Host.Now,
		Progress:  s.ScanProgress,
		Earlier:   s.storedAccounts(),
	}
	return &engine.Engine{
		Providers: s.Providers,
		Settings:  s.Settings.Load,
		Store:     s.Limits,
		Now:       s.Host.Now,
		Get:       s.Host.Get,
		Warn:      s.Warn,
		Logs:      scanner,
		Imports:   imports{s.Sources, scanner},
		Sync:      s.sourceRunner(scanner).Sync,
		Guarded:   s.guarded,
	}
}

// storedAccounts are those of usage.json. The engine reports a fault of that file when it starts.
func (s *Service) storedAccounts() []usage.Account {
	snapshot, _ := s.Limits.ResumeSnapshot()
	return snapshot.Accounts
}

// Engine also runs the notifications and the guard. Its user must hold the writer's lock.
func (s *Service) Engine() *engine.Engine {
	e := s.quietEngine()
	learner := forecast.NewLearner(s.Shares)
	guardian := guard.NewObserver(s.Guard, learner)
	guardian.WouldHold = s.wouldHold
	e.Observers = []observer.Observer{
		learner,
		forecast.Estimator{Learner: learner},
		guardian,
		jobKeeper{s},
		&ledger.PlanRecorder{Store: s.Ledger, Earlier: s.storedAccounts()},
	}
	e.Notify = s.notify
	// The guard does not wait for the shares, and a notification quotes them.
	s.keepShares(e, learner)
	e.Observers = append(e.Observers, alert.NewObserver(s.Limits))
	return e
}

func (s *Service) notify(ctx context.Context, notice observer.Notice) {
	v, _ := s.LastGoodView(agent.Caller{})
	eventBody := notice.Body
	if notice.Account != "" {
		elsewhere, command := limits.Of(v).RoomElsewhere(notice.Account)
		// Where the limit went may name a session by its title, and the command may name a folder.
		eventBody = text.Join(" ", notice.Body, elsewhere)
		notice.Body = text.Join(" ", notice.Body, s.whereItWent(v, notice), elsewhere)
		if command != "" {
			notice.Body += " Run: " + command
		}
	}
	s.announce(jobs.NewEvent(jobs.EventNotification, notice.Title, eventBody, v.Now))
	s.Notify(ctx, notice.Title, notice.Body)
}

// KeepReading runs the engine until ctx ends, whenever no other process does.
// It returns early only for a fault that waiting will not mend.
func (s *Service) KeepReading(ctx context.Context, waiting func()) error {
	for first := true; ctx.Err() == nil; first = false {
		lock, err := s.Dir.Take(cache.RoleWriter)
		switch {
		case errors.Is(err, cache.ErrTaken):
			if first {
				waiting()
			}
			host.Sleep(ctx, lockInterval)
		case err != nil:
			return err
		default:
			if err := s.readWhileHolding(ctx, lock); err != nil {
				return err
			}
		}
	}
	return nil
}

// KeepReadingThroughFaults is KeepReading that reports each fault and tries again after 2 seconds.
func (s *Service) KeepReadingThroughFaults(ctx context.Context, failed func(error)) {
	for again := true; again; again = host.Sleep(ctx, lockInterval) {
		if err := s.KeepReading(ctx, func() {}); err != nil {
			failed(err)
		}
	}
}

// readWhileHolding runs the engine until the lock's file is deleted, as with the
// whole folder, because a second writer could start from then on.
func (s *Service) readWhileHolding(ctx context.Context, lock *cache.Lock) error {
	defer lock.Release()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		s.answerPings(ctx, lock)
		cancel()
	}()
	flag := s.Dir.FaultFlag()
	defer flag.Set(nil)
	e := s.Engine()
	e.Failing = flag.Set
	e.Store = lockedStore{e.Store, lock, cancel}
	e.LogNamed = s.Ledger.WatchNamedLogs(ctx)
	return e.Run(ctx, s.Dir.Watch(ctx, cache.InboxDir))
}

// lockedStore stops a writer that has lost its lock, before it replaces the readings of the next.
type lockedStore struct {
	engine.Store
	lock *cache.Lock
	stop func()
}

func (s lockedStore) SaveSnapshot(snapshot usage.Snapshot) error {
	if !s.lock.Valid() {
		s.stop()
		return context.Canceled
	}
	return s.Store.SaveSnapshot(snapshot)
}

// answerPings returns when ctx ends, or the writer's lock is no longer valid.
func (s *Service) answerPings(ctx context.Context, lock *cache.Lock) {
	for host.Sleep(ctx, lockInterval) && lock.Valid() {
		s.Dir.AnswerPings()
	}
}

// Refresh takes a reading itself, or has the process that holds the writer's lock take it.
// It waits only a moment for the sources.
func (s *Service) Refresh(ctx context.Context) error { return s.refresh(ctx, false) }

// RefreshWithSources is Refresh that waits until each source has ended or run out of time.
func (s *Service) RefreshWithSources(ctx context.Context) error { return s.refresh(ctx, true) }

func (s *Service) refresh(ctx context.Context, waitForSources bool) error {
	if _, err := s.Settings.Load(); err != nil {
		return err
	}
	for {
		if s.Dir.Taken(cache.RoleWriter) {
			if answered, err := s.requestRefresh(ctx, waitForSources); answered || err != nil {
				return cmp.Or(err, s.Dir.WriterFault())
			}
		}
		lock, err := s.Dir.Take(cache.RoleWriter)
		if errors.Is(err, cache.ErrTaken) {
			continue
		}
		if err != nil {
			return err
		}
		e := s.Engine()
		e.WaitForSources = waitForSources
		return s.refreshWhileHolding(ctx, lock, e)
	}
}

func (s *Service) refreshWhileHolding(ctx context.Context, lock *cache.Lock, e *engine.Engine) error {
	defer lock.Release()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go s.answerPings(ctx, lock)
	return e.Refresh(ctx)
}

// requestRefresh asks the running writer for a reading, and waits for as long as it shows signs
// of life, since a first scan can take minutes. It reports false if that process ends first.
func (s *Service) requestRefresh(ctx context.Context, waitForSources bool) (answered bool, err error) {
	const checkInterval = 20 * time.Millisecond
	ask := s.Limits.RequestRefresh
	if waitForSources {
		ask = s.Limits.RequestRefreshWithSources
	}
	request, err := ask()
	if err != nil {
		return false, err
	}
	defer s.Limits.AnswerRefresh([]string{request})
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		for host.Sleep(ctx, lockInterval) {
			if err := s.Dir.PingWriter(ctx); err != nil {
				stop(err)
			}
		}
	}()
	for host.Sleep(ctx, checkInterval) {
		// A request also vanishes with the whole folder, but then the lock does too.
		answered := s.Limits.RefreshAnswered(request)
		running := s.Dir.Taken(cache.RoleWriter)
		if answered || !running {
			return running, nil
		}
	}
	return false, context.Cause(ctx)
}
