package service

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"brimline/app/config"
	"brimline/app/spend"
	"brimline/app/spend/ledger"
	"brimline/app/spend/sources"
	"brimline/app/text"
	"brimline/app/usage"
	"brimline/cache"
	"brimline/cache/sourcestore"
)

func (s *Service) sourceRunner(requests sources.Ledger) sources.Runner {
	return sources.Runner{Host: s.Host, BuiltIn: s.Catalog, Store: s.Sources, Ledger: requests}
}

// imports tells the ledger which sources count, whenever the engine has read the settings.
type imports struct {
	sourcestore.Store
	scanner *ledger.Scanner
}

func (i imports) Keep(settings config.Settings) error {
	i.scanner.Follow(settings)
	return nil
}

// AddSource runs the command, and saves it only if its output can be used.
func (s *Service) AddSource(ctx context.Context, name string, command []string) (err error) {
	name = strings.ToLower(name)
	if !config.IsName(name) {
		return usage.InputError("a source's name has " + config.NameRule)
	}
	if strings.Contains(command[0], "/") {
		if command[0], err = filepath.Abs(s.Host.Expand(command[0])); err != nil {
			return err
		}
	}
	if err := s.sourceRunner(nil).Try(ctx, name, command); err != nil {
		return fmt.Errorf("%s was not added: %w", name, err)
	}
	return s.changeSource(ctx, name, command)
}

// RemoveSource takes a source out of the settings, and its numbers out of every answer.
func (s *Service) RemoveSource(ctx context.Context, name string) error {
	settings, err := s.Settings.Load()
	name = strings.ToLower(name)
	if err != nil {
		return err
	}
	if _, known := settings.Sources[name]; !known {
		message := fmt.Sprintf("no source is called %q; `brimline sources list` shows them", text.Name(name))
		return usage.InputError(message)
	}
	return s.changeSource(ctx, name, nil)
}

func (s *Service) changeSource(ctx context.Context, name string, command []string) error {
	if err := s.Settings.Change(config.SetSource(name, command)); err != nil {
		return err
	}
	return s.refresh(ctx, command != nil)
}

// Export gives this machine's readings, and its requests since the cursor.
func (s *Service) Export(ctx context.Context, cursor string) (sources.Document, error) {
	settings, err := s.Settings.Load()
	if err != nil {
		return sources.Document{}, err
	}
	if err := s.readForExport(ctx, settings); err != nil {
		return sources.Document{}, err
	}
	snapshot, err := s.Limits.Snapshot()
	if err != nil {
		return sources.Document{}, err
	}
	credit := spend.Credit{Catalog: s.Providers.Catalog(settings), Settings: settings, Accounts: snapshot.Accounts}
	return sources.Export(sources.NewOutgoing(credit), ledger.Joined{Reader: s.Ledger}, cursor, s.Host.Now())
}

// readForExport takes a reading if no other process does, but asks providers no more often than a daemon
// would. It runs no source and waits for no writer, or two machines would wait for each other.
func (s *Service) readForExport(ctx context.Context, settings config.Settings) error {
	lock, err := s.Dir.Take(cache.RoleWriter)
	if errors.Is(err, cache.ErrTaken) {
		return nil
	}
	if err != nil {
		return err
	}
	e := s.Engine()
	e.Sync = nil
	// Take off half a minute, so that a caller with the same interval never comes just too early.
	e.MinInterval = time.Duration((settings.RefreshMinutes - 0.5) * float64(time.Minute))
	return s.refreshWhileHolding(ctx, lock, e)
}

func (s *Service) guarded() bool {
	arming, _ := s.Guard.Arming() // the guard reports a fault
	return arming.NeedsReadings(s.Host.Now())
}
