package ledger

import (
	"time"

	"brimline/app/spend"
)

// spareCursors is how many outdated cursors a folder's file may hold beyond one for each log.
const spareCursors = 200

// Place is where a cursor is stored.
type Place struct {
	Offset int64
	Size   int
}

// cursors knows how far each file of an account folder has been read. Between scans it
// holds only a stamp for each, and leaves the rest on disk.
type cursors struct {
	store   Reader // nil to start from nothing
	folder  string
	files   map[uint64]fileState
	faults  map[uint64]fileFaults // of the few files that have any
	unsaved map[uint64]spend.Cursor
	stored  int // outdated ones too
}

type fileState struct {
	stamp uint64
	at    Place
}

type fileFaults struct {
	skipped int
	replies spend.Replies
}

func loadCursors(store Reader, folder string) (*cursors, error) {
	c := &cursors{store: store, folder: folder, unsaved: map[uint64]spend.Cursor{}}
	return c, c.load()
}

func (c *cursors) load() error {
	c.files = map[uint64]fileState{}
	c.faults = map[uint64]fileFaults{}
	c.stored = 0
	if c.store == nil {
		return nil
	}
	return c.store.Cursors(c.folder, func(id uint64, cursor spend.Cursor, at Place) {
		c.stored++
		if cursor.Rules == spend.Rules {
			c.note(id, cursor, at)
		}
	})
}

func (c *cursors) note(id uint64, cursor spend.Cursor, at Place) {
	c.files[id] = (fileState{stamp: cursor.Stamp, at: at})
	if cursor.Torn {
		cursor.Skipped++
	}
	delete(c.faults, id)
	if cursor.Skipped > 0 || cursor.Replies.Unreadable() {
		c.faults[id] = fileFaults{skipped: cursor.Skipped, replies: cursor.Replies}
	}
}

func (c *cursors) get(id uint64) spend.Cursor {
	if cursor, unsaved := c.unsaved[id]; unsaved || c.files[id].at.Size == 0 {
		return cursor
	}
	return c.store.Cursor(c.folder, id, c.files[id].at)
}

func (c *cursors) advance(id uint64, cursor spend.Cursor) {
	c.unsaved[id] = cursor
	c.note(id, cursor, Place{})
}

// keepOnly forgets the files that are gone. What they held stays in the ledger.
func (c *cursors) keepOnly(present map[uint64]bool) {
	for id := range c.files {
		if !present[id] {
			delete(c.files, id)
			delete(c.faults, id)
		}
	}
}

func (c *cursors) save(writer Writer) error {
	if len(c.unsaved) > 0 {
		places, err := writer.AppendCursors(c.folder, c.unsaved)
		if err != nil {
			return err
		}
		for id, at := range places {
			c.files[id] = fileState{stamp: c.files[id].stamp, at: at}
		}
		c.stored = c.stored + len(places)
		c.unsaved = map[uint64]spend.Cursor{}
	}
	if c.stored <= 2*len(c.files)+spareCursors {
		return nil
	}
	var current []Place
	for _, file := range c.files {
		current = append(current, file.at)
	}
	if err := writer.KeepCursors(c.folder, current); err != nil {
		return err
	}
	return c.load()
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
