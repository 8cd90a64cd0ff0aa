package simulated

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"brimline/app/forecast"
	"brimline/app/forecast/share"
	"brimline/app/spend"
	"brimline/app/usage"
)

// TokensPerUSD is the output that a dollar buys of a model with no price.
const TokensPerUSD = 50_000

// Records are the ledger, the history and the stored shares. The zero value is empty.
type Records struct {
	mu       sync.Mutex
	days     map[spend.Day][]spend.Event
	labels   map[spend.Label]*spend.Label
	count    uint64
	history  map[string]*usage.History
	progress share.Progress
	// Saved has each window as it was last stored, by account id.
	Saved map[string]map[share.Ref]share.Window
}

// Keeper returns a real keeper of these records.
func (r *Records) Keeper(learner *forecast.Learner) *share.Keeper {
	return &share.Keeper{Store: r, Ledger: r, History: r, Learner: learner}
}

// Log adds a request, which must be no older than the last of its day on that account.
func (r *Records) Log(label spend.Label, at time.Time, tokens spend.Tokens) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.days == nil {
		r.days = map[spend.Day][]spend.Event{}
		r.labels = map[spend.Label]*spend.Label{}
	}
	if r.labels[label] == nil {
		r.labels[label] = &label
	}
	e := spend.Event{At: at.UnixMilli(), Label: r.labels[label], Tokens: tokens}
	r.days[e.UTCDay()] = append(r.days[e.UTCDay()], e)
	r.count++
}

// Dollars is output of that value.
func Dollars(usd float64) spend.Tokens { return spend.Tokens{Output: int64(usd * TokensPerUSD)} }

// Past is the earlier use of an account.
type Past struct {
	Account string
	// Days have one window each, and end at Until.
	Days  int
	Until time.Time
	Noise Noise
	// USDPerPoint is what a point of the 5-hour window holds on average, and WeekSize how many windows a week does.
	USDPerPoint, WeekSize float64
}

// AddPast logs and reads those days. They make up one week of their own.
func (r *Records) AddPast(random *rand.Rand, p Past) {
	const steps, step = 12, 15 * time.Minute
	week := usage.Limit{Seconds: usage.OneWeek, ResetsAt: p.Until}
	total := 0.0
	for ago := p.Days; ago > 0; ago-- {
		start := p.Until.AddDate(0, 0, -ago)
		window := usage.Limit{Seconds: usage.FiveHours, ResetsAt: start.Add(5 * time.Hour)}
		usd := p.USDPerPoint * (15 + 35*random.Float64()) / steps
		level := LogNormal(random, p.Noise.Window)
		used := 0.0
		for i := range steps {
			at := start.Add(time.Duration(i+1) * step)
			r.Log(spend.Label{Account: p.Account, Session: "past"}, at.Add(-time.Minute), Dollars(usd))
			points := usd / p.USDPerPoint * level * LogNormal(random, p.Noise.Stretch)
			used += points
			total += points
			window.ReadAt = at
			window.Percent = new(math.Floor(min(used, 100)))
			week.ReadAt = at
			week.Percent = new(math.Floor(total / p.WeekSize))
			_ = r.RecordHistory(p.Account, []usage.Limit{window, week})
		}
	}
}

// RecordHistory adds readings, which must come in order of time.
func (r *Records) RecordHistory(account string, limits []usage.Limit) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.history == nil {
		r.history = map[string]*usage.History{}
	}
	if r.history[account] == nil {
		r.history[account] = new(usage.History)
	}
	for _, limit := range limits {
		r.history[account].Of(limit).Record(limit)
	}
	return nil
}

// History implements share.History with all the readings.
func (r *Records) History(account string, _, _ time.Time) (copied usage.History, _ error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.history[account] != nil {
		for _, series := range r.history[account].Series {
			copied.Of(series.Limit()).Extend(series)
		}
	}
	return copied, nil
}

// ReadDay implements share.Ledger.
func (r *Records) ReadDay(day spend.Day, visit func(spend.Event)) error {
	r.mu.Lock()
	events := r.days[day]
	r.mu.Unlock()
	for _, e := range events {
		visit(e)
	}
	return nil
}

// DaysStamp implements share.Ledger.
func (r *Records) DaysStamp() (uint64, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.count, nil
}

// PricesHash implements share.Ledger.
func (*Records) PricesHash() uint64 { return 0 }

// Prices implements share.Ledger. No model has one.
func (*Records) Prices() (spend.Prices, error) { return spend.Prices{}, nil }

// SpendSessions implements share.Ledger.
func (*Records) SpendSessions() ([]spend.Session, spend.Basis, error) { return nil, spend.Basis{}, nil }

// SaveWindow implements share.Store.
func (r *Records) SaveWindow(account string, w share.Window) error {
	if r.Saved == nil {
		r.Saved = map[string]map[share.Ref]share.Window{}
	}
	if r.Saved[account] == nil {
		r.Saved[account] = map[share.Ref]share.Window{}
	}
	r.Saved[account][w.Ref()] = w
	return nil
}

// DeleteWindow implements share.Store.
func (r *Records) DeleteWindow(account string, ref share.Ref) error {
	delete(r.Saved[account], ref)
	return nil
}

// Windows implements share.Store.
func (r *Records) Windows(account string) (refs []share.Ref, _ error) {
	for ref := range r.Saved[account] {
		refs = append(refs, ref)
	}
	slices.SortFunc(refs, func(a, b share.Ref) int { return int(a.Start - b.Start) })
	return refs, nil
}

// Window implements share.Store.
func (r *Records) Window(account string, ref share.Ref) (share.Window, error) {
	return r.Saved[account][ref], nil
}

// Progress implements share.Store.
func (r *Records) Progress() (share.Progress, error) { return r.progress, nil }

// SaveProgress implements share.Store.
func (r *Records) SaveProgress(p share.Progress) error {
	r.progress = p
	return nil
}

// Costs implements share.Store. The Learner holds them.
func (*Records) Costs() (forecast.Costs, error) { return forecast.Costs{}, nil }

// Samples implements share.Store, which keeps none.
func (*Records) Samples(string) ([]forecast.Sample, error) { return nil, nil }

// SaveSamples implements share.Store.
func (*Records) SaveSamples(string, []forecast.Sample) error { return nil }

// Wallet implements share.Store, which keeps none.
func (*Records) Wallet(string) (share.Wallet, error) { return share.Wallet{}, nil }

// SaveWallet implements share.Store.
func (*Records) SaveWallet(string, share.Wallet) error { return nil }
