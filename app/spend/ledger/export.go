package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"brimline/app/spend"
)

// exportCursor is how far another machine has come.
type exportCursor struct {
	ledger uint64
	// has is what the last whole round covered.
	has exportMark
	// While a round takes several pages, round is what it will have covered, and day and key are those of the last
	// request that was sent.
	round exportMark
	day   spend.Day
	key   uint64
}

// exportMark stands for all that had changed by a revision, but for the requests from heldFrom on, if that is not 0.
// Those were dated in the future then, by a clock that had been wrong.
type exportMark struct{ revision, heldFrom int64 }

func (m exportMark) covers(r *Request) bool {
	return r.Revision <= m.revision && (m.heldFrom == 0 || r.At < m.heldFrom)
}

const exportCursorFormat = "%x.%x.%x.%x.%x.%x.%x"

func (c exportCursor) String() string {
	return fmt.Sprintf(exportCursorFormat,
		c.ledger, c.has.revision, c.has.heldFrom, c.round.revision, c.round.heldFrom, int64(c.day), c.key)
}

// parseCursor starts from nothing if the cursor is another ledger's, or is ahead of one that was restored.
func parseCursor(text string, state State) (c exportCursor) {
	_, err := fmt.Sscanf(text, exportCursorFormat,
		&c.ledger, &c.has.revision, &c.has.heldFrom, &c.round.revision, &c.round.heldFrom, &c.day, &c.key)
	// Day files that wait to be migrated have no lasting revisions, so each round sends them all.
	unmigrated := state.ID == 0 && c.day == 0
	if err != nil || unmigrated || c.ledger != state.ID || max(c.has.revision, c.round.revision) > state.Revision {
		c = exportCursor{ledger: state.ID}
	}
	if c.day == 0 {
		c.round = exportMark{revision: state.Revision}
	}
	return c
}

// Changes gives up to size of this machine's requests that have changed since the cursor was given out. Those that are
// dated after the horizon wait for a later call.
func (j Joined) Changes(cursor string, size int, horizon time.Time) (page spend.Page, err error) {
	_, err = j.View(func(tables Tables) (err error) {
		page, err = changes(tables, parseCursor(cursor, tables.State()), size, horizon.UnixMilli())
		return err
	})
	return page, err
}

func changes(tables Tables, c exportCursor, size int, horizon int64) (page spend.Page, err error) {
	revised, err := tables.DaysRevised(c.has.revision)
	if err != nil {
		return page, err
	}
	days, err := tables.DaysRevised(0)
	if err != nil {
		return page, err
	}
	var last spend.Event
	for _, day := range days {
		held := c.has.heldFrom != 0 && day >= spend.UTCDay(c.has.heldFrom)
		if day < c.day || page.More || (!held && !slices.Contains(revised, day)) {
			continue
		}
		err := tables.Day(day, func(r Request) {
			// The database orders keys as signed numbers.
			sent := day == c.day && int64(r.Key) <= int64(c.key)
			switch {
			case r.Source != ThisMachine || c.has.covers(&r) || sent:
			case r.At > horizon:
				c.round.heldFrom = min(cmp.Or(c.round.heldFrom, r.At), r.At)
			case len(page.Requests)+len(page.Withdrawn) == size:
				page.More = true
			case r.Status == Counted:
				last = r.Event
				page.Requests = append(page.Requests, r.Event)
			default:
				last = r.Event
				page.Withdrawn = append(page.Withdrawn, r.Event)
			}
		})
		if err != nil {
			return page, err
		}
	}
	next := exportCursor{ledger: c.ledger, has: c.round}
	if page.More {
		next = c
		next.day = last.UTCDay()
		next.key = last.Key
	} else if len(revised) == 0 {
		// Two machines that import each other would else pass new cursors back and forth for ever.
		next.has.revision = c.has.revision
	}
	page.Cursor = next.String()
	return page, nil
}
