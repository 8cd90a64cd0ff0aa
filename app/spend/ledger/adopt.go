package ledger

import (
	"fmt"
	"time"

	"brimline/app/spend"
)

func (s State) nextRevision(now time.Time) int64 { return max(s.Revision+1, now.UnixMilli()) }

// Adopt enters one day's requests that were counted before: by an earlier release, or in a database that is damaged
// elsewhere. The totals are left to be added up again.
func Adopt(tx Tx, source int64, day spend.Day, requests spend.Packed, now time.Time) error {
	n, err := newEntry(tx)
	if err != nil {
		return err
	}
	state := tx.State()
	state.Revision = state.nextRevision(now)
	state.Basis = 0
	batch := Batch{Source: source, Days: map[spend.Day][]spend.Packed{day: {requests}}}
	changed, err := n.write(tx, batch, state.Revision)
	if err != nil || !changed {
		return err
	}
	return tx.SaveState(state)
}

// CompareTotals reads adopted requests back, and fails unless the ledger holds all their tokens. It allows for a
// request that the ledger has in a fuller form, or that newer rules have counted again.
func CompareTotals(tables Tables, source int64, day spend.Day, requests spend.Packed) error {
	batch := Batch{Source: source, Days: map[spend.Day][]spend.Packed{day: {requests}}}
	n, err := newEntry(tables)
	if err != nil {
		return err
	}
	var given, held spend.Total
	parts := batch.parts()
	for part := range parts {
		found, err := batch.unpack(part, parts)
		if err != nil {
			return err
		}
		stored, err := n.lookUp(found)
		if err != nil {
			return err
		}
		for _, r := range found {
			if r.Status != Counted {
				continue
			}
			total := spend.Total{Requests: 1, Tokens: r.Tokens}
			given.Add(total)
			for _, s := range stored[r.Key] {
				covers := s.Status != Counted || s.Merge(r.Event).Tokens == s.Tokens
				if s.Source == r.Source && covers {
					held.Add(total)
					break
				}
			}
		}
	}
	if held != given {
		return fmt.Errorf("of %d requests with %d tokens, only %d with %d were stored",
			given.Requests, given.Sum(), held.Requests, held.Sum())
	}
	return nil
}
