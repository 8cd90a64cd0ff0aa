package cli

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"brimline/app/host"
	"brimline/cache"
)

// lookInterval is how often `arm` looks whether what it waits for has happened.
const lookInterval = 25 * time.Millisecond

func guardDaemonCommand(a *App) *cobra.Command {
	return &cobra.Command{
		Use: "daemon", Hidden: true, Args: cobra.NoArgs,
		Short: "Take readings for as long as something is armed; `arm` starts this",
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			return a.readWhileArmed(ctx)
		},
	}
}

func (a *App) readWhileArmed(ctx context.Context) error {
	lock, err := a.Folder.Take(cache.RoleGuardDaemon)
	if errors.Is(err, cache.ErrTaken) {
		return nil
	}
	if err != nil {
		return err
	}
	defer lock.Release()
	started, err := a.Folder.Arming()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer cancel()
		changed := a.Folder.Watch(ctx)
		for ctx.Err() == nil && lock.Valid() && !a.guardDaemonDone(ctx, started.Restarts) {
			select {
			case <-ctx.Done():
			case <-changed:
			case <-time.After(lockInterval):
			}
		}
	}()
	return a.keepReading(ctx, func() {})
}

func (a *App) guardDaemonDone(ctx context.Context, restarts int) bool {
	// After a disarm the engine gets a moment to put that in control.json.
	for deadline := time.Now().Add(lockInterval); ; host.Sleep(ctx, lookInterval) {
		arming, err := a.Folder.Arming()
		if err != nil || arming.Restarts != restarts {
			return true
		}
		if arming.Any(a.Host.Now()) {
			return false
		}
		if control, _ := a.Folder.GuardControl(); !control.Armed() || time.Now().After(deadline) {
			return true
		}
	}
}

// waitForGuardDaemonToEnd gives up after a while: one that started just now has missed no restart.
func (a *App) waitForGuardDaemonToEnd(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 3*lockInterval)
	defer cancel()
	for a.Folder.Taken(cache.RoleGuardDaemon) && host.Sleep(ctx, lookInterval) {
		continue
	}
}

// ensureReader starts the guard's daemon if no process takes readings, and waits until one does.
func (a *App) ensureReader(ctx context.Context) error {
	if a.Folder.Taken(cache.RoleWriter) || a.Folder.Taken(cache.RoleGuardDaemon) {
		return nil
	}
	folder, err := filepath.Abs(a.Folder.Path())
	if err != nil {
		return err
	}
	cmd := exec.Command(a.Host.Executable, "guard", "daemon")
	cmd.Dir, cmd.Env = "/", append(slices.Clone(a.Host.Environ), "BRIMLINE_HOME="+folder)
	// A session of its own outlives the agent's shell, and takes no Ctrl-C from the terminal.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("starting the guard's daemon: %w", err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for !a.Folder.Taken(cache.RoleWriter) && host.Sleep(ctx, lookInterval) {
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
