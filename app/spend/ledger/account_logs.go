package ledger

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"sort"
	"time"

	"brimline/app/provider"
	"brimline/app/spend"
	"brimline/app/usage"
)

const (
	maxProblems = 10
	// batchSize is how much is read, going by weightOf, before it is stored. It bounds the memory of a first scan.
	batchSize = 384 << 20
)

// accountLogs is the logs of one account folder, and how far they have been read.
type accountLogs struct {
	usage.Folder
	id       string
	account  usage.Account
	noted    usage.Identity // the account when the folder's sign-in was last recorded
	provider provider.Provider
	roots    []string
	logs     spend.Logs
	cursors  *cursors
	problems []string
	failed   map[uint64]bool // unreadable files, which are tried again only in a complete Look

	changed []spend.LogFile
}

func (f *accountLogs) look(scan *scanResult, now time.Time, thorough bool) {
	present := map[uint64]bool{}
	listing := f.logs.Look(now, thorough, func(id, stamp uint64) bool {
		offeredBefore := present[id]
		present[id] = true
		return !offeredBefore && f.cursors.stamps[id] != stamp
	})
	if listing.Complete {
		f.problems = nil
		f.failed = map[uint64]bool{}
		f.roots = listing.Roots
	}
	f.changed = slices.DeleteFunc(listing.Files, func(file spend.LogFile) bool { return f.failed[file.ID] })
	for _, problem := range listing.Problems {
		f.addProblem(problem)
	}
	if listing.Complete && len(listing.Problems) == 0 {
		f.cursors.keepOnly(present)
	}
	scan.mu.Lock()
	defer scan.mu.Unlock()
	scan.looked += len(present)
	for _, file := range f.changed {
		scan.total += file.Size
	}
}

func (f *accountLogs) addProblem(problem string) {
	if len(f.problems) < maxProblems && !slices.Contains(f.problems, problem) {
		f.problems = append(f.problems, problem)
	}
}

// batches splits the changed logs, oldest first, so that each batch reaches few days.
// A session's subagents stay with it, since mending goes by what the whole session had.
func (f *accountLogs) batches() (batches [][]spend.LogFile) {
	files := f.changed
	changed := map[uint64]int64{}
	f.changed = nil
	for _, file := range files {
		changed[file.ID] = file.Changed
	}
	for i, file := range files {
		files[i].Changed = cmp.Or(changed[file.Parent], file.Changed)
	}
	slices.SortFunc(files, func(a, b spend.LogFile) int {
		return cmp.Or(cmp.Compare(a.Changed, b.Changed), cmp.Compare(sessionOf(a), sessionOf(b)))
	})
	first := 0
	size := int64(0)
	for i, file := range files {
		size += weightOf(file)
		if i == len(files)-1 || (size >= batchSize && sessionOf(files[i+1]) != sessionOf(file)) {
			batches = append(batches, files[first:i+1])
			first = i + 1
			size = 0
		}
	}
	return batches
}

// sessionOf is the id of a log or, for a subagent's, of its session's log.
func sessionOf(file spend.LogFile) uint64 { return cmp.Or(file.Parent, file.ID) }

// weightOf stands for the memory that a log's findings take, in bytes of a log.
func weightOf(file spend.LogFile) int64 { return file.Size + 256<<10 }

func (f *accountLogs) read(
	ctx context.Context,
	files []spend.LogFile,
	scan *scanResult,
	limits spend.Limits,
	payers spend.Payers,
	progress Progress,
) error {
	if err := f.cursors.fetch(files); err != nil {
		return err
	}
	defer func() { f.cursors.atHand = nil }()
	readFile := func(file spend.LogFile) error {
		scan.mu.Lock()
		start := spend.Start{Payers: payers, Cursor: f.cursors.atHand[file.ID], Parent: f.cursors.atHand[file.Parent]}
		scan.mu.Unlock()
		found, err := file.Read(ctx, start)

		scan.mu.Lock()
		defer scan.mu.Unlock()
		scan.done += file.Size
		if progress != nil {
			progress(scan.done, scan.total)
		}
		scan.held += weightOf(file)
		f.take(found, scan, limits)
		if err == nil {
			found.Cursor.Stamp = file.Stamp
			found.Cursor.Rules = spend.Rules
			f.cursors.advance(file.ID, found.Cursor)
		} else if !errors.Is(err, fs.ErrNotExist) {
			f.failed[file.ID] = true
			f.addProblem(err.Error())
		}
		return nil
	}
	// Parents come before their subagents, and large files first, so that the workers finish together.
	slices.SortFunc(files, func(a, b spend.LogFile) int {
		return cmp.Or(cmp.Compare(min(a.Parent, 1), min(b.Parent, 1)), cmp.Compare(b.Size, a.Size))
	})
	parents := sort.Search(len(files), func(i int) bool { return files[i].Parent != 0 })
	err := inParallel(ctx, files[:parents], readFile)
	if err == nil {
		err = inParallel(ctx, files[parents:], readFile)
	}
	clear(files) // for the memory of their paths
	return err
}

func (f *accountLogs) take(found spend.Findings, scan *scanResult, limits spend.Limits) {
	for day, packed := range found.Events {
		for i := range packed.Labels {
			label := &packed.Labels[i]
			label.Source = f.account.Provider
			label.Folder = f.id
			label.Rules = spend.Rules
		}
		scan.events[day] = append(scan.events[day], packed.Packed)
	}
	for key, limit := range found.Limits {
		limits.Keep(key.Payer, limit)
	}
}

func (f *accountLogs) readings(limits spend.Limits) (readings []usage.PassiveReading) {
	for key, limit := range limits {
		// The engine gives a reading without an account to the folder's, if that was signed in by then.
		if f.account.ID == f.id || (key.Guessed && key.Account == f.account.ID) {
			key.Account = ""
		}
		readings = append(
			readings,
			usage.PassiveReading{
				Provider:  f.account.Provider,
				Folder:    f.Path,
				AccountID: key.Account,
				Past:      limit.Past,
				Reading: usage.Reading{
					Source: usage.SourceLog,
					At:     limit.ReadAt,
					Limits: []usage.Limit{limit.Limit},
					Before: []usage.Limit{limit.Before},
				},
			},
		)
	}
	return readings
}
