package service

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"brimline/app/host"
	"brimline/cache"
)

const (
	// lookInterval is how often `arm` checks on the process that it waits for.
	lookInterval = 25 * time.Millisecond
	// startWait is the longest that a call waits for a new daemon's first readings.
	startWait = 10 * time.Second
)

// ReadWhileArmed is the guard's daemon: it takes readings for as long as something is armed, or a run needs them.
func (s *Service) ReadWhileArmed(ctx context.Context) error {
	lock, err := s.Dir.Take(cache.RoleGuardDaemon)
	if errors.Is(err, cache.ErrTaken) {
		return nil
	}
	if err != nil {
		return err
	}
	defer lock.Release()
	started, err := s.Guard.Arming()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer cancel()
		changed := s.Dir.Watch(ctx)
		for ctx.Err() == nil && lock.Valid() && !s.guardDaemonDone(ctx, started.Restarts) {
			select {
			case <-ctx.Done():
			case <-changed:
			case <-time.After(lockInterval):
			}
		}
	}()
	s.markStarting(ctx)
	return s.KeepReading(ctx, func() {})
}

// markStarting keeps hooks waiting until the first round of readings is judged, since what is stored may be old.
func (s *Service) markStarting(ctx context.Context) {
	lock, err := s.Dir.Take(cache.RoleStarting)
	if err != nil {
		return
	}
	request, err := s.Limits.RequestRefresh()
	go func() {
		defer lock.Release()
		defer s.Limits.AnswerRefresh([]string{request})
		ctx, cancel := context.WithTimeout(ctx, startWait)
		defer cancel()
		for err == nil && !s.Limits.RefreshAnswered(request) && host.Sleep(ctx, lookInterval) {
			continue
		}
	}()
}

// AwaitReader is EnsureReader that also waits for a new daemon's first readings, for up to 10 seconds.
func (s *Service) AwaitReader(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startWait)
	defer cancel()
	for !s.Dir.Taken(cache.RoleWriter) || s.Dir.Taken(cache.RoleStarting) {
		if err := s.EnsureReader(ctx); err != nil || !host.Sleep(ctx, lookInterval) {
			return err
		}
	}
	return nil
}

// guardDaemonDone reports whether the daemon should end: nothing needs readings, or a restart was asked for.
func (s *Service) guardDaemonDone(ctx context.Context, restarts int) bool {
	// After a disarm the engine gets a moment to put that in control.json.
	for deadline := time.Now().Add(lockInterval); ; host.Sleep(ctx, lookInterval) {
		arming, err := s.Guard.Arming()
		if err != nil || arming.Restarts != restarts {
			return true
		}
		if arming.NeedsReadings(s.Host.Now()) {
			return false
		}
		control, _ := s.Guard.GuardControl()
		if !control.Armed() || time.Now().After(deadline) {
			return true
		}
	}
}

// waitForGuardDaemonToEnd waits up to 6 seconds. A daemon that is still there began after the restart.
func (s *Service) waitForGuardDaemonToEnd(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 3*lockInterval)
	defer cancel()
	for s.Dir.Taken(cache.RoleGuardDaemon) && host.Sleep(ctx, lookInterval) {
		continue
	}
}

// EnsureReader starts the guard's daemon if no process takes readings, and waits until one does.
func (s *Service) EnsureReader(ctx context.Context) error {
	if s.Dir.Taken(cache.RoleWriter) || s.Dir.Taken(cache.RoleGuardDaemon) {
		return nil
	}
	if _, err := s.Settings.Load(); err != nil {
		return err // the daemon would end at once
	}
	folder, err := filepath.Abs(s.Dir.Path())
	if err != nil {
		return err
	}
	cmd := exec.Command(s.Host.Executable, "guard", "daemon")
	cmd.Dir = "/"
	cmd.Env = append(slices.Clone(s.Host.Environ), "BRIMLINE_HOME="+folder)
	// A session of its own outlives the agent's shell, and takes no Ctrl-C from the terminal.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("starting the guard's daemon: %w", err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for !s.Dir.Taken(cache.RoleWriter) && host.Sleep(ctx, lookInterval) {
		select {
		case err := <-ended:
			if err != nil {
				return fmt.Errorf("the guard's daemon ended at once (%w); run `brimline daemon` to see why", err)
			}
			return nil // another `arm` started one too
		default:
		}
	}
	return nil
}
