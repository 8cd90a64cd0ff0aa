package ledger

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"
	"time"

	"brimline/app/config"
	"brimline/app/provider"
	"brimline/app/spend"
	"brimline/app/usage"
)

const maxProblems = 10

// Progress is told how many of the bytes to be read have been.
type Progress func(done, total int64)

// collector reads what is new in the logs of every account folder.
type collector struct {
	sources  map[string]spend.Source // by provider
	store    Reader                  // nil to ignore the stored cursors
	progress Progress
	folders  map[string]*folder // by spend.FolderID
}

type folder struct {
	usage.Folder
	id       string
	account  usage.Identity
	logs     spend.Logs
	cursors  *cursors
	problems []string

	changed []spend.LogFile
}

// harvest is what one pass over the logs found.
type harvest struct {
	mu          sync.Mutex
	events      map[spend.Day][]spend.Packed
	sightings   []usage.Sighting
	looked      int // files
	done, total int64
}

func newCollector(providers []provider.Provider, store Reader, progress Progress) *collector {
	c := &collector{sources: map[string]spend.Source{}, store: store, progress: progress, folders: map[string]*folder{}}
	for _, p := range providers {
		if source, logs := p.(spend.Source); logs {
			c.sources[p.Info().ID] = source
		}
	}
	return c
}

func (c *collector) collect(ctx context.Context, accounts []usage.Account, settings config.Settings, now time.Time, thorough bool) (*harvest, error) {
	folders, err := c.follow(accounts, settings)
	if err != nil {
		return nil, err
	}
	h := &harvest{events: map[spend.Day][]spend.Packed{}}
	for _, f := range folders {
		if err := f.look(h, now, thorough); err != nil {
			return nil, err
		}
	}
	// Folder by folder, so that a session copied to a second account stays with the first.
	for _, f := range folders {
		if err := f.read(ctx, h, c.progress); err != nil {
			return nil, err
		}
	}
	return h, nil
}

// follow lists the folders of the providers that are on, and lets go of all others.
func (c *collector) follow(accounts []usage.Account, settings config.Settings) ([]*folder, error) {
	var folders []*folder
	followed := map[string]*folder{}
	for _, account := range accounts {
		source := c.sources[account.Provider]
		if source == nil || !settings.Providers[account.Provider] {
			continue
		}
		for _, place := range account.Folders {
			id := spend.FolderID(account.Provider, place)
			if followed[id] != nil {
				continue
			}
			f := c.folders[id]
			if f == nil {
				cursors, err := loadCursors(c.store, id)
				if err != nil {
					return nil, err
				}
				f = &folder{Folder: place, id: id, logs: source.Logs(place), cursors: cursors}
			}
			f.account, followed[id], folders = account.Identity, f, append(folders, f)
		}
	}
	c.folders = followed
	return folders, nil
}

func (f *folder) look(h *harvest, now time.Time, thorough bool) error {
	present := map[uint64]bool{}
	listing := f.logs.Look(now, thorough, func(id, stamp uint64) bool {
		offeredBefore := present[id]
		present[id] = true
		return !offeredBefore && f.cursors.files[id].stamp != stamp
	})
	f.changed, h.looked = listing.Files, h.looked+len(present)
	for _, file := range f.changed {
		h.total += file.Size
	}
	if listing.Complete {
		f.problems = nil
	}
	for _, problem := range listing.Problems {
		f.complain(problem)
	}
	if listing.Complete && len(listing.Problems) == 0 {
		return f.cursors.keepOnly(present)
	}
	return nil
}

func (f *folder) complain(problem string) {
	if len(f.problems) < maxProblems && !slices.Contains(f.problems, problem) {
		f.problems = append(f.problems, problem)
	}
}

func (f *folder) read(ctx context.Context, h *harvest, progress Progress) error {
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
			f.complain(err.Error())
		}
		return nil
	})
	h.sightings = append(h.sightings, f.sightings(limits)...)
	return err
}

func (f *folder) take(found spend.Findings, h *harvest, limits spend.Limits) {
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
func (f *folder) credit(label *spend.Label) {
	label.Source, label.Folder = f.account.Provider, f.id
	if label.Account != "" {
		return
	}
	if label.Account = f.account.ID; f.account.APIKey && label.Route == spend.RoutePlan {
		label.Route = spend.RouteKey
	}
}

func (f *folder) sightings(limits spend.Limits) (sightings []usage.Sighting) {
	for key, limit := range limits {
		// With no sign-in to compare it to, a log's account is taken to be the folder's.
		if f.account.ID == f.id {
			key.Account = ""
		}
		sightings = append(sightings, usage.Sighting{Provider: f.account.Provider, Folder: f.Path, AccountID: key.Account,
			Reading: usage.Reading{Source: usage.SourceLog, At: limit.ReadAt, Limits: []usage.Limit{limit}}})
	}
	return sightings
}

func (c *collector) health() map[string]spend.Health {
	byProvider := map[string]spend.Health{}
	for _, f := range c.folders {
		health := byProvider[f.account.Provider]
		health.SkippedLines += f.cursors.skippedLines()
		health.Problems = append(health.Problems, f.problems...)
		slices.Sort(health.Problems)
		byProvider[f.account.Provider] = health
	}
	return byProvider
}
