package ledger

import (
	"context"
	"maps"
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
	store     Reader
	rereading bool // the stored cursors are ignored
	progress  Progress
	folders   map[string]*accountLogs // by spend.FolderID

	signIns        map[string]spend.SignIns // likewise
	signInsChanged bool
}

// scanResult is what one pass over the logs found.
type scanResult struct {
	folders []*accountLogs

	mu          sync.Mutex
	events      map[spend.Day][]spend.Packed
	readings    []usage.PassiveReading
	looked      int // how many files were checked
	done, total int64
}

// look finds the files that have changed, for read to read.
func (c *collector) look(ctx context.Context, accounts []usage.Account, settings config.Settings, now time.Time, thorough bool) (*scanResult, error) {
	folders, err := c.follow(accounts, settings)
	if err != nil {
		return nil, err
	}
	scan := &scanResult{events: map[spend.Day][]spend.Packed{}, folders: folders}
	for _, f := range folders {
		if err := f.look(scan, now, thorough); err != nil {
			return nil, err
		}
	}
	if c.signIns == nil {
		stored, err := c.store.SignIns()
		if err != nil {
			return nil, err
		}
		c.signIns = map[string]spend.SignIns{}
		maps.Copy(c.signIns, stored)
	}
	c.noteSignIns(ctx, folders, settings, now)
	return scan, nil
}

// read goes folder by folder, so that a session copied to a second account stays with the first.
func (c *collector) read(ctx context.Context, scan *scanResult) error {
	// With huge logs, garbage is collected sooner from now on, or the heap would be twice what is in use.
	if scan.total > 4<<30 || scan.looked > largeScanFiles {
		debug.SetGCPercent(50)
	}
	for _, f := range scan.folders {
		if err := f.read(ctx, scan, c.payers(f), c.progress); err != nil {
			return err
		}
	}
	joinAcrossMidnight(c.store, scan.events)
	return nil
}

// follow lists the account folders of the providers that are on, and forgets all others.
func (c *collector) follow(accounts []usage.Account, settings config.Settings) ([]*accountLogs, error) {
	var folders []*accountLogs
	providers := map[string]provider.Provider{}
	for _, p := range c.providers(settings) {
		providers[p.Info().ID] = p
	}
	followed := map[string]*accountLogs{}
	for _, account := range accounts {
		source, hasLogs := providers[account.Provider].(spend.Source)
		if !hasLogs || !settings.Providers[account.Provider] {
			continue
		}
		for _, folder := range account.Folders {
			id := spend.FolderID(account.Provider, folder)
			if followed[id] != nil || (folder.Via != nil && folder.Via.Provider != account.Provider) {
				continue
			}
			f := c.folders[id]
			if f == nil {
				store := c.store
				if c.rereading {
					store = nil
				}
				cursors, err := loadCursors(store, id)
				if err != nil {
					return nil, err
				}
				f = &accountLogs{Folder: folder, id: id, logs: source.Logs(folder), cursors: cursors}
			}
			f.account, f.provider = account, providers[account.Provider]
			followed[id], folders = f, append(folders, f)
		}
	}
	c.folders = followed
	return folders, nil
}

func (c *collector) health(now time.Time) map[string]spend.Health {
	byProvider := map[string]spend.Health{}
	for _, f := range c.folders {
		health := byProvider[f.account.Provider]
		f.cursors.addHealth(&health, now)
		health.Problems = append(health.Problems, f.problems...)
		slices.Sort(health.Problems)
		byProvider[f.account.Provider] = health
	}
	return byProvider
}
