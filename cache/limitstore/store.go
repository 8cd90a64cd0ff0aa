// Package limitstore stores the latest readings, their history, the inbox, the
// request budgets and which notifications were shown.
package limitstore

import (
	"errors"
	"fmt"

	"github.com/tidwall/gjson"

	"brimline/app/engine/alert"
	"brimline/app/engine/quota"
	"brimline/app/usage"
	"brimline/cache"
)

// Store reads and writes those files.
type Store struct{ dir cache.Dir }

// New returns the store in Brimline's folder.
func New(dir cache.Dir) Store { return Store{dir: dir} }

// SnapshotFile holds the latest readings.
const SnapshotFile = "usage.json"

func (s Store) snapshot() cache.Document[usage.Snapshot] {
	return cache.Document[usage.Snapshot]{Dir: s.dir, Name: SnapshotFile, Version: 1}
}

// Snapshot reads usage.json. It is empty when nothing has been read yet.
func (s Store) Snapshot() (usage.Snapshot, error) {
	snapshot, err := s.snapshot().Load()
	if errors.Is(err, cache.ErrDamaged) {
		err = fmt.Errorf("%w; `brimline refresh` rebuilds it", err)
	}
	return snapshot, err
}

// ResumeSnapshot is Snapshot for those who take readings, and so can rebuild a damaged file.
func (s Store) ResumeSnapshot() (usage.Snapshot, error) { return s.snapshot().LoadOrReset() }

// SaveSnapshot replaces usage.json. Only the holder of the writer's lock calls it.
func (s Store) SaveSnapshot(snapshot usage.Snapshot) error { return s.snapshot().Save(snapshot) }

// SnapshotIntact reports whether usage.json is still the one that was saved.
func (s Store) SnapshotIntact(saved usage.Snapshot) bool {
	data, err := s.dir.ReadFile(SnapshotFile, cache.MaxDocumentSize)
	return err == nil && gjson.ValidBytes(data) && gjson.GetBytes(data, "updated_at").Time().Equal(saved.UpdatedAt)
}

func (s Store) budgets() cache.Document[quota.All] {
	return cache.Document[quota.All]{Dir: s.dir, Name: "budget.json", Version: 1}
}

// Budgets reads the request budgets, which every process shares.
func (s Store) Budgets() (quota.All, error) { return s.budgets().LoadOrReset() }

// UpdateBudgets changes the request budgets under a lock.
func (s Store) UpdateBudgets(change func(*quota.All)) error { return s.budgets().Update(change) }

func (s Store) alerts() cache.Document[alert.Memory] {
	return cache.Document[alert.Memory]{Dir: s.dir, Name: "alerts.json", Version: 1}
}

// Alerts reads which notifications were already shown.
func (s Store) Alerts() (alert.Memory, error) { return s.alerts().LoadOrReset() }

// SaveAlerts stores which notifications were shown.
func (s Store) SaveAlerts(m alert.Memory) error { return s.alerts().Save(m) }
