// Package sourcestore stores what each source last printed, in a folder of its own.
package sourcestore

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"brimline/app/config"
	"brimline/app/spend/sources"
	"brimline/cache"
	"brimline/cache/ledgerstore"
)

// removedSuffix marks the folder of a source that the settings no longer have. It does not count, and is kept in case
// the source returns.
const removedSuffix = ".removed"

// Store implements sources.Store.
type Store struct{ dir cache.Dir }

// New returns the store in Brimline's folder.
func New(dir cache.Dir) Store { return Store{dir: dir} }

func (s Store) document(name string) cache.Document[sources.State] {
	return cache.Document[sources.State]{
		Dir:     s.dir,
		Name:    filepath.Join(ledgerstore.SourcesDir, name, "state.json"),
		Version: 1,
	}
}

// State reads one source's state. A file that cannot be read is that source's problem alone.
func (s Store) State(name string) sources.State {
	state, err := s.document(name).LoadOrReset()
	state.Name = name
	if err != nil {
		state.Problem = err.Error()
	}
	return state
}

// States reads those of the sources in the settings, by name.
func (s Store) States(settings config.Settings) (states []sources.State) {
	for _, name := range slices.Sorted(maps.Keys(settings.Sources)) {
		states = append(states, s.State(name))
	}
	return states
}

// SaveState replaces one source's state. Only the holder of the writer's lock calls it.
func (s Store) SaveState(state sources.State) error { return s.document(state.Name).Save(state) }

// Days are the requests of one source.
func (s Store) Days(name string) sources.Days { return ledgerstore.New(s.dir, nil).Source(name) }

// Keep makes the folders of the sources in the settings count, and no others.
func (s Store) Keep(settings config.Settings) (err error) {
	entries, _ := os.ReadDir(s.dir.Path(ledgerstore.SourcesDir))
	for _, entry := range entries {
		name, removed := strings.CutSuffix(entry.Name(), removedSuffix)
		if _, wanted := settings.Sources[name]; wanted != removed || !config.IsName(name) {
			continue
		}
		if !removed {
			name += removedSuffix
		}
		// A run that ends after its source was removed leaves a second folder, with little in it.
		from := s.dir.Path(ledgerstore.SourcesDir, entry.Name())
		failed := os.Rename(from, s.dir.Path(ledgerstore.SourcesDir, name))
		if errors.Is(failed, os.ErrExist) &&
			!removed {
			err = errors.Join(err, os.RemoveAll(from))
		} else {
			err = errors.Join(err, failed)
		}
	}
	return err
}
