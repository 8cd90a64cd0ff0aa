// Package service is what a person or an agent can do. The commands, the menu,
// the page and the MCP server call it, and only parse input and draw output.
package service

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync/atomic"

	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/setup/connect"
	"brimline/app/spend/ledger"
	"brimline/app/spend/sources"
	"brimline/app/usage"
	"brimline/cache"
	"brimline/cache/guardstore"
	"brimline/cache/ledgerstore"
	"brimline/cache/limitstore"
	"brimline/cache/settingsstore"
	"brimline/cache/sharestore"
	"brimline/cache/sourcestore"
)

// Service is Brimline on one machine.
type Service struct {
	Host      host.Host
	Providers provider.List
	// ProvidersFor builds the providers of another machine, such as the demo's.
	ProvidersFor func(host.Host) provider.List
	// Catalog has the built-in providers. A view's catalog also has those that settings define.
	Catalog usage.Catalog

	Dir      cache.Dir
	Settings settingsstore.Store
	Limits   limitstore.Store
	Guard    guardstore.Store
	Ledger   ledgerstore.Store
	Shares   sharestore.Store
	Sources  sourcestore.Store

	// Notify shows a notification. Warn reports a fault that does not stop the work.
	Notify func(ctx context.Context, title, body string)
	Warn   func(error)
	// ScanProgress is optional.
	ScanProgress ledger.Progress
	// ForPrograms is set where the answers are JSON, which the "show" setting must not change.
	ForPrograms bool

	lastSettings config.LastGood
	lastSnapshot atomic.Pointer[usage.Snapshot]
}

// New wires the service to a machine. It reads and writes nothing.
func New(h host.Host, providersFor func(host.Host) provider.List) *Service {
	providers := sources.WithPlugIns(providersFor(h))
	dir := cache.Open(h)
	catalog := providers.BuiltIn()
	return &Service{
		Host:         h,
		Providers:    providers,
		Catalog:      catalog,
		ProvidersFor: providersFor,
		Dir:          dir,
		Settings:     settingsstore.New(dir, catalog),
		Limits:       limitstore.New(dir),
		Guard:        guardstore.New(dir),
		Ledger:       ledgerstore.New(dir, catalog),
		Shares:       sharestore.New(dir),
		Sources:      sourcestore.New(dir),
		Notify:       func(context.Context, string, string) {},
		Warn:         func(error) {},
	}
}

// Agents checks and changes the agents' files. It caches connections.json, so take a new one for each use.
func (s *Service) Agents() connect.Machine { return connect.NewMachine(s.Host, s.Dir, s.Settings) }

// Watch signals when anything that a view or the guard's state shows may have changed.
func (s *Service) Watch(ctx context.Context, more ...string) <-chan struct{} {
	return s.Dir.Watch(ctx, append(more, guardstore.Dir, guardstore.HeldDir)...)
}

// RememberSelectedFolders puts into the settings each account folder that only
// this shell's variables reveal. The app starts without them, and would miss it.
func (s *Service) RememberSelectedFolders(ctx context.Context) error {
	settings, err := s.Settings.Load()
	if err != nil {
		return err
	}
	settings.ReadTokens = false // only folders are wanted
	atLogin := s.Host
	atLogin.Environ = nil
	for _, p := range s.ProvidersFor(atLogin)(settings) {
		info := p.Info()
		selected := s.Host.Expand(s.Host.Getenv(info.FolderVariable))
		if !settings.Providers[info.ID] || !filepath.IsAbs(selected) || !host.Exists(selected) {
			continue
		}
		path := s.Host.Abbreviate(filepath.Clean(selected))
		inFolder := func(found provider.SignIn) bool { return usage.HasFolder([]usage.Folder{found.Folder}, path) }
		if slices.ContainsFunc(p.SignIns(ctx, settings), inFolder) {
			continue
		}
		folders := slices.Concat(settings.Folders[info.ID], []string{s.Host.Abbreviate(selected)})
		if err := s.Settings.Change(config.Change{Key: []string{"folders", info.ID}, Value: folders}); err != nil {
			return err
		}
		s.Warn(fmt.Errorf("added %s to folders.%s in the settings, so that the app reads it too", path, info.ID))
	}
	return nil
}
