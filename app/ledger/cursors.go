package ledger

import (
	"fmt"
	"maps"
	"strings"
	"time"

	"brimline/app/spend"
)

// cursorGroups is how many files an account folder's cursors are split into, so that one append rewrites few of them.
const cursorGroups = 16

// cursors knows how far each file of an account folder has been read. Between scans it
// holds only a stamp for each, and leaves the rest on disk.
type cursors struct {
	store  Reader // nil to start from nothing
	folder string
	files  map[uint64]fileState
	open   map[uint64]map[uint64]spend.Cursor // the groups that this scan changes
}

type fileState struct {
	stamp      uint64
	skipped    int
	unreadable *spend.Replies // nil for most
}

func stateOf(c spend.Cursor) fileState {
	if c.Torn {
		c.Skipped++
	}
	state := fileState{stamp: c.Stamp, skipped: c.Skipped}
	if c.Replies.Unreadable() {
		state.unreadable = new(c.Replies)
	}
	return state
}

func loadCursors(store Reader, folder string) (*cursors, error) {
	c := &cursors{store: store, folder: folder, files: map[uint64]fileState{}, open: map[uint64]map[uint64]spend.Cursor{}}
	for n := range uint64(cursorGroups) {
		group, err := c.load(n)
		if err != nil {
			return nil, err
		}
		for id, cursor := range group {
			c.files[id] = stateOf(cursor)
		}
	}
	return c, nil
}

func (c *cursors) name(group uint64) string {
	return fmt.Sprintf("%s-%x", strings.ReplaceAll(c.folder, ":", "-"), group)
}

func (c *cursors) load(group uint64) (map[uint64]spend.Cursor, error) {
	if c.store == nil {
		return nil, nil
	}
	stored, err := c.store.Cursors(c.name(group))
	maps.DeleteFunc(stored, func(_ uint64, cursor spend.Cursor) bool { return cursor.Rules != spend.Rules })
	return stored, err
}

// groupOf opens the group that holds a file's cursor.
func (c *cursors) groupOf(id uint64) (map[uint64]spend.Cursor, error) {
	n := id % cursorGroups
	if c.open[n] == nil {
		stored, err := c.load(n)
		if err != nil {
			return nil, err
		}
		c.open[n] = map[uint64]spend.Cursor{}
		maps.Copy(c.open[n], stored)
	}
	return c.open[n], nil
}

func (c *cursors) get(id uint64, into *spend.Cursor) error {
	group, err := c.groupOf(id)
	*into = group[id]
	return err
}

// advance records a cursor whose group is open.
func (c *cursors) advance(id uint64, cursor spend.Cursor) {
	c.open[id%cursorGroups][id], c.files[id] = cursor, stateOf(cursor)
}

// keepOnly forgets the files that are gone. What they held stays in the ledger.
func (c *cursors) keepOnly(present map[uint64]bool) error {
	for id := range c.files {
		if present[id] {
			continue
		}
		group, err := c.groupOf(id)
		if err != nil {
			return err
		}
		delete(group, id)
		delete(c.files, id)
	}
	return nil
}

func (c *cursors) save(writer Writer) error {
	for n, group := range c.open {
		if err := writer.SaveCursors(c.name(n), group); err != nil {
			return err
		}
		delete(c.open, n)
	}
	return nil
}

func (c *cursors) addHealth(health *spend.Health, now time.Time) {
	monthAgo := now.AddDate(0, 0, -spend.MonthDays).UnixMilli()
	for _, file := range c.files {
		if health.SkippedLines += file.skipped; file.unreadable != nil && file.unreadable.At > monthAgo {
			if health.Unreadable == nil {
				health.Unreadable = map[string]int{}
			}
			health.Unreadable[file.unreadable.Version]++
		}
	}
}
