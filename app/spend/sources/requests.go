package sources

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"brimline/app/spend"
	"brimline/app/text"
)

const (
	// No log is older than 2020, and no request near a trillion tokens. Sums of such numbers cannot overflow.
	earliestRequest = 1577836800_000
	largestNumber   = 1 << 40
)

// Requests are those that share a label.
type Requests struct {
	spend.Label
	Rows []row `json:"rows"`
}

// row is a request's key, its time in Unix milliseconds, and then the numbers that counts lists.
type row [10]uint64

// withdrawal is a request's key and its time in Unix milliseconds.
type withdrawal [2]uint64

func counts(e *spend.Event) [8]*int64 {
	return [...]*int64{
		&e.Input,
		&e.CacheRead,
		&e.CacheWrite,
		&e.CacheWrite1h,
		&e.Output,
		&e.ExtraCalls,
		&e.Searches,
		&e.Ticks,
	}
}

func rowOf(e spend.Event) row {
	r := row{e.Key, uint64(e.At)}
	for i, n := range counts(&e) {
		r[2+i] = uint64(*n)
	}
	return r
}

func (r row) event(label *spend.Label) spend.Event {
	e := spend.Event{Key: r[0], At: int64(r[1]), Label: label}
	for i, n := range counts(&e) {
		*n = int64(r[2+i])
	}
	return e
}

func (r row) plausible(now time.Time) bool {
	inRange := r[1] >= earliestRequest && r[1] <= uint64(now.Add(clockTolerance).UnixMilli())
	return inRange && slices.Max(r[2:9]) < largestNumber && r[9] < largestNumber<<10
}

// events gives the document's requests by UTC day.
func (doc Document) events(source string, now time.Time) (map[spend.Day][]spend.Packed, error) {
	packers := map[spend.Day]*spend.Packer{}
	packerAt := func(unixMilli uint64) *spend.Packer {
		day := spend.UTCDay(int64(unixMilli))
		if packers[day] == nil {
			packers[day] = &spend.Packer{}
		}
		return packers[day]
	}
	for _, w := range doc.Withdrawn {
		if !(row{w[0], w[1]}).plausible(now) {
			return nil, errors.New("it withdraws a request with an impossible time")
		}
		packer := packerAt(w[1])
		packer.Retired = append(packer.Retired, w[0])
	}
	for _, group := range doc.Requests {
		// A folder would credit the request to whoever is signed in to the one of that name here.
		l := group.Label
		l.Folder = ""
		l.Machine = ""
		l.Route = spend.Route(text.Name(string(l.Route)))
		names := []*string{
			&l.Source, &l.Runtime, &l.Service, &l.Plan, &l.Session, &l.Agent, &l.Project, &l.Model, &l.Tier, &l.Region,
		}
		for _, name := range names {
			*name = text.Name(*name)
		}
		if l.Account != spend.UnknownAccount {
			l.Account = accountID(cmp.Or(l.Plan, l.Source), source, l.Account)
		}
		for _, r := range group.Rows {
			if !r.plausible(now) {
				return nil, errors.New("it prints a request with an impossible time or size")
			}
			packerAt(r[1]).Add(r.event(&l))
		}
	}
	days := map[spend.Day][]spend.Packed{}
	for day, packer := range packers {
		days[day] = []spend.Packed{packer.Packed}
	}
	return days, nil
}
