package service

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/cache"
	"brimline/cache/ledgerstore"
	"brimline/cache/settingsstore"
)

const (
	// roleMenu keeps the menu bar to one item.
	roleMenu cache.Role = "menu"
	// menuLockInterval is how often the app checks that its lock's file still exists.
	menuLockInterval = 10 * time.Second
)

// ErrAppRunning means that another process already shows the menu.
var ErrAppRunning = errors.New("the app is already running")

// AppRunning reports whether some process shows the menu.
func (s *Service) AppRunning() bool { return s.Dir.Taken(roleMenu) }

// MenuLock is held by the one process that shows the menu.
type MenuLock struct {
	dir  cache.Dir
	lock *cache.Lock
}

// LockMenu fails with ErrAppRunning if another process shows the menu.
func (s *Service) LockMenu() (MenuLock, error) {
	lock, err := s.Dir.Take(roleMenu)
	if errors.Is(err, cache.ErrTaken) {
		err = ErrAppRunning
	}
	return MenuLock{s.Dir, lock}, err
}

// Hold keeps the lock until ctx ends. If Brimline's folder is deleted, it takes the lock again and calls renewed.
// It returns early if another app got there first.
func (m MenuLock) Hold(ctx context.Context, renewed func()) {
	defer func() { m.lock.Release() }()
	for host.Sleep(ctx, menuLockInterval) {
		if m.lock.Valid() {
			continue
		}
		lock, err := m.dir.Take(roleMenu)
		if errors.Is(err, cache.ErrTaken) {
			return
		}
		if err == nil {
			m.lock.Release()
			m.lock = lock
			renewed()
		}
	}
}

// PageChoices is what the dashboard remembers between starts. The browser cannot store it, because the page gets a
// new port, and so a new origin, at each start.
type PageChoices struct {
	HideAddresses bool `json:"hide_addresses"`
	// Welcomed is set once the app has opened the page by itself.
	Welcomed bool `json:"welcomed,omitempty"`
	// Wanted is set by a second start, until the running app has opened the page.
	Wanted bool `json:"wanted,omitempty"`
}

func (s *Service) pageFile() cache.Document[PageChoices] {
	return cache.Document[PageChoices]{Dir: s.Dir, Name: "page.json", Version: 1}
}

// PageChoices reads page.json.
func (s *Service) PageChoices() (PageChoices, error) { return s.pageFile().Load() }

// ChangePageChoices edits page.json.
func (s *Service) ChangePageChoices(change func(*PageChoices)) error {
	return s.pageFile().Update(change)
}

// HasSetUpToAsk reports whether there are no settings yet, or a tool was found that is neither on nor off.
func (s *Service) HasSetUpToAsk() (bool, error) {
	settings, err := s.Settings.Load()
	if err != nil {
		return false, err
	}
	found := func(p provider.Provider) bool { return settings.Undecided(p.Info().ID) && provider.Found(p, settings) }
	return settings.Unwritten || slices.ContainsFunc(s.Providers(settings), found), nil
}

// TurnProviders turns providers on or off, by id, in one write.
func (s *Service) TurnProviders(choices map[string]bool) error {
	var changes []config.Change
	for _, id := range slices.Sorted(maps.Keys(choices)) {
		changes = append(changes, config.TurnProvider(id, choices[id]))
	}
	return s.Settings.Change(changes...)
}

// FolderPath is where Brimline's folder is.
func (s *Service) FolderPath() string { return s.Dir.Path() }

// SettingsPath is where config.json is.
func (s *Service) SettingsPath() string { return s.Dir.Path(settingsstore.File) }

// WriterFault is why the process that takes readings cannot store some of them, or nil.
func (s *Service) WriterFault() error { return s.Dir.WriterFault() }

// WatchWithSpend is Watch that also signals when the logs have brought new spend.
func (s *Service) WatchWithSpend(ctx context.Context) <-chan struct{} {
	return s.Watch(ctx, ledgerstore.SummaryDir)
}
