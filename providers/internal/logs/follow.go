package logs

import (
	"cmp"
	"maps"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"brimline/app/host"
	"brimline/app/spend"
	"brimline/app/usage"
)

const (
	// Every Look checks this many of the most recently changed paths.
	watchedFiles   = 200
	watchedTopDirs = 500
	watchedSubdirs = 60
	// Where there are more than a few of a kind, those that have long been quiet are checked less often.
	fewPaths, quietAfter, quietInterval = 20, 6 * time.Hour, 30 * time.Second

	// All other paths are walked at an interval that grows with their number,
	// so that the cost stays a fixed, tiny share of a core.
	minWalkInterval  = 30 * time.Second
	quietWaitPerPath = 30 * time.Millisecond

	// A change to an activity marker is followed by 3 walks, because it comes before the log is written.
	walksAfterMarker  = 3
	markerWaitPerPath = time.Millisecond
	// While hooks report which logs changed, those walks can be rarer: only sessions without hooks need them.
	namingLasts, namingWaitPerPath = time.Hour, 10 * time.Millisecond
)

// Root is a directory of logs.
type Root struct {
	Dir string
	// TopDepth is how far below Dir the directories lie in which a new session may
	// appear however long they have been quiet. Dir itself has depth 0.
	TopDepth int
	// Enter, if set, chooses the directories to look in.
	Enter func(depth int, name string) bool
	// Match chooses the files, and Parser starts on one.
	Match  func(path string) bool
	Parser func(path string) Parser
	// Database stands in for Parser where the files are SQLite's.
	Database func() Database
	// Parent, if set, gives the path of the log that a subagent's belongs to, or "".
	Parent func(path string) string
	// Subagents, if set, gives the directory of the logs that belong to a session's.
	Subagents func(path string) string
}

// Follower finds the log files that changed. It implements spend.Logs.
type Follower struct {
	host  host.Host
	roots []Root

	walkedAt time.Time
	paths    int // how many the last whole walk visited

	markers   map[string]int64 // the modification time of each activity marker
	walksOwed int

	// listed holds when each directory had last changed as it was listed, by the hash of its path.
	listed                  map[uint64]int64
	files, topDirs, subdirs recent
	// sessionDirs are the directories that hold sessions' logs, by inode, which is how a hook names them.
	sessionDirs map[uint64]logPath
	named       []logPath // for the next Look
	namedAt     time.Time // when a Look last had any
	checkedAt   time.Time // when a Look last took in the quiet paths
	watched     []logPath // what the Look at hand checks; a field so that its memory is reused
}

// Follow returns a follower that has not looked yet.
func Follow(h host.Host, roots ...Root) *Follower { return &Follower{host: h, roots: roots} }

// WithMarkers names activity markers: paths that the agent changes when it starts or resumes a session.
// Resuming one appends to a log of any age, which otherwise only a rare walk would find.
func (f *Follower) WithMarkers(paths ...string) *Follower {
	f.markers = map[string]int64{}
	for _, path := range paths {
		f.markers[path] = 0
	}
	return f
}

// Notice implements spend.Noticer.
func (f *Follower) Notice(log spend.NamedLog) {
	dir, known := f.sessionDirs[log.Dir]
	if !known {
		return
	}
	file := logPath{path: dir.path + "/" + log.Name, root: dir.root, depth: dir.depth + 1}
	f.named = append(f.named, file)
	if dir.root.Subagents != nil {
		f.named = append(f.named, logPath{path: dir.root.Subagents(file.path), root: dir.root, depth: dir.depth + 2})
	}
}

func (f *Follower) checkMarkers() {
	for path, known := range f.markers {
		var info unix.Stat_t
		if unix.Stat(path, &info) != nil || info.Mtim.Nano() == known {
			continue
		}
		f.markers[path] = info.Mtim.Nano()
		if !f.walkedAt.IsZero() {
			f.walksOwed = walksAfterMarker
		}
	}
}

