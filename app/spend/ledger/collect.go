package ledger

import (
	"cmp"
	"context"
	"maps"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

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
	named     []spend.NamedLog        // for the next look
	folders   map[string]*accountLogs // by spend.FolderID

	signIns        map[string]spend.SignIns // likewise
	signInsChanged bool
}

// scanResult is what one pass over the logs found.
type scanResult struct {
	folders  []*accountLogs
	accounts []usage.Account

	mu          sync.Mutex
	events      map[spend.Day][]spend.Packed
	readings    []usage.PassiveReading
	looked      int // how many files were checked
	done, total int64
	held        int64 // the weight of the logs whose events are not stored yet
}

// limitMemory has garbage collected sooner during a large scan, whose heap would else be twice what is in use.
func limitMemory() (undo func()) {
	const goal = 60 << 20
	before := debug.SetMemoryLimit(goal)
	return func() { debug.SetMemoryLimit(before) }
}

// look finds the files that have changed, for read to read.
func (c *collector) look(
	ctx context.Context,
	accounts []usage.Account,
	settings config.Settings,
	now time.Time,
	thorough bool,
) (*scanResult, error) {
	folders, err := c.follow(accounts, settings)
	if err != nil {
		return nil, err
	}
	scan := &scanResult{events: map[spend.Day][]spend.Packed{}, folders: folders, accounts: accounts}
	var looking sync.WaitGroup
	for _, f := range folders {
		if logs, ok := f.logs.(spend.Noticer); ok {
			for _, log := range c.named {
				logs.Notice(log)
			}
		}
		if thorough {
			looking.Go(func() { f.look(scan, now, true) })
		} else { // a second thread would cost an idle app more than it saves
			f.look(scan, now, false)
		}
	}
	looking.Wait()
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

// readBatch is what some logs held, and how far they have been read.
type readBatch struct {
	events  map[spend.Day][]spend.Packed
	cursors []movedCursors
}

// read goes folder by folder, so that a session copied to a second account stays with the first. It hands each batch to
// store, which runs while the next is read.
func (c *collector) read(ctx context.Context, scan *scanResult, store func(readBatch) error) (err error) {
	var storing errgroup.Group
	defer func() { err = cmp.Or(storing.Wait(), err) }()
	handOver := func() error {
		if err := settleNew(scan.events, scan.accounts); err != nil {
			return err
		}
		batch := readBatch{events: scan.events}
		for _, f := range scan.folders {
			if moved, some := f.cursors.takeUnsaved(); some {
				batch.cursors = append(batch.cursors, moved)
			}
		}
		if len(batch.events)+len(batch.cursors) == 0 {
			return nil
		}
		scan.events = map[spend.Day][]spend.Packed{}
		scan.held = 0
		if err := storing.Wait(); err != nil {
			return err
		}
		storing.Go(func() error { return store(batch) })
		return nil
	}
	for _, f := range scan.folders {
		limits := spend.Limits{}
		for _, batch := range f.batches() {
			if scan.held >= batchSize {
				if err := handOver(); err != nil {
					return err
				}
			}
			if err := f.read(ctx, batch, scan, limits, c.payers(f), c.progress); err != nil {
				return err
			}
		}
		scan.readings = append(scan.readings, f.readings(limits)...)
	}
	return handOver()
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
			f.account = account
			f.provider = providers[account.Provider]
			followed[id] = f
			folders = append(folders, f)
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
