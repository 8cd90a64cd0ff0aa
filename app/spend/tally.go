package spend

import (
	"time"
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

// Accrue is Add for a long-lived total. It rounds off the floating-point error, so that the result does not depend on
// the order in which requests were added and removed.
func (t *Total) Accrue(other Total) {
	t.Add(other)
	t.USD = Round(t.USD, 10)
}

// Empty reports that the total holds no request.
func (t Total) Empty() bool { return t.Requests == 0 && t.Uncounted == 0 }

func (t Total) negated() Total {
	tokens, _ := Tokens{}.Minus(t.Tokens)
	return Total{-t.Requests, tokens, -t.USD, -t.UnpricedTokens, -t.Uncounted}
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

// Tally prices requests, and adds them up to rows and sessions. It can also take requests away, so that it holds the
// difference that a scan makes to the totals.
type Tally struct {
	prices  Prices
	tariffs map[Day]func(*Label) *Tariff // by UTC day
	dates   calendar
	recent  int64 // replies after this time count toward a session's burn rate
	byKey   map[partKey]*part
	parts   []*part
}

// part is the use of one label on one local day, at one price.
type part struct {
	Session
	day    Day
	tariff *Tariff
}

type partKey struct {
	label         *Label
	local, priced Day
}

// NewTally splits days at midnight in now's zone.
func NewTally(prices Prices, now time.Time) *Tally {
	return &Tally{
		prices:  prices,
		tariffs: map[Day]func(*Label) *Tariff{},
		dates:   calendar{zone: now.Location()},
		recent:  now.Add(-BurnWindow).UnixMilli(),
		byKey:   map[partKey]*part{},
	}
}

// Add counts a request.
func (t *Tally) Add(e Event) {
	p := t.partOf(e)
	p.Started = min(p.Started, e.At)
	p.Last = max(p.Last, e.At)
	t.book(p, e.At, p.tariff.total(e))
}

// Remove takes back a request that was counted before.
func (t *Tally) Remove(e Event) {
	p := t.partOf(e)
	t.book(p, e.At, p.tariff.total(e).negated())
}

func (t *Tally) book(p *part, at int64, total Total) {
	p.Add(total)
	if at > t.recent && total.USD != 0 {
		p.Recent = append(p.Recent, Charge{At: at, USD: total.USD})
	}
}

func (t *Tally) partOf(e Event) *part {
	key := partKey{label: e.Label, local: t.dates.dayAt(e.At), priced: e.UTCDay()}
	p := t.byKey[key]
	if p == nil {
		if t.tariffs[key.priced] == nil {
			t.tariffs[key.priced] = t.prices.On(key.priced)
		}
		p = &part{Session: Session{Label: *e.Label, Started: e.At}, day: key.local}
		p.tariff = t.tariffs[key.priced](e.Label)
		p.Agent = ""
		p.Rules = 0
		p.Guessed = false
		t.byKey[key] = p
		t.parts = append(t.parts, p)
	}
	return p
}

// Rows are the totals by local day and label.
func (t *Tally) Rows() []Row {
	var set rowSet
	for _, p := range t.parts {
		row := Row{Day: p.day, Label: p.Label, Total: p.Total}
		row.Session = ""
		row.Region = ""
		row.Headless = false
		modelHasPrice := p.tariff.price.Tiers != nil
		if p.tariff.factor != 0 || !modelHasPrice {
			row.Tier = ""
		}
		set.add(row)
	}
	return set.rows
}

// Sessions are the totals by session, in no order.
func (t *Tally) Sessions() (sessions []Session) {
	set := sessionSet{}
	for _, p := range t.parts {
		if p.Label.Session != "" {
			set.add(p.Session)
		}
	}
	for _, session := range set {
		sessions = append(sessions, *session)
	}
	return sessions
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
	i, known := s.indexOf[key]
	if !known {
		if s.indexOf == nil {
			s.indexOf = map[rowKey]int{}
		}
		i = len(s.rows)
		s.indexOf[key] = i
		s.rows = append(s.rows, Row{Day: row.Day, Label: row.Label})
	}
	s.rows[i].Accrue(row.Total)
}
