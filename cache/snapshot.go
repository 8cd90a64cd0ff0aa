package cache

import (
	"errors"
	"fmt"

	"github.com/tidwall/gjson"

	"brimline/app/usage"
)

// SnapshotFile holds the latest readings.
const SnapshotFile = "usage.json"

func (f Folder) snapshot() document[usage.Snapshot] {
	return document[usage.Snapshot]{folder: f, name: SnapshotFile, version: 1}
}

// Snapshot reads usage.json. It is empty when nothing has been read yet.
func (f Folder) Snapshot() (usage.Snapshot, error) {
	snapshot, err := f.snapshot().load()
	if errors.Is(err, ErrDamaged) {
		err = fmt.Errorf("%w; `brimline refresh` rebuilds it", err)
	}
	return snapshot, err
}

// ResumeSnapshot is Snapshot for those who take readings, and so can rebuild a damaged file.
func (f Folder) ResumeSnapshot() (usage.Snapshot, error) { return f.snapshot().loadOrReset() }

// SaveSnapshot replaces usage.json. Only the holder of the writer's lock calls it.
func (f Folder) SaveSnapshot(s usage.Snapshot) error { return f.snapshot().save(s) }

// SnapshotIntact reports whether usage.json is still the one that was saved.
func (f Folder) SnapshotIntact(saved usage.Snapshot) bool {
	data, err := f.readFile(SnapshotFile, maxDocumentSize)
	return err == nil && gjson.ValidBytes(data) && gjson.GetBytes(data, "updated_at").Time().Equal(saved.UpdatedAt)
}
