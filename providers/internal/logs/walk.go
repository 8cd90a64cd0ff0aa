package logs

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"brimline/app/spend"
	"brimline/app/text"
)

// settleTime covers file systems whose times are too coarse to tell two changes apart.
const settleTime = 2 * time.Second

// walk is one Look at a follower's roots.
type walk struct {
	*Follower
	spend.Listing
	now    time.Time
	wanted func(id, stamp uint64) bool
	scan   *scan
	seen   map[[2]uint64]bool // directories, by device and inode, since links can form a loop
}

func (w *walk) visit(p logPath) {
	if w.Complete {
		w.paths++
	}
	// os.Stat would allocate, thousands of times in each look of an idle app.
	var info unix.Stat_t
	if err := unix.Stat(p.path, &info); err != nil {
		w.addProblem(p, err)
		return
	}
	p.changed = info.Mtim.Nano()
	kind := info.Mode & unix.S_IFMT
	if kind == unix.S_IFDIR {
		w.visitDir(p, &info)
	} else if kind == unix.S_IFREG && p.root.Match(p.path) {
		w.visitFile(p, &info)
	}
}

// visitDir lists a directory only if entries have come or gone since it was last listed.
func (w *walk) visitDir(p logPath, info *unix.Stat_t) {
	id := spend.Hash([]byte(p.path))
	identity := [2]uint64{uint64(info.Dev), info.Ino} //nolint:unconvert // Dev is an int32 on macOS
	if changed, known := w.listed[id]; (known && changed == p.changed) || w.seen[identity] {
		return
	}
	w.seen[identity] = true
	if p.depth <= p.root.TopDepth {
		w.topDirs.add(p)
	} else {
		w.subdirs.add(p)
	}
	entries, err := os.ReadDir(p.path)
	if err != nil {
		w.addProblem(p, err)
	} else if w.now.Sub(time.Unix(0, p.changed)).Abs() > settleTime {
		w.listed[id] = p.changed
	}
	for _, entry := range entries {
		child := logPath{path: p.path + "/" + entry.Name(), root: p.root, depth: p.depth + 1}
		enter := !entry.Type().IsRegular() && (p.root.Enter == nil || p.root.Enter(child.depth, entry.Name()))
		if enter || p.root.Match(child.path) {
			if !enter && p.depth <= p.root.TopDepth+1 {
				w.sessionDirs[info.Ino] = p
			}
			w.visit(child)
		}
	}
}

func (w *walk) visitFile(p logPath, info *unix.Stat_t) {
	w.files.add(p)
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
