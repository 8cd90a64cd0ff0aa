package ledger

import (
	"maps"
	"time"

	"brimline/app/spend"
)

// cursors knows how far each file of an account folder has been read. Between scans it
// holds only a stamp for each, and leaves the rest in the database.
type cursors struct {
	store  Reader // nil to start from nothing
	folder string
	stamps map[uint64]uint64
	faults map[uint64]fileFaults // of the few files that have any
	// atHand are the whole cursors of the batch that is being read.
	atHand  map[uint64]spend.Cursor
	unsaved movedCursors
}

// movedCursors are one folder's cursors that have advanced, and the ids of its logs that no longer exist.
type movedCursors struct {
	folder  string
	cursors map[uint64]spend.Cursor
	gone    []uint64
}

type fileFaults struct {
	skipped int
	replies spend.Replies
}

func loadCursors(store Reader, folder string) (*cursors, error) {
	c := &cursors{store: store, folder: folder, stamps: map[uint64]uint64{}, faults: map[uint64]fileFaults{}}
	if store == nil {
		return c, nil
	}
	return c, store.Cursors(folder, c.note)
}

func (c *cursors) note(id uint64, cursor spend.Cursor) {
	c.stamps[id] = cursor.Stamp
	if cursor.Torn {
		cursor.Skipped++
	}
	delete(c.faults, id)
	if cursor.Faulty() {
		c.faults[id] = fileFaults{skipped: cursor.Skipped, replies: cursor.Replies}
	}
}

// fetch reads the whole cursors of some logs and of their parents.
func (c *cursors) fetch(files []spend.LogFile) error {
	var ids []uint64
	for _, file := range files {
		for _, id := range [...]uint64{file.ID, file.Parent} {
			if _, known := c.stamps[id]; known {
				ids = append(ids, id)
			}
		}
	}
	c.atHand = map[uint64]spend.Cursor{}
	if len(ids) == 0 || c.store == nil {
		return nil
	}
	stored, err := c.store.WholeCursors(c.folder, ids)
	maps.Copy(c.atHand, stored)
	return err
}

func (c *cursors) advance(id uint64, cursor spend.Cursor) {
	if c.unsaved.cursors == nil {
		c.unsaved.cursors = map[uint64]spend.Cursor{}
	}
	c.unsaved.cursors[id] = cursor
	c.atHand[id] = cursor
	c.note(id, cursor)
}

// keepOnly forgets the files that are gone. What they held stays in the ledger.
func (c *cursors) keepOnly(present map[uint64]bool) {
	for id := range c.stamps {
		if !present[id] {
			delete(c.stamps, id)
			delete(c.faults, id)
			c.unsaved.gone = append(c.unsaved.gone, id)
		}
	}
}

// takeUnsaved hands over what must be stored, and reports whether there is anything.
func (c *cursors) takeUnsaved() (movedCursors, bool) {
	moved := c.unsaved
	moved.folder = c.folder
	c.unsaved = movedCursors{}
	return moved, len(moved.cursors)+len(moved.gone) > 0
}

func (c *cursors) addHealth(health *spend.Health, now time.Time) {
	monthAgo := now.AddDate(0, 0, -spend.MonthDays).UnixMilli()
	for _, file := range c.faults {
		health.SkippedLines += file.skipped
		if file.replies.Unreadable() && file.replies.At > monthAgo {
			if health.Unreadable == nil {
				health.Unreadable = map[string]int{}
			}
			health.Unreadable[file.replies.Version]++
		}
	}
}
