// Package settingsstore stores config.json.
package settingsstore

import (
	"fmt"

	"brimline/app/config"
	"brimline/app/usage"
	"brimline/cache"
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
	settings, err := config.Parse(data, s.catalog)
	if err != nil {
		return config.Settings{}, fmt.Errorf("%s: %w", s.dir.Path(File), err)
	}
	settings.Unwritten = data == nil
	for i, warning := range settings.Warnings {
		settings.Warnings[i] = s.dir.Path(File) + ": " + warning
	}
	return settings, nil
}

// Change edits config.json as it is on disk now, so it undoes nobody
// else's edit. A broken file, or an invalid change, is left unwritten.
func (s Store) Change(changes ...config.Change) error {
	return s.dir.Exclusively(File, func() error {
		data, err := s.dir.ReadOptional(File, config.MaxSize)
		if err != nil {
			return err
		}
		if data, err = config.Edit(data, s.catalog, changes...); err != nil {
			return fmt.Errorf("%s: %w", s.dir.Path(File), err)
		}
		return s.dir.WriteUserFile(File, data)
	})
}
