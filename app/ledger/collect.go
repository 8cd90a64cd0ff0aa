package ledger

import (
	"context"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"brimline/app/config"
	"brimline/app/provider"
	"brimline/app/spend"
	"brimline/app/usage"
)

// Progress is told how many of the bytes to be read have been.
type Progress func(done, total int64)

// collector reads what is new in the logs of every account folder.
type collector struct {
	providers provider.List
	store     Reader // nil to ignore the stored cursors
	progress  Progress
	folders   map[string]*logFolder // by spend.FolderID
}

// scanResult is what one pass over the logs found.
type scanResult struct {
	folders []*logFolder

	mu          sync.Mutex
	events      map[spend.Day][]spend.Packed
	readings    []usage.PassiveReading
	looked      int // files
	done, total int64
}

func newCollector(providers provider.List, store Reader, progress Progress) *collector {
	return &collector{providers: providers, store: store, progress: progress}
}

// look finds the files that have changed, for read to read.
func (c *collector) look(accounts []usage.Account, settings config.Settings, now time.Time, thorough bool) (*scanResult, error) {
	folders, err := c.follow(accounts, settings)
	if err != nil {
		return nil, err
	}
	h := &scanResult{events: map[spend.Day][]spend.Packed{}, folders: folders}
	for _, f := range folders {
		if err := f.look(h, now, thorough); err != nil {
			return nil, err
		}
	}
	return h, nil
}

// read goes folder by folder, so that a session copied to a second account stays with the first.
func (c *collector) read(ctx context.Context, h *scanResult) error {
	h.saveMemoryIfHuge()
	for _, f := range h.folders {
		if err := f.read(ctx, h, c.progress); err != nil {
			return err
		}
	}
	return nil
}

// saveMemoryIfHuge has garbage collected sooner from now on, where logs are so
// many that what is known of them would otherwise take twice its size.
func (h *scanResult) saveMemoryIfHuge() {
	const hugeBytes, gcPercent = 4 << 30, 50
	if h.total > hugeBytes || h.looked > largeScanFiles {
		debug.SetGCPercent(gcPercent)
	}
}

// follow lists the folders of the providers that are on, and lets go of all others.
func (c *collector) follow(accounts []usage.Account, settings config.Settings) ([]*logFolder, error) {
	var folders []*logFolder
	sources := map[string]spend.Source{}
	for _, p := range c.providers(settings) {
		sources[p.Info().ID], _ = p.(spend.Source)
	}
	followed := map[string]*logFolder{}
	for _, account := range accounts {
		source := sources[account.Provider]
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
				f = &logFolder{Folder: place, id: id, logs: source.Logs(place), cursors: cursors}
			}
			f.account, followed[id], folders = account.Identity, f, append(folders, f)
		}
	}
	c.folders = followed
	return folders, nil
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
