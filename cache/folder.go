// Package cache is Brimline's own folder: the only place it stores anything,
// and the only channel between its processes.
package cache

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"brimline/app/host"
	"brimline/app/usage"
)

const (
	folderMode = 0o700
	fileMode   = 0o600
	// scratchDir holds files on their way in, so that a crash leaves no litter beside real ones.
	scratchDir = "tmp"
	locksDir   = "locks"
)

// Folder is Brimline's folder. Reading never creates it; the first write does.
type Folder struct {
	dir     string
	catalog usage.Catalog
}

// Open locates the folder. It needs only HOME, because Codex strips other
// variables from the MCP servers it starts.
func Open(h host.Host, catalog usage.Catalog) Folder {
	dir := filepath.Join(h.Home, ".local", "share", "brimline")
	if h.OS == host.MacOS {
		dir = filepath.Join(h.Home, "Library", "Application Support", "Brimline")
	}
	if override := h.Getenv("BRIMLINE_HOME"); override != "" {
		dir = h.Expand(override)
	}
	return Folder{dir: dir, catalog: catalog}
}

// Path gives the location of a file in the folder or, with no name, of the folder.
func (f Folder) Path(name ...string) string {
	return filepath.Join(append([]string{f.dir}, name...)...)
}

// readFile refuses a file over limit bytes without reading it.
func (f Folder) readFile(name string, limit int64) ([]byte, error) {
	file, err := os.Open(f.Path(name))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > limit {
		return nil, fmt.Errorf("%s %w: it is over %d MiB", f.Path(name), ErrDamaged, limit>>20)
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, err
}

// writeFile replaces a file atomically: a reader sees all of the old one or all of the new.
func (f Folder) writeFile(name string, data []byte) error { return f.write(name, data, synced) }

// finish puts a written file in its place.
type finish func(pending *renameio.PendingFile, path string) error

func synced(pending *renameio.PendingFile, _ string) error { return pending.CloseAtomicallyReplace() }

// unsynced is as atomic but waits for no disk, so a power cut may leave the file empty.
func unsynced(pending *renameio.PendingFile, path string) error {
	return os.Rename(pending.Name(), path)
}

func (f Folder) write(name string, data []byte, finish finish) error {
	if err := f.makeDirs(scratchDir, filepath.Dir(name)); err != nil {
		return err
	}
	return replaceFile(f.Path(name), f.Path(scratchDir), data, finish)
}

func replaceFile(path, scratch string, data []byte, finish finish) error {
	pending, err := renameio.NewPendingFile(path, renameio.WithTempDir(scratch), renameio.WithStaticPermissions(fileMode))
	if err == nil {
		defer func() { _ = pending.Cleanup() }()
		if _, err = pending.Write(data); err == nil {
			err = finish(pending, path)
		}
	}
	if err == nil {
		return nil
	}
	// The scratch file's name would only hide the cause, and make each failure look new.
	if cause, ok := errors.AsType[syscall.Errno](err); ok {
		err = cause
	}
	return fmt.Errorf("writing %s: %w", path, err)
}

func (f Folder) makeDirs(names ...string) error {
	for _, name := range names {
		if err := os.MkdirAll(f.Path(name), folderMode); err != nil {
			return fmt.Errorf("creating Brimline's folder: %w", err)
		}
	}
	return nil
}

// exclusively runs do while no other process holds the lock of that name.
func (f Folder) exclusively(name string, do func() error) error {
	if err := f.makeDirs(locksDir); err != nil {
		return err
	}
	lock := flock.New(f.Path(locksDir, name), flock.SetPermissions(fileMode))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("locking %s: %w", lock.Path(), err)
	}
	defer func() { _ = lock.Close() }()
	return do()
}

// removeOlderThan deletes the entries of a subfolder that were last written before the cut-off.
func (f Folder) removeOlderThan(dir string, cutoff time.Time) {
	entries, _ := os.ReadDir(f.Path(dir))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.ModTime().Before(cutoff) {
			_ = os.Remove(f.Path(dir, entry.Name())) // the next sweep tries again
		}
	}
}
