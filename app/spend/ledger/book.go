package ledger

import (
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"brimline/app/config"
	"brimline/app/spend"
	"brimline/app/usage"
)

var errReplaced = errors.New("the ledger was replaced while it was in use; the logs will be read again")

// book is the writer's hold on the database. Scans and sources take turns with it, one transaction at a time.
type book struct {
	store Store

	mu sync.Mutex
	// stamp is that of the database as this process, or the writer before it, left it.
	stamp uint64
	// generation rises when the database turns out to be another one, for which cursors in memory do not hold.
	generation  int
	migrated    bool // day files have been looked for
	copyDue     bool
	settledKeys uint64 // State.Keys, once it has been read
	pricing     pricing
	pricesErr   error
	sources     map[string]config.Source // those that the stored state follows
	// totals follow the database. They are nil when they must be read from it again.
	totals  *spend.Totals
	basis   spend.Basis
	summary storedSummary
	replies []reply // not yet passed on
}

// reply is plan use that was just counted.
type reply struct {
	label spend.Label
	usage.Reply
}

// open makes the database fit to be written. The sources are nil if the settings are not known.
func (b *book) open(now time.Time, sources map[string]config.Source, thorough bool) error {
	if b.stamp == 0 {
		overview, _, err := b.store.SpendOverview()
		if err != nil {
			return err
		}
		b.stamp = overview.Stamp
	}
	// Check for outside changes, such as a restored backup, before we write: our own write would mask them.
	if b.changedOutside() {
		if err := b.store.Repair(now); err != nil {
			return err
		}
		b.stamp = b.store.Stamp()
		b.generation++
		b.settledKeys = 0
		b.totals = nil
	}
	if thorough || !b.migrated {
		found, err := b.store.Migrate(now)
		if err != nil {
			return err
		}
		b.migrated = true
		if found {
			b.stamp = b.store.Stamp()
			b.totals = nil
			b.copyDue = true
		}
	}
	basis := spend.NewBasis(spend.FirstDay(now, spend.MonthDays), now.Location(), b.store.PricesHash())
	sameCommand := func(a, b config.Source) bool { return slices.Equal(a.Command, b.Command) }
	b.pricing.now = now
	if b.totals != nil && basis == b.basis && maps.EqualFunc(sources, b.sources, sameCommand) {
		return nil
	}
	// Counting goes on while a price file is broken; answers report the fault.
	b.pricing, b.pricesErr = readPricing(b.store, now)
	b.basis = basis
	b.sources = sources
	b.totals = nil
	return b.load()
}

// changedOutside reports whether the database is no longer as this writer left it.
func (b *book) changedOutside() bool { return b.store.Stamp() != b.stamp }

// load reads the month's totals. It first adds them up anew if the prices, the zone or the sources have changed.
func (b *book) load() error {
	var totals *spend.Totals
	wanted := func(state State) State {
		if b.sources != nil {
			state = state.following(b.sources)
		}
		if state.ID != 0 { // there is no database to be created for the sake of this
			state.Basis = b.pricing.basis(state)
		}
		return state
	}
	warning, err := b.store.View(func(tables Tables) (err error) {
		state := tables.State()
		next := wanted(state)
		if next.Basis == state.Basis && slices.Equal(next.Sources, state.Sources) {
			totals, err = b.pricing.load(tables, b.basis.From, true)
		}
		return err
	})
	if warning != "" {
		return errReplaced
	}
	if err == nil && totals == nil {
		err = b.update(func(tx Tx) (err error) {
			if err := b.rebase(tx, wanted(tx.State())); err != nil {
				return err
			}
			totals, err = b.pricing.load(tx, b.basis.From, true)
			return err
		})
	}
	if err == nil {
		b.totals = totals
		b.summary = storedSummary{}
	}
	return err
}

// rebase saves a state, and adds up the totals again unless they were made on its basis.
func (b *book) rebase(tx Tx, state State) error {
	made := tx.State().Basis
	state.Basis = b.pricing.basis(state)
	if err := tx.SaveState(state); err != nil || made == state.Basis {
		return err
	}
	if err := tx.ClearTotals(); err != nil {
		return err
	}
	return b.pricing.addUp(tx, 0, tx.AddTotals)
}

func (b *book) update(change func(Tx) error) error {
	if b.changedOutside() {
		return errReplaced
	}
	err := b.store.Update(change)
	if err != nil {
		b.totals = nil // what is in memory may be ahead of what is stored
		return err
	}
	b.stamp = b.store.Stamp()
	return nil
}

// commit enters a batch, and stores with it whatever else goes with it.
func (b *book) commit(batch Batch, guesses *guesses, alongside func(Tx) error) error {
	if b.totals == nil {
		return errReplaced
	}
	var replies []reply
	err := b.update(func(tx Tx) error {
		state := tx.State()
		if state.Basis != b.pricing.basis(state) {
			if err := b.rebase(tx, state); err != nil {
				return err
			}
			state = tx.State()
		}
		n, err := newEntry(tx)
		if err != nil {
			return err
		}
		if err := keepEarlierAccounts(tx, batch); err != nil {
			return err
		}
		n.corrects = batch.Source != ThisMachine
		n.restore = guesses.note(batch, state)
		d := b.pricing.difference()
		took := batch.took()
		recent := b.pricing.now.Add(-spend.BurnWindow).UnixMilli()
		n.changed = func(before, after spend.Event) {
			d.note(before, after)
			if after.At > recent {
				replies = b.appendReply(replies, before, after, took[after.Key])
			}
		}
		state.Revision = state.nextRevision(b.pricing.now)
		changed, err := n.write(tx, batch, state.Revision)
		if err == nil && changed {
			err = b.carry(tx, state, d)
		}
		if err != nil {
			return err
		}
		return alongside(tx)
	})
	if err == nil {
		b.replies = append(b.replies, replies...)
	}
	return err
}

// carry takes a batch's difference into the stored totals, and into those in memory.
func (b *book) carry(tx Tx, state State, d difference) error {
	rows := d.Rows()
	if err := tx.SaveState(state); err != nil {
		return err
	}
	if err := tx.AddTotals(rows); err != nil {
		return err
	}
	b.totals.AddRows(rows)
	b.summary.note(rows)
	return b.pricing.follow(tx, b.totals, d)
}

func (b Batch) took() map[uint64]time.Duration {
	took := map[uint64]time.Duration{}
	for _, packs := range b.Days {
		for _, packed := range packs {
			maps.Copy(took, packed.Took)
		}
	}
	return took
}

// appendReply reports only what was added, since a reply can grow between two scans.
func (b *book) appendReply(replies []reply, before, after spend.Event, took time.Duration) []reply {
	wasUnknown := before.Label != nil && before.Label.Account == spend.UnknownAccount
	if wasUnknown && after.Label.Account != spend.UnknownAccount {
		before = spend.Event{} // no account has been told of it
	}
	if after.Sum() <= before.Sum() {
		return replies
	}
	tariff := b.pricing.prices.Tariff(after.Label, after.UTCDay())
	return append(replies, reply{
		label: *after.Label,
		Reply: usage.Reply{
			Model:     after.Label.Model,
			Session:   after.Label.Session,
			At:        time.UnixMilli(after.At),
			Weight:    max(tariff.Weight(after)-tariff.Weight(before), 0),
			CacheRead: max(tariff.CacheReadWeight(after)-tariff.CacheReadWeight(before), 0),
			Headless:  after.Label.Headless,
			Took:      took,
		},
	})
}
