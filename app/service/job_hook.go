package service

import (
	"context"
	"errors"
	"time"

	"brimline/app/guard"
	"brimline/app/guard/job"
	"brimline/app/host"
	"brimline/cache"
)

const (
	// countPatience is how long a call waits for a fresh count before it asks whether one can come at all.
	countPatience = 10 * time.Second
	// longestCountWait allows for a first scan of very large logs.
	longestCountWait = 5 * time.Minute
	// countLookInterval is how often a waiting call looks at the count.
	countLookInterval = 200 * time.Millisecond
)

// AwaitCount returns once a run's budget has a count to rely on, or else says why there can be none. session is the
// hash of the caller's session id, and join tries again to make it part of the run.
func (s *Service) AwaitCount(ctx context.Context, id, session string, join func() error) error {
	for began := time.Now(); ; host.Sleep(ctx, countLookInterval) {
		joinErr := join()
		state, stateErr := s.jobState()
		j, count := state.of(id)
		fault := errors.Join(joinErr, stateErr, s.Dir.WriterFault())
		_, joined := j.Sessions[session]
		switch {
		case j.Disarmed || j.BudgetSpent():
			return nil
		case stateErr == nil && !j.Working():
			return errors.New("its `brimline run` has ended; to work outside the job, unset " + job.Variable)
		case fault == nil && joined && count.Fresh(s.Host.Now()):
			if !count.Unsure {
				return nil
			}
			began = time.Now() // The guard bounds this wait.
		case time.Since(began) < countPatience:
			_ = s.EnsureReader(ctx) // A failure is reported below, if it lasts.
		case fault != nil:
			return fault
		default:
			if err := s.countStalled(ctx, j, time.Since(began)); err != nil {
				return err
			}
		}
	}
}

// countStalled says why waiting longer for a count is of no use, or returns nil.
func (s *Service) countStalled(ctx context.Context, j job.Job, waited time.Duration) error {
	if err := s.EnsureReader(ctx); err != nil {
		return err
	}
	if err := s.Dir.PingWriter(ctx); err != nil {
		return err
	}
	// The guard may be unable to store its count while the readings, which seldom change, have not failed yet.
	if err := s.Guard.ChangeArming(func(*guard.Arming) {}); err != nil {
		return err
	}
	if _, missing := j.PlansIn(s.viewOfJobs().All); missing && !s.Dir.Taken(cache.RoleStarting) {
		return errors.New("its agent uses a folder in which Brimline finds no account")
	}
	if waited > longestCountWait {
		return errors.New("the logs have not been read for minutes; `brimline doctor` may say why")
	}
	return nil
}
