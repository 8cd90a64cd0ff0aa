package ledger

import (
	"fmt"
	"slices"
	"time"

	"brimline/app/spend"
	"brimline/app/usage"
)

// settleNew records on each new request which account served it, so that no later change of keys moves it.
func settleNew(events map[spend.Day][]spend.Packed, accounts []usage.Account) error {
	for day, packs := range events {
		for i, packed := range packs {
			// On most days each label has one server, and the requests need not be unpacked.
			keyChanged := func(label spend.Label) bool {
				atStart := spend.Settle(accounts, label, day.UnixMilli())
				return atStart != spend.Settle(accounts, label, (day+1).UnixMilli())
			}
			if !slices.ContainsFunc(packed.Labels, keyChanged) {
				for j, label := range packed.Labels {
					packed.Labels[j] = spend.Settle(accounts, label, day.UnixMilli())
				}
				continue
			}
			var settled spend.Packer
			err := packed.Each(day, func(e spend.Event) {
				e.Label = new(spend.Settle(accounts, *e.Label, e.At))
				settled.Add(e)
			})
			if err != nil {
				return err
			}
			packs[i].Labels = settled.Labels
			packs[i].Records = settled.Records
		}
	}
	return nil
}

// keysChecksum changes when an agent's settings gain or lose a key. It is 0 while none has one.
func keysChecksum(accounts []usage.Account) (sum uint64) {
	for _, account := range accounts {
		for _, folder := range account.Folders {
			if folder.Via != nil {
				sum += spend.Hash(fmt.Appendln(nil, account.ID, folder.Path, folder.Via.Services, folder.Via.Selected))
			}
		}
	}
	return sum
}

// settleStored does the same for the requests that were counted before their key was known, as when a plan is turned
// on. That reads the whole ledger, so it is done once for each set of keys. It reports whether it was done.
func (b *book) settleStored(accounts []usage.Account) (done bool, err error) {
	keys := keysChecksum(accounts)
	if keys == 0 || keys == b.settledKeys {
		return false, nil
	}
	var stored State
	_, err = b.store.View(func(tables Tables) error {
		stored = tables.State()
		return nil
	})
	if err != nil || stored.ID == 0 {
		return false, err
	}
	if stored.Keys == keys {
		b.settledKeys = keys
		return false, nil
	}
	err = b.update(func(tx Tx) error {
		return relabel(tx, keys, b.pricing.now, func(label spend.Label) spend.Label {
			return spend.Settle(accounts, label, 0)
		})
	})
	if err != nil {
		return false, err
	}
	b.settledKeys = keys
	b.totals = nil
	return true, b.load()
}

// relabel gives this machine's requests the labels that change returns, and has the totals added up again.
func relabel(tx Tx, keys uint64, now time.Time, change func(spend.Label) spend.Label) error {
	state := tx.State()
	state.Keys = keys
	revision := state.nextRevision(now)
	days, err := tx.Days()
	if err != nil {
		return err
	}
	for _, day := range days {
		changed, err := relabelled(tx, day, change, revision)
		if err == nil && len(changed) > 0 {
			state.Revision = revision
			state.Basis = 0
			err = tx.Put(changed)
		}
		if err != nil {
			return err
		}
	}
	return tx.SaveState(state)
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
