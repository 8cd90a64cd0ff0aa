// Package settingsstore stores config.json.
package settingsstore

import (
	"fmt"
	"slices"

	"brimline/app/config"
	"brimline/app/spend/sources"
	"brimline/app/usage"
	"brimline/cache"
	"brimline/cache/sourcestore"
)

// Store reads and writes the settings.
type Store struct {
	dir     cache.Dir
	catalog usage.Catalog
}

// New returns the store in Brimline's folder.
func New(dir cache.Dir, builtIn usage.Catalog) Store { return Store{dir: dir, catalog: builtIn} }

// File is the name of the file that users edit.
const File = "config.json"

// Load reads config.json, or gives the defaults when there is none.
func (s Store) Load() (config.Settings, error) {
	data, err := s.dir.ReadOptional(File, config.MaxSize)
	if err != nil {
		return config.Settings{}, err
	}
	settings, _, err := s.parse(data)
	if err != nil {
		return config.Settings{}, fmt.Errorf("%s: %w", s.dir.Path(File), err)
	}
	settings.Unwritten = data == nil
	for i, warning := range settings.Warnings {
		settings.Warnings[i] = s.dir.Path(File) + ": " + warning
	}
	return settings, nil
}

// parse also knows the providers that the file's plug-ins have printed.
func (s Store) parse(data []byte) (config.Settings, usage.Catalog, error) {
	settings, err := config.Parse(data, s.catalog)
	catalog := slices.Clip(s.catalog)
	for _, state := range sourcestore.New(s.dir).States(settings) {
		for _, account := range state.Accounts {
			if _, unknown := catalog.Find(account.Provider); unknown != nil {
				catalog = append(catalog, sources.PlugInInfo(account.Provider))
			}
		}
	}
	if len(catalog) > len(s.catalog) {
		settings, err = config.Parse(data, catalog)
		settings.PlugIns = catalog[len(s.catalog):].IDs()
	}
	return settings, catalog, err
}

// Change edits config.json as it is on disk now, so it undoes nobody
// else's edit. A broken file, or an invalid change, is left unwritten.
func (s Store) Change(changes ...config.Change) error {
	return s.dir.Exclusively(File, func() error {
		data, err := s.dir.ReadOptional(File, config.MaxSize)
		if err != nil {
			return err
		}
		_, catalog, _ := s.parse(data) // Edit reports any fault
		if data, err = config.Edit(data, catalog, changes...); err != nil {
			return fmt.Errorf("%s: %w", s.dir.Path(File), err)
		}
		return s.dir.WriteUserFile(File, data)
	})
}
