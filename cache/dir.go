// Package cache is Brimline's own folder: the only place it stores anything,
// and the only channel between its processes. It has the file primitives; each
// package below it stores one kind of thing.
package cache

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"brimline/app/host"
)

const (
	folderMode = 0o700
	// FileMode keeps every file to its owner.
	FileMode = 0o600
	// ScratchDir holds files while they are written, so that a crash leaves no partial file beside real ones.
	ScratchDir = "tmp"
	// InboxDir holds other processes' messages to the one that takes readings.
	InboxDir = "inbox"
	locksDir = "locks"
)

// Dir is Brimline's folder. Reading never creates it; the first write does.
type Dir struct{ path string }

// Open locates the folder. It needs only HOME, because Codex strips other
// variables from the MCP servers it starts.
func Open(h host.Host) Dir {
	dir := filepath.Join(h.Home, ".local", "share", "brimline")
	if h.OS == host.MacOS {
		dir = filepath.Join(h.Home, "Library", "Application Support", "Brimline")
	}
	override := h.Getenv("BRIMLINE_HOME")
	if override != "" {
		dir = h.Expand(override)
	}
	return Dir{path: dir}
}

// Path gives the location of a file in the folder or, with no name, of the folder.
func (d Dir) Path(name ...string) string {
	return filepath.Join(append([]string{d.path}, name...)...)
}

// ReadFile refuses a file over limit bytes without reading it.
func (d Dir) ReadFile(name string, limit int64) ([]byte, error) {
	return d.readInto(nil, name, limit)
}

// readInto is ReadFile that uses the buffer if the file fits.
func (d Dir) readInto(buffer []byte, name string, limit int64) ([]byte, error) {
	// Without O_NONBLOCK, Go would set and clear that flag in four more calls.
	file, err := os.OpenFile(d.Path(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > limit {
		return nil, fmt.Errorf("%s %w: it is over %d MiB", d.Path(name), ErrDamaged, limit>>20)
	}
	if buffer == nil || int64(len(buffer)) < info.Size() {
		buffer = make([]byte, info.Size())
	}
	data := buffer[:info.Size()]
	_, err = io.ReadFull(file, data)
	return data, err
}

// ReadOptional is ReadFile, but gives nil for a file that does not exist.
func (d Dir) ReadOptional(name string, limit int64) ([]byte, error) {
	data, err := d.ReadFile(name, limit)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// Names lists a subfolder in no order, which is quicker than os.ReadDir. One that does not exist has none.
func (d Dir) Names(subfolder string) ([]string, error) {
	dir, err := os.Open(d.Path(subfolder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	return dir.Readdirnames(0)
}

// WriteFile replaces a file atomically with the parts, one after another: a reader sees all of the old one or all of
// the new.
func (d Dir) WriteFile(name string, parts ...[]byte) error { return d.write(name, true, parts...) }

// Append adds to a file without waiting for the disk, and returns the offset at which the data begins. The file must
// have one writer.
func (d Dir) Append(name string, data []byte) (offset int64, err error) {
	if err := d.MakeDirs(filepath.Dir(name)); err != nil {
		return 0, err
	}
	file, err := os.OpenFile(d.Path(name), os.O_WRONLY|os.O_CREATE, FileMode)
	if err != nil {
		return 0, writeError(d.Path(name), err)
	}
	if offset, err = file.Seek(0, io.SeekEnd); err == nil {
		_, err = file.Write(data)
	}
	return offset, writeError(d.Path(name), errors.Join(err, file.Close()))
}

// WriteUserFile is the function of that name, for a file in the folder.
func (d Dir) WriteUserFile(name string, data []byte) error {
	return writeError(d.Path(name), WriteUserFile(d.Path(name), data))
}

func (d Dir) write(name string, sync bool, parts ...[]byte) error {
	if err := d.MakeDirs(ScratchDir, filepath.Dir(name)); err != nil {
		return err
	}
	return replaceFile(d.Path(name), d.Path(ScratchDir), parts, sync)
}

// replaceFile is as atomic without sync, but then a power cut may leave the file empty.
func replaceFile(path, scratch string, parts [][]byte, sync bool) error {
	private := renameio.WithStaticPermissions(FileMode)
	pending, err := renameio.NewPendingFile(path, renameio.WithTempDir(scratch), private)
	if err != nil {
		return writeError(path, err)
	}
	defer func() { _ = pending.Cleanup() }()
	for _, part := range parts {
		if _, err := pending.Write(part); err != nil {
			return writeError(path, err)
		}
	}
	if sync {
		return writeError(path, pending.CloseAtomicallyReplace())
	}
	return writeError(path, os.Rename(pending.Name(), path))
}

func writeError(path string, err error) error {
	if err == nil {
		return nil
	}
	// Keep only the errno: the scratch file's random name would make each failure's text differ.
	if cause, ok := errors.AsType[syscall.Errno](err); ok {
		err = cause
	}
	return fmt.Errorf("writing %s: %w", path, err)
}

// MakeDirs creates subfolders, and the folder itself.
func (d Dir) MakeDirs(names ...string) error {
	for _, name := range names {
		if err := os.MkdirAll(d.Path(name), folderMode); err != nil {
			return fmt.Errorf("creating Brimline's folder: %w", err)
		}
	}
	return nil
}

// lockPatience is far more than any work under Exclusively takes, so the holder has been stopped.
const lockPatience = 15 * time.Second

// Exclusively runs do while no other process holds the lock of that name.
func (d Dir) Exclusively(name string, do func() error) error {
	if err := d.MakeDirs(locksDir); err != nil {
		return err
	}
	lock := flock.New(d.Path(locksDir, name), flock.SetPermissions(FileMode))
	locked := make(chan error, 1)
	done := make(chan struct{})
	defer close(done)
	go func() {
		locked <- lock.Lock()
		<-done
		_ = lock.Close() // for a lock that came too late
	}()
	select {
	case err := <-locked:
		if err != nil {
			return fmt.Errorf("locking %s: %w", lock.Path(), err)
		}
	case <-time.After(lockPatience):
		const remedy = "if it was stopped with Ctrl-Z, resume or end it"
		return fmt.Errorf("another Brimline process keeps %s locked; %s", name, remedy)
	}
	defer func() { _ = lock.Close() }()
	return do()
}

// RemoveOlderThan deletes the entries of a subfolder that were last written before the cut-off.
func (d Dir) RemoveOlderThan(dir string, cutoff time.Time) {
	entries, _ := os.ReadDir(d.Path(dir))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.ModTime().Before(cutoff) {
			_ = os.Remove(d.Path(dir, entry.Name())) // the next sweep tries again
		}
	}
}
