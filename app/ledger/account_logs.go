package ledger

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"brimline/app/spend"
	"brimline/app/usage"
)

const maxProblems = 10

// accountLogs is the logs of one account folder, and how far they have been read.
type accountLogs struct {
	usage.Folder
	id       string
	account  usage.Identity
	logs     spend.Logs
	cursors  *cursors
	problems []string
	failed   map[uint64]bool // unreadable files, which are tried again only in a complete Look

	changed []spend.LogFile
}

func (f *accountLogs) look(scan *scanResult, now time.Time, thorough bool) error {
	present := map[uint64]bool{}
	listing := f.logs.Look(now, thorough, func(id, stamp uint64) bool {
		offeredBefore := present[id]
		present[id] = true
		return !offeredBefore && f.cursors.files[id].stamp != stamp
	})
	if listing.Complete {
		f.problems, f.failed = nil, map[uint64]bool{}
	}
	f.changed = slices.DeleteFunc(listing.Files, func(file spend.LogFile) bool { return f.failed[file.ID] })
	scan.looked += len(present)
	for _, file := range f.changed {
		scan.total += file.Size
	}
	for _, problem := range listing.Problems {
		f.addProblem(problem)
	}
	if listing.Complete && len(listing.Problems) == 0 {
		return f.cursors.keepOnly(present)
	}
	return nil
}

func (f *accountLogs) addProblem(problem string) {
	if len(f.problems) < maxProblems && !slices.Contains(f.problems, problem) {
		f.problems = append(f.problems, problem)
	}
}

func (f *accountLogs) read(ctx context.Context, scan *scanResult, progress Progress) error {
	files, limits := f.changed, spend.Limits{}
	f.changed = nil
	// Largest first, so that the workers finish together.
	slices.SortFunc(files, func(a, b spend.LogFile) int { return cmp.Compare(b.Size, a.Size) })
	err := inParallel(ctx, files, func(_ int, file spend.LogFile) error {
		scan.mu.Lock()
		group, err := f.cursors.groupOf(file.ID)
		cursor := group[file.ID]
		scan.mu.Unlock()
		if err != nil {
			return err
		}
		found, err := file.Read(ctx, cursor)

		scan.mu.Lock()
		defer scan.mu.Unlock()
		if scan.done += file.Size; progress != nil {
			progress(scan.done, scan.total)
		}
		f.take(found, scan, limits)
		if err == nil {
			found.Cursor.Stamp = file.Stamp
			f.cursors.advance(file.ID, found.Cursor)
		} else if !errors.Is(err, fs.ErrNotExist) {
			f.failed[file.ID] = true
			f.addProblem(err.Error())
		}
		return nil
	})
	scan.readings = append(scan.readings, f.readings(limits)...)
	return err
}

func (f *accountLogs) take(found spend.Findings, scan *scanResult, limits spend.Limits) {
	for day, packed := range found.Events {
		for i := range packed.Labels {
			f.credit(&packed.Labels[i])
		}
		scan.events[day] = append(scan.events[day], packed.Packed)
	}
	for key, limit := range found.Limits {
		limits.Keep(key.Account, limit)
	}
}

// credit gives use that names nobody to whoever is signed in to the folder now.
func (f *accountLogs) credit(label *spend.Label) {
	label.Source, label.Folder = f.account.Provider, f.id
	if label.Account != "" {
		return
	}
	if label.Account = f.account.ID; f.account.APIKey && label.Route == spend.RoutePlan {
		label.Route = spend.RouteKey
	}
}

func (f *accountLogs) readings(limits spend.Limits) (readings []usage.PassiveReading) {
	for key, limit := range limits {
		// With no sign-in to compare it to, a log's account is taken to be the folder's.
		if f.account.ID == f.id {
			key.Account = ""
		}
		readings = append(readings, usage.PassiveReading{Provider: f.account.Provider, Folder: f.Path, AccountID: key.Account,
			Reading: usage.Reading{Source: usage.SourceLog, At: limit.ReadAt, Limits: []usage.Limit{limit}}})
	}
	return readings
}