// Look implements spend.Logs.
func (f *Follower) Look(now time.Time, thorough bool, wanted func(id, stamp uint64) bool) spend.Listing {
	w := walk{Follower: f, now: now, wanted: wanted, seen: map[[2]uint64]bool{},
		scan: &scan{now: now, recent: now.Add(-spend.BurnWindow).UnixMilli(), projects: newProjects(f.host)}}
	if thorough {
		w.listers = new(errgroup.Group)
		w.listers.SetLimit(min(runtime.GOMAXPROCS(0), maxListers))
	}
	f.checkMarkers()
	if f.named != nil {
		f.namedAt = now
	}
	w.Complete = thorough || f.walkedAt.IsZero() || usage.Age(f.walkedAt, now) >= f.walkInterval(now)
	if w.Complete {
		f.walksOwed = max(f.walksOwed-1, 0)
		f.walkedAt = now
		f.paths = 0
		f.listed = map[uint64]int64{}
		f.sessionDirs = map[uint64]logPath{}
		f.files = newRecent(watchedFiles)
		f.topDirs = newRecent(watchedTopDirs)
		f.subdirs = newRecent(watchedSubdirs)
	}
	f.listWatched(now)
	for i := range f.roots {
		w.visit(logPath{path: f.roots[i].Dir, root: &f.roots[i]})
		if w.Complete {
			if target, err := filepath.EvalSymlinks(f.roots[i].Dir); err == nil {
				w.Roots = append(w.Roots, target)
			}
		}
	}
	for _, p := range f.watched {
		w.visit(p)
	}
	slices.Sort(w.Problems)
	return w.Listing
}

// listWatched leaves out the quiet paths, unless their turn has come or a session may have been resumed.
func (f *Follower) listWatched(now time.Time) {
	since := now.Add(-quietAfter).UnixNano()
	if usage.Age(f.checkedAt, now) >= quietInterval || f.walksOwed > 0 {
		since = math.MinInt64
		f.checkedAt = now
	}
	f.watched = f.files.appendTo(f.subdirs.appendTo(append(f.watched[:0], f.named...), since), since)
	f.named = nil
	if f.markers == nil { // then only its directory shows a new session
		since = math.MinInt64
	}
	f.watched = f.topDirs.appendTo(f.watched, since)
}

func (f *Follower) walkInterval(now time.Time) time.Duration {
	paths := time.Duration(f.paths)
	switch {
	case f.walksOwed > 0 && usage.Age(f.namedAt, now) < namingLasts:
		return namingWaitPerPath * paths
	case f.walksOwed > 0:
		return markerWaitPerPath * paths
	}
	return max(minWalkInterval, quietWaitPerPath*paths)
}

// logPath is a file or directory below a root.
type logPath struct {
	path    string
	root    *Root
	depth   int
	changed int64 // Unix nanoseconds
}

// recent keeps the paths that changed last.
type recent struct {
	limit  int
	byPath map[string]logPath
	// oldest is when the last path within the limit had changed, as of the latest trim.
	oldest int64
}

func newRecent(limit int) recent {
	return recent{limit: limit, byPath: map[string]logPath{}, oldest: math.MinInt64}
}

func (r *recent) add(p logPath) {
	if p.changed < r.oldest {
		return
	}
	r.byPath[p.path] = p
	if len(r.byPath) > 4*r.limit {
		r.trim()
	}
}

// appendTo lists those within the limit that have changed since a time, and forgets any beyond the limit.
func (r *recent) appendTo(list []logPath, since int64) []logPath {
	if len(r.byPath) > r.limit {
		r.trim()
	}
	for _, p := range r.byPath {
		if p.changed >= since || len(r.byPath) <= fewPaths {
			list = append(list, p)
		}
	}
	return list
}

func (r *recent) trim() {
	paths := slices.Collect(maps.Values(r.byPath))
	slices.SortFunc(paths, func(a, b logPath) int { return cmp.Compare(b.changed, a.changed) })
	r.oldest = paths[r.limit-1].changed
	for _, p := range paths[r.limit:] {
		delete(r.byPath, p.path)
	}
}
