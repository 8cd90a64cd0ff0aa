package spend

import (
	"slices"
	"time"
	"unique"
)

// Total adds up requests.
type Total struct {
	Requests int64 `json:"requests"`
	Tokens
	USD            float64 `json:"usd"`
	UnpricedTokens int64   `json:"unpriced,omitempty"`
	// Uncounted requests were logged without their tokens, and are not among Requests.
	Uncounted int64 `json:"uncounted,omitempty"`
}

// Add adds another total to this one.
func (t *Total) Add(other Total) {
	t.Requests += other.Requests
	t.Tokens = t.Plus(other.Tokens)
	t.USD += other.USD
	t.UnpricedTokens += other.UnpricedTokens
	t.Uncounted += other.Uncounted
}

func (t *Tariff) total(e Event) Total {
	if e.Sum() == 0 {
		return Total{Uncounted: 1}
	}
	usd, priced := t.Value(e)
	total := Total{Requests: 1 + e.ExtraCalls, Tokens: e.Tokens, USD: usd}
	if !priced {
		total.UnpricedTokens = e.Sum()
	}
	return total
}

// Row is the total of one local day and label. The label has no session, agent or
// region, and a tier only where that tier has no price.
type Row struct {
	Day Day `json:"day"`
	Label
	Total
}

// Digest is one UTC day of the ledger, priced and added up.
type Digest struct {
	Rows []Row
	// Active are the day's parts of the sessions that are active. Of the others
	// only the numbers are kept, as a running app holds a month of digests.
	Active []Session
	Quiet  []quietPart
}

// run is the use of one label on one local day.
type run struct {
	Session
	day    Day
	tariff *Tariff
}

// Digest prices the events of the given UTC day and splits them at midnight in now's zone.
func (f *DayFile) Digest(day Day, prices Prices, now time.Time) Digest {
	var rows rowSet
	sessions := sessionSet{}
	for _, r := range f.runs(day, prices, now) {
		row := Row{Day: r.day, Label: r.Label, Total: r.Total}
		row.Session, row.Region = "", ""
		row.Headless = false
		if r.UnpricedTokens == 0 || r.tariff.price.Tiers == nil {
			row.Tier = ""
		}
		rows.add(row)
		if r.Label.Session != "" {
			sessions.add(r.Session)
		}
	}
	digest := Digest{Rows: slices.Clone(rows.rows)}
	digest.Active, digest.Quiet = sessions.split(ActiveSince(now))
	for i := range digest.Rows {
		row := &digest.Rows[i]
		for _, name := range []*string{&row.Source, &row.Account, &row.Folder, &row.Project, &row.Model} {
			*name = unique.Make(*name).Value() // or each would pin a stretch of the day file's memory
		}
	}
	return digest
}

func (f *DayFile) runs(day Day, prices Prices, now time.Time) []*run {
	type runKey struct {
		label *Label
		day   Day
	}
	var runs []*run
	var r *run
	var last runKey
	byKey := make(map[runKey]*run, len(f.labels))
	tariffs := prices.On(day)
	dates := calendar{zone: now.Location()}
	recent := now.Add(-BurnWindow).UnixMilli()
	for e := range f.Events {
		key := runKey{e.Label, dates.dayAt(e.At)}
		if key != last {
			r = byKey[key]
			last = key
		}
		if r == nil {
			r = &run{Session: Session{Label: *e.Label, Started: e.At}, day: key.day, tariff: tariffs(e.Label)}
			r.Agent, r.Rules, r.Guessed = "", 0, false
			byKey[key] = r
			runs = append(runs, r)
		}
		total := r.tariff.total(e)
		r.Add(total)
		r.Started, r.Last = min(r.Started, e.At), max(r.Last, e.At)
		if e.At > recent && total.USD > 0 {
			r.Recent = append(r.Recent, Charge{At: e.At, USD: total.USD})
		}
	}
	return runs
}

// rowSet joins rows that have the same day and label.
type rowSet struct {
	rows    []Row
	indexOf map[rowKey]int
}

type rowKey struct {
	Day
	Label
}

func (r Row) key() rowKey { return rowKey{r.Day, r.Label} }

func (s *rowSet) add(row Row) {
	key := row.key()
	if i, known := s.indexOf[key]; known {
		s.rows[i].Add(row.Total)
		return
	}
	if s.indexOf == nil {
		s.indexOf = map[rowKey]int{}
	}
	s.indexOf[key], s.rows = len(s.rows), append(s.rows, row)
}
