package cache

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"brimline/app/text"
)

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
		if said, _ := d.ReadFile(filepath.Join(locksDir, faultFile), maxFaultSize); len(said) > 0 {
			return errors.New(text.Printable(string(said), maxFaultSize))
		}
		cause = unix.ENOSPC // the folder is writable, yet the text was not stored
	}
	return fmt.Errorf("writing to %s: %w", d.path, cause)
}
