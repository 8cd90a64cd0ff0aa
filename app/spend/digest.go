package spend

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// BurnWindow is the stretch of time that a session's burn rate is taken over.
const BurnWindow = time.Hour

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
	t.Input += other.Input
	t.CacheRead += other.CacheRead
	t.CacheWrite += other.CacheWrite
	t.CacheWrite1h += other.CacheWrite1h
	t.Output += other.Output
	t.USD += other.USD
	t.UnpricedTokens += other.UnpricedTokens
	t.Uncounted += other.Uncounted
}

func (t Tariff) total(e Event) Total {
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

// Row is the total of one local day and label. The label has no session or
// region, and a tier only where that tier has no price.
type Row struct {
	Day Day `json:"day"`
	Label
	Total
}

// Session is a conversation with its subagents. Its label is that of its latest reply.
type Session struct {
	Label
	Total
	Started int64    `json:"started"` // Unix milliseconds
	Last    int64    `json:"last"`
	Recent  []Charge `json:"recent,omitempty"` // its replies within BurnWindow
}

// Charge is the value of one reply.
type Charge struct {
	At  int64   `json:"at"`
	USD float64 `json:"usd"`
}

// Digest is one page of the ledger, priced and added up.
type Digest struct {
	Rows     []Row
	Sessions []Session
}

// run is the use of one label on one local day.
type run struct {
	Session
	day    Day
	tariff Tariff
}

// Digest prices the page, which is that of the given UTC day, and splits it at midnight in now's zone.
func (p *Page) Digest(day Day, prices Prices, now time.Time) Digest {
	var rows rowSet
	sessions := sessionSet{}
	for _, r := range p.runs(day, prices, now) {
		row := Row{Day: r.day, Label: r.Label, Total: r.Total}
		row.Session, row.Region = "", ""
		if r.UnpricedTokens == 0 || r.tariff.price.Tiers == nil {
			row.Tier = ""
		}
		rows.add(row)
		if r.Label.Session != "" {
			sessions.add(r.Session)
		}
	}
	return Digest{Rows: slices.Clone(rows.rows), Sessions: sessions.since(0)}
}

func (p *Page) runs(day Day, prices Prices, now time.Time) []*run {
	type runKey struct {
		label *Label
		day   Day
	}
	var runs []*run
	byKey, tariffs := map[runKey]*run{}, map[Label]Tariff{}
	dates, recent := calendar{zone: now.Location()}, now.Add(-BurnWindow).UnixMilli()
	for _, e := range p.Events {
		key := runKey{e.Label, dates.dayAt(e.At)}
		r := byKey[key]
		if r == nil {
			priced := Label{Route: e.Label.Route, Model: e.Label.Model, Tier: e.Label.Tier, Region: e.Label.Region}
			if _, known := tariffs[priced]; !known {
				tariffs[priced] = prices.Tariff(e.Label, day)
			}
			r = &run{Session: Session{Label: *e.Label, Started: e.At}, day: key.day, tariff: tariffs[priced]}
			byKey[key], runs = r, append(runs, r)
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
	rows   []Row
	places map[rowKey]int
}

type rowKey struct {
	Day
	Label
}

func (s *rowSet) add(row Row) {
	key := rowKey{row.Day, row.Label}
	if i, known := s.places[key]; known {
		s.rows[i].Add(row.Total)
		return
	}
	if s.places == nil {
		s.places = map[rowKey]int{}
	}
	s.places[key], s.rows = len(s.rows), append(s.rows, row)
}

// sessionSet joins the parts of each session. Use of another account or route stays apart.
type sessionSet map[Label]Session

func (s sessionSet) add(part Session) {
	key := Label{Source: part.Source, Route: part.Route, Account: part.Account, Session: part.Session}
	whole, known := s[key]
	if !known {
		whole.Started = part.Started
	}
	if cmp.Or(cmp.Compare(part.Last, whole.Last), cmp.Compare(part.Model, whole.Model)) > 0 {
		whole.Label, whole.Last = part.Label, part.Last
	}
	whole.Add(part.Total)
	whole.Started = min(whole.Started, part.Started)
	whole.Recent = append(whole.Recent, part.Recent...)
	s[key] = whole
}

// since lists the sessions that were active from a time on, newest first.
func (s sessionSet) since(unixMilli int64) []Session {
	sessions := slices.AppendSeq(make([]Session, 0, len(s)), maps.Values(s))
	sessions = slices.DeleteFunc(sessions, func(s Session) bool { return s.Last < unixMilli })
	slices.SortFunc(sessions, func(a, b Session) int {
		return cmp.Or(cmp.Compare(b.Last, a.Last), cmp.Compare(a.Session, b.Session))
	})
	return sessions
}
