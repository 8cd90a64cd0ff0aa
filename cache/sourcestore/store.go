// Package sourcestore stores the accounts that each source last printed, in a folder of its own. Its requests are
// in the ledger.
package sourcestore

import (
	"maps"
	"path/filepath"
	"slices"

	"brimline/app/config"
	"brimline/app/spend/sources"
	"brimline/cache"
	"brimline/cache/ledgerstore"
)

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
