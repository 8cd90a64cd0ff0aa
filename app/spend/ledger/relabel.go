package ledger

import (
	"cmp"

	"brimline/app/spend"
)

// Relabel gives this machine's requests from a UTC day on the labels that change returns, and moves their totals.
func (s *Scanner) Relabel(from spend.Day, change func(spend.Label) spend.Label) error {
	return s.withBook(false, func(b *book) error {
		defer func() { b.totals = nil }()
		return b.update(func(tx Tx) error {
			state := tx.State()
			state.Revision = state.nextRevision(b.pricing.now)
			days, err := tx.Days()
			if err != nil {
				return err
			}
			for _, day := range days {
				if day < from {
					continue
				}
				changed, err := relabelled(tx, day, change, state.Revision)
				if err == nil && len(changed) > 0 {
					state.Basis = 0
					err = cmp.Or(tx.Put(changed), tx.SaveState(state))
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	})
}

func relabelled(
	tables Tables,
	day spend.Day,
	change func(spend.Label) spend.Label,
	revision int64,
) (changed []Request, err error) {
	labels := map[*spend.Label]*spend.Label{}
	err = tables.Day(day, func(r Request) {
		if r.Source != ThisMachine || r.Status != Counted {
			return
		}
		if labels[r.Label] == nil {
			labels[r.Label] = new(change(*r.Label))
		}
		if *labels[r.Label] != *r.Label {
			r.Label = labels[r.Label]
			r.Revision = revision
			changed = append(changed, r)
		}
	})
	return changed, err
}
