package logs

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"brimline/app/host"
	"brimline/app/spend"
	"brimline/app/usage"
)

const (
	// Every look covers this many of the most recently changed paths.
	watchedFiles      = 200
	watchedTopFolders = 500
	watchedSubfolders = 60

	// All other paths are walked at an interval that grows with their number,
	// so that the cost stays a fixed, tiny share of a core.
	minWalkInterval  = 30 * time.Second
	quietWaitPerPath = 30 * time.Millisecond
	busyWaitPerPath  = 3 * time.Millisecond

	// A sign of work is followed by several walks, because it comes before the log is written.
	walksAfterSign  = 3
	signWaitPerPath = time.Millisecond
)

// Root is a folder of logs.
type Root struct {
	Dir string
	// TopDepth is how far below Dir the folders lie in which a new session may
	// appear however long they have been quiet. Dir itself has depth 0.
	TopDepth int
	// Enter, if set, chooses the folders to look in.
	Enter func(depth int, name string) bool
	// Match chooses the files, and Parser starts on one.
	Match  func(path string) bool
	Parser func(path string) Parser
}

// Follower finds the log files that changed. It implements spend.Logs.
type Follower struct {
	host  host.Host
	roots []Root

	walkedAt time.Time
	paths    int  // in the last whole walk
	busy     bool // a log has changed since

	signs     map[string]int64 // when each last changed
	walksOwed int

	// folders holds when each folder had last changed as it was listed, by the hash of its path.
	folders                       map[uint64]int64
	files, topFolders, subfolders recent
	watched                       []place // those three together; kept for its memory
}

// Follow returns a follower that has not looked yet.
func Follow(h host.Host, roots ...Root) *Follower { return &Follower{host: h, roots: roots} }

// WithSigns names files or folders that the agent changes when it takes up a session.
// Resuming one appends to a log of any age, which otherwise only a rare walk would find.
func (f *Follower) WithSigns(paths ...string) *Follower {
	f.signs = map[string]int64{}
	for _, path := range paths {
		f.signs[path] = 0
	}
	return f
}

func (f *Follower) checkSigns() {
	for path, known := range f.signs {
		var info unix.Stat_t
		if unix.Stat(path, &info) != nil || info.Mtim.Nano() == known {
			continue
		}
		if f.signs[path] = info.Mtim.Nano(); !f.walkedAt.IsZero() {
			f.walksOwed = walksAfterSign
		}
	}
}

// Look implements spend.Logs.
func (f *Follower) Look(now time.Time, thorough bool, wanted func(id, stamp uint64) bool) spend.Listing {
	w := walk{Follower: f, now: now, wanted: wanted, seen: map[[2]uint64]bool{},
		scan: &scan{zone: now.Location(), projects: newProjects(f.host)}}
	f.checkSigns()
	if w.Complete = thorough || f.walkIsDue(now); w.Complete {
		f.walksOwed = max(f.walksOwed-1, 0)
		f.walkedAt, f.paths, f.busy, f.folders = now, 0, false, map[uint64]int64{}
		f.files, f.topFolders, f.subfolders = newRecent(watchedFiles), newRecent(watchedTopFolders), newRecent(watchedSubfolders)
	}
	f.watched = f.files.appendTo(f.subfolders.appendTo(f.topFolders.appendTo(f.watched[:0])))
	for i := range f.roots {
		w.visit(place{path: f.roots[i].Dir, root: &f.roots[i]})
	}
	for _, p := range f.watched {
		w.visit(p)
	}
	f.busy = f.busy || (!w.Complete && len(w.Files) > 0)
	return w.Listing
}

func (f *Follower) walkIsDue(now time.Time) bool {
	return f.walkedAt.IsZero() || usage.Age(f.walkedAt, now) >= f.walkInterval()
}

func (f *Follower) walkInterval() time.Duration {
	paths := time.Duration(f.paths)
	switch {
	case f.walksOwed > 0:
		return signWaitPerPath * paths
	case f.busy:
		return max(minWalkInterval, busyWaitPerPath*paths)
	}
	return max(minWalkInterval, quietWaitPerPath*paths)
}

// place is a file or folder below a root.
type place struct {
	path    string
	root    *Root
	depth   int
	changed int64 // Unix nanoseconds
}

// recent keeps the places that changed last.
type recent struct {
	limit  int
	byPath map[string]place
}

func newRecent(limit int) recent { return recent{limit: limit, byPath: map[string]place{}} }

func (r *recent) add(p place) {
	if r.byPath[p.path] = p; len(r.byPath) > 4*r.limit {
		r.trim()
	}
}

// appendTo lists those within the limit, and forgets the rest.
func (r *recent) appendTo(list []place) []place {
	if len(r.byPath) > r.limit {
		r.trim()
	}
	return slices.AppendSeq(list, maps.Values(r.byPath))
}

func (r *recent) trim() {
	places := slices.Collect(maps.Values(r.byPath))
	slices.SortFunc(places, func(a, b place) int { return cmp.Compare(b.changed, a.changed) })
	for _, p := range places[r.limit:] {
		delete(r.byPath, p.path)
	}
}
