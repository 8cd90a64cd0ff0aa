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

// logFolder is the logs of one account folder, and how far they have been read.
type logFolder struct {
	usage.Folder
	id       string
	account  usage.Identity
	logs     spend.Logs
	cursors  *cursors
	problems []string
	failed   map[uint64]bool // files that wait for the next complete look

	changed []spend.LogFile
}

func (f *logFolder) look(h *scanResult, now time.Time, thorough bool) error {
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
	h.looked += len(present)
	for _, file := range f.changed {
		h.total += file.Size
	}
	for _, problem := range listing.Problems {
		f.complain(problem)
	}
	if listing.Complete && len(listing.Problems) == 0 {
		return f.cursors.keepOnly(present)
	}
	return nil
}

func (f *logFolder) complain(problem string) {
	if len(f.problems) < maxProblems && !slices.Contains(f.problems, problem) {
		f.problems = append(f.problems, problem)
	}
}

func (f *logFolder) read(ctx context.Context, h *scanResult, progress Progress) error {
	files, limits := f.changed, spend.Limits{}
	f.changed = nil
	// Largest first, so that the workers finish together.
	slices.SortFunc(files, func(a, b spend.LogFile) int { return cmp.Compare(b.Size, a.Size) })
	err := inParallel(ctx, files, func(_ int, file spend.LogFile) error {
		h.mu.Lock()
		group, err := f.cursors.groupOf(file.ID)
		cursor := group[file.ID]
		h.mu.Unlock()
		if err != nil {
			return err
		}
		found, err := file.Read(ctx, cursor)

		h.mu.Lock()
		defer h.mu.Unlock()
		if h.done += file.Size; progress != nil {
			progress(h.done, h.total)
		}
		f.take(found, h, limits)
		if err == nil {
			found.Cursor.Stamp = file.Stamp
			f.cursors.advance(file.ID, found.Cursor)
		} else if !errors.Is(err, fs.ErrNotExist) {
			f.failed[file.ID] = true
			f.complain(err.Error())
		}
		return nil
	})
	h.readings = append(h.readings, f.readings(limits)...)
	return err
}

func (f *logFolder) take(found spend.Findings, h *scanResult, limits spend.Limits) {
	for day, packed := range found.Events {
		for i := range packed.Labels {
			f.credit(&packed.Labels[i])
		}
		h.events[day] = append(h.events[day], packed)
	}
	for key, limit := range found.Limits {
		limits.Keep(key.Account, limit)
	}
}

// credit gives use that names nobody to whoever is signed in to the folder now.
func (f *logFolder) credit(label *spend.Label) {
	label.Source, label.Folder = f.account.Provider, f.id
	if label.Account != "" {
		return
	}
	if label.Account = f.account.ID; f.account.APIKey && label.Route == spend.RoutePlan {
		label.Route = spend.RouteKey
	}
}

func (f *logFolder) readings(limits spend.Limits) (readings []usage.PassiveReading) {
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
