package cache

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"brimline/app/text"
)

// Role is a job that one process at a time may have.
type Role string

// RoleWriter takes readings and writes them: the app, daemon or refresh.
const RoleWriter Role = "writer"

// RoleGuardDaemon is the daemon that `guard arm` starts.
const RoleGuardDaemon Role = "guard-daemon"

// RoleStarting is held by that daemon until the guard has judged its first readings.
const RoleStarting Role = "guard-starting"

// ErrTaken means another process has the role.
var ErrTaken = errors.New("another Brimline process is running")

// probeGrace is how long Take retries, since Taken holds the lock for an instant.
const probeGrace = 150 * time.Millisecond

// Lock is a role that this process has. The system frees it if the process dies.
type Lock struct{ file *flock.Flock }

// Take claims a role, or fails with ErrTaken.
func (d Dir) Take(role Role) (*Lock, error) {
	if err := d.MakeDirs(locksDir, InboxDir); err != nil {
		return nil, err
	}
	file := flock.New(d.Path(locksDir, string(role)), flock.SetPermissions(FileMode))
	ctx, cancel := context.WithTimeout(context.Background(), probeGrace)
	defer cancel()
	_, err := file.TryLockContext(ctx, probeGrace/10)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, ErrTaken
	case err != nil:
		return nil, fmt.Errorf("locking %s: %w", file.Path(), err)
	}
	_ = os.WriteFile(file.Path(), []byte(strconv.Itoa(os.Getpid())), FileMode) // only to name the holder in errors
	return &Lock{file: file}, nil
}

// Taken reports whether some process has the role. It writes nothing.
func (d Dir) Taken(role Role) bool { return Locked(d.Path(locksDir, string(role))) }

// Locked reports whether some process holds a lock on the file.
func Locked(path string) bool {
	file := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer func() { _ = file.Close() }()
	free, err := file.TryRLock()
	return err == nil && !free
}

// Valid is false once the lock's file was deleted, after which it excludes nobody.
func (l *Lock) Valid() bool {
	held, err := l.file.Stat()
	current, currentErr := os.Stat(l.file.Path())
	return err == nil && currentErr == nil && os.SameFile(held, current)
}

// Release gives the role up.
func (l *Lock) Release() { _ = l.file.Close() }

const (
	faultFile    = "writer-fault"
	maxFaultSize = 4096
)

// FaultFlag tells other processes that the writer's readings are not being stored. It is a
// lock, because that can be taken on a full or read-only disk, and ends with its process.
type FaultFlag struct{ file *flock.Flock }

// FaultFlag returns the flag, with no fault set. Only the holder of the writer's lock calls it.
func (d Dir) FaultFlag() FaultFlag {
	flag := FaultFlag{flock.New(d.Path(locksDir, faultFile), flock.SetPermissions(FileMode))}
	flag.Set(nil) // creates the file while that is possible
	return flag
}

// Set publishes a fault or, with nil, clears it.
func (flag FaultFlag) Set(fault error) {
	_ = flag.file.Unlock()
	if fault == nil {
		_ = os.WriteFile(flag.file.Path(), nil, FileMode)
		return
	}
	_ = os.WriteFile(flag.file.Path(), []byte(fault.Error()), FileMode) // WriterFault infers the cause if this fails
	_ = flag.file.Lock()
}

// WriterFault is why the running app or daemon cannot store its readings, or nil. It writes nothing.
func (d Dir) WriterFault() error {
	if !Locked(d.Path(locksDir, faultFile)) {
		return nil
	}
	cause := unix.Access(d.path, unix.W_OK)
	if cause == nil {
		said, _ := d.ReadFile(filepath.Join(locksDir, faultFile), maxFaultSize)
		if len(said) > 0 {
			return errors.New(text.Printable(string(said), maxFaultSize))
		}
		cause = unix.ENOSPC // the folder is writable, yet the text was not stored
	}
	return fmt.Errorf("writing to %s: %w", d.path, cause)
}
