package ledger

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"brimline/app/spend"
)

// totalsBasis stands for all that the stored totals depend on besides the requests.
func totalsBasis(state State, prices uint64, zone *time.Location) uint64 {
	facts := fmt.Append(nil, prices, state.machines())
	// No request is older than 2020. Two zones are the same if their clocks change at the same times.
	at := time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC).In(zone)
	for !at.IsZero() && at.Year() < 2038 {
		_, offset := at.Zone()
		facts = fmt.Append(facts, at.Unix(), offset, " ")
		_, at = at.ZoneBounds()
	}
	return spend.Hash(facts)
}

// pricing is what a request is worth, and on which local day it falls.
type pricing struct {
	prices spend.Prices
	hash   uint64 // 0 while a price file is broken
	now    time.Time
}

func readPricing(store Reader, now time.Time) (pricing, error) {
	hash := store.PricesHash()
	prices, err := store.Prices()
	if err != nil {
		hash = 0
	}
	return pricing{prices: prices, hash: hash, now: now}, err
}

func (p pricing) basis(state State) uint64 { return totalsBasis(state, p.hash, p.now.Location()) }

func (p pricing) tally() *spend.Tally { return spend.NewTally(p.prices, p.now) }

// addUp prices the requests of each UTC day from the given one on.
func (p pricing) addUp(tables Tables, from spend.Day, take func([]spend.Row) error) error {
	days, err := tables.Days()
	if err != nil {
		return err
	}
	for _, day := range days {
		if day < from {
			continue
		}
		tally := p.tally()
		if err := eachOfDay(tables, day, tally.Add); err != nil {
			return err
		}
		if err := take(tally.Rows()); err != nil {
			return err
		}
	}
	return nil
}

// rows are the totals from a local day on: the stored ones, unless those were made in another zone or at other prices.
func (p pricing) rows(tables Tables, from spend.Day) ([]spend.Row, error) {
	state := tables.State()
	if state.Basis == p.basis(state) {
		return tables.Totals(from)
	}
	totals := spend.NewTotals(from)
	err := p.addUp(tables, from-1, func(rows []spend.Row) error {
		totals.AddRows(rows)
		return nil
	})
	return totals.Summary(from, p.now).Detail, err
}

// load reads the totals from a local day on, and the active sessions if they are wanted.
func (p pricing) load(tables Tables, from spend.Day, sessions bool) (*spend.Totals, error) {
	rows, err := p.rows(tables, from)
	if err != nil {
		return nil, err
	}
	totals := spend.NewTotals(from)
	totals.AddRows(rows)
	if !sessions {
		return totals, nil
	}
	return totals, p.loadActive(tables, totals)
}

func (p pricing) loadActive(tables Tables, totals *spend.Totals) error {
	active, err := tables.SessionsSince(spend.ActiveSince(p.now))
	if err != nil {
		return err
	}
	return p.loadSessions(tables, totals, active)
}

func (p pricing) loadSessions(tables Tables, totals *spend.Totals, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	tally := p.tally()
	from := spend.FirstDay(p.now, spend.MonthDays) - 1
	list := func(visit func(Request)) error { return tables.SessionRequests(ids, from, visit) }
	err := eachCounted(tables.State(), list, tally.Add)
	totals.AddSessions(tally.Sessions())
	return err
}

// difference is what a batch does to the totals.
type difference struct {
	*spend.Tally
	// shrunk are the sessions from which a request has gone, so that their first or last time may have changed.
	shrunk map[string]bool
}

func (p pricing) difference() difference {
	return difference{Tally: p.tally(), shrunk: map[string]bool{}}
}

func (d difference) note(before, after spend.Event) {
	if after.Label != nil {
		d.Add(after)
	}
	if before.Label == nil {
		return
	}
	d.Remove(before)
	if after.Label == nil || after.At != before.At || *after.Label != *before.Label {
		d.shrunk[before.Label.Session] = true
	}
}

// follow brings the sessions in memory up to date, once the tables hold the difference.
func (p pricing) follow(tables Tables, totals *spend.Totals, d difference) error {
	parts := d.Sessions()
	reread := map[string]bool{}
	for _, part := range parts {
		held := totals.Holds(part.Session)
		if (held && d.shrunk[part.Session]) || (!held && part.Last >= spend.ActiveSince(p.now)) {
			reread[part.Session] = true
		}
	}
	totals.ForgetSessions(reread)
	totals.AddSessions(slices.DeleteFunc(parts, func(part spend.Session) bool { return !totals.Holds(part.Session) }))
	return p.loadSessions(tables, totals, slices.Collect(maps.Keys(reread)))
}
