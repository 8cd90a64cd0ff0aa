package logs

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"brimline/app/spend"
	"brimline/app/text"
)

// settleTime covers file systems whose times are too coarse to tell two changes apart.
const settleTime = 2 * time.Second

// maxListers is how many of a root's directories a thorough Look lists at once.
const maxListers = 4

// walk is one Look at a follower's roots.
type walk struct {
	*Follower
	spend.Listing
	now    time.Time
	wanted func(id, stamp uint64) bool
	scan   *scan
	// listers is nil unless the Look is thorough, since more threads would cost an idle app more than they save.
	listers *errgroup.Group

	mu    sync.Mutex         // for the Follower, the Listing, wanted and what follows
	seen  map[[2]uint64]bool // directories, by device and inode, since links can form a loop
	links []logPath          // not yet followed
}

// visit follows links last and in order, so that a directory with two paths has the same one in every walk.
func (w *walk) visit(p logPath) {
	w.visitIn(unix.AT_FDCWD, p.path, p)
	if w.listers != nil {
		_ = w.listers.Wait() // their faults are among the Problems
	}
	links := w.links
	w.links = nil
	slices.SortFunc(links, func(a, b logPath) int { return strings.Compare(a.path, b.path) })
	for _, link := range links {
		w.visit(link)
	}
}

// visitIn finds a path by its name in an open directory, which spares the system the rest of the path.
func (w *walk) visitIn(dir int, name string, p logPath) {
	// os.Stat would allocate, thousands of times in each look of an idle app.
	var info unix.Stat_t
	if err := unix.Fstatat(dir, name, &info, 0); err != nil {
		w.addProblem(p, err)
		return
	}
	p.changed = info.Mtim.Nano()
	kind := info.Mode & unix.S_IFMT
	if kind == unix.S_IFDIR && w.noteDir(p, &info) {
		w.list(dir, name, p, info.Ino)
	} else if kind == unix.S_IFREG && p.root.Match(p.path) {
		w.visitFile(p, &info)
	}
}

// noteDir reports whether entries have come or gone since a directory was last listed.
func (w *walk) noteDir(p logPath, info *unix.Stat_t) bool {
	id := spend.Hash([]byte(p.path))
	identity := [2]uint64{uint64(info.Dev), info.Ino} //nolint:unconvert // Dev is an int32 on macOS
	w.mu.Lock()
	defer w.mu.Unlock()
	if changed, known := w.listed[id]; (known && changed == p.changed) || w.seen[identity] {
		return false
	}
	w.seen[identity] = true
	if p.depth <= p.root.TopDepth {
		w.topDirs.add(p)
	} else {
		w.subdirs.add(p)
	}
	return true
}

func (w *walk) list(parent int, name string, p logPath, inode uint64) {
	fd, err := openDir(parent, name)
	if err != nil {
		w.addProblem(p, err)
		return
	}
	dir := os.NewFile(uintptr(fd), p.path)
	defer func() { _ = dir.Close() }()
	entries, err := dir.ReadDir(-1)
	if err != nil {
		w.addProblem(p, err)
	}
	var links []logPath
	visited := 0
	hasLogs := false
	for _, entry := range entries {
		child := logPath{path: p.path + "/" + entry.Name(), root: p.root, depth: p.depth + 1}
		enter := !entry.Type().IsRegular() && (p.root.Enter == nil || p.root.Enter(child.depth, entry.Name()))
		if !enter && !p.root.Match(child.path) {
			continue
		}
		visited++
		hasLogs = hasLogs || !enter
		switch {
		case entry.Type() == fs.ModeSymlink:
			links = append(links, child)
		case entry.IsDir() && p.depth == 0 && w.listers != nil:
			w.listAside(child)
		default:
			w.visitIn(fd, entry.Name(), child)
		}
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	w.links = append(w.links, links...)
	if w.Complete {
		w.paths += visited
	}
	if hasLogs && p.depth <= p.root.TopDepth+1 {
		w.sessionDirs[inode] = p
	}
	if err == nil && w.now.Sub(time.Unix(0, p.changed)).Abs() > settleTime {
		w.listed[spend.Hash([]byte(p.path))] = p.changed
	}
}

func (w *walk) listAside(p logPath) {
	w.listers.Go(func() error {
		w.visitIn(unix.AT_FDCWD, p.path, p)
		return nil
	})
}

func openDir(parent int, name string) (int, error) {
	for {
		fd, err := unix.Openat(parent, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		if !errors.Is(err, unix.EINTR) {
			return fd, err
		}
	}
}

func (w *walk) visitFile(p logPath, info *unix.Stat_t) {
	watched := p
	var facts [24]byte
	var log unix.Stat_t
	if p.root.Database != nil && unix.Stat(p.path+"-wal", &log) == nil { // takes the writes while the database is open
		info.Size += log.Size
		p.changed = max(p.changed, log.Mtim.Nano())
	}
	binary.LittleEndian.PutUint64(facts[0:], uint64(info.Size))
	binary.LittleEndian.PutUint64(facts[8:], uint64(p.changed))
	binary.LittleEndian.PutUint64(facts[16:], info.Ino)
	id := spend.Hash([]byte(p.path))
	stamp := spend.Hash(facts[:])
	w.mu.Lock()
	defer w.mu.Unlock()
	w.files.add(watched)
	if w.wanted(id, stamp) {
		file := spend.LogFile{ID: id, Stamp: stamp, Size: info.Size, Changed: p.changed, Read: w.reader(p, w.scan)}
		file.Name = spend.Hash([]byte(p.path[strings.LastIndexByte(p.path, '/')+1:]))
		if p.root.Parent != nil {
			parent := p.root.Parent(p.path)
			if parent != "" {
				file.Parent = spend.Hash([]byte(parent))
			}
		}
		w.Files = append(w.Files, file)
	}
}

func (f *Follower) reader(p logPath, s *scan) func(context.Context, spend.Start) (spend.Findings, error) {
	return func(ctx context.Context, start spend.Start) (spend.Findings, error) {
		if p.root.Database != nil {
			found, err := s.readDatabase(ctx, p.path, p.root.Database(), start)
			return found, f.unreadable(p, err)
		}
		found, err := s.read(ctx, p.path, p.root.Parser(p.path), start)
		return found, f.unreadable(p, err)
	}
}

func (w *walk) addProblem(p logPath, err error) {
	if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, unix.ENOTDIR) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.Problems = append(w.Problems, w.unreadable(p, err).Error())
	}
}

// unreadable names a path by its root and the end of each name below that,
// because agents spell a project's whole path into their directories' names.
func (f *Follower) unreadable(p logPath, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	names := strings.Split(strings.TrimPrefix(p.path, p.root.Dir), "/")
	for i, name := range names {
		name = strings.ReplaceAll(name, "%2F", "-")
		if strings.HasPrefix(name, "-") {
			names[i] = "*" + name[strings.LastIndexByte(name, '-')+1:]
		}
	}
	shown := text.Printable(f.host.Abbreviate(p.root.Dir)+strings.Join(names, "/"), 200)
	return fmt.Errorf("cannot read %s (%w), so its tokens are not counted", shown, err)
}
