// Package sharestore stores what logged use costs of each limit, and where each window went.
package sharestore

import (
	"brimline/app/forecast"
	"brimline/cache"
)

// Store reads and writes those files. All are derived, so a damaged one counts as none.
type Store struct{ dir cache.Dir }

// New returns the store in Brimline's folder.
func New(dir cache.Dir) Store { return Store{dir: dir} }

func (s Store) costs() cache.Document[forecast.Costs] {
	return cache.Document[forecast.Costs]{Dir: s.dir, Name: "costs.json", Version: 1, Unsynced: true}
}

// Costs reads what logged use lately cost.
func (s Store) Costs() (forecast.Costs, error) { return s.costs().LoadOrReset() }

// SaveCosts replaces it. Only the holder of the writer's lock calls it.
func (s Store) SaveCosts(costs forecast.Costs) error { return s.costs().Save(costs) }
