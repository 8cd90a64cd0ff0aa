package forecast

import (
	"math"
	"time"

	"brimline/app/usage"
)

// Costs is the content of costs.json: all that is known of what logged use costs.
type Costs struct {
	Accounts map[string]AccountCosts `json:"accounts"` // by id
}

// AccountCosts is what was learned of one account, on one plan.
type AccountCosts struct {
	Plan string `json:"plan,omitempty"`
	// PlanSince is when the account was seen to move to that plan, if it was.
	PlanSince time.Time `json:"plan_since,omitzero"`
	// Recent follows the last minutes of use, by Limit.Key.
	Recent map[string]Rate `json:"recent,omitempty"`
	Usual
}

// Usual is what weeks of readings say.
type Usual struct {
	Factors Factors         `json:"factors,omitempty"`
	Sizes   map[string]Size `json:"sizes,omitempty"` // by Limit.Key
}

// Factors say, by model, how much more of a limit it uses than its API price suggests.
// Use is weighed in API dollars times that factor, which averages 1 over the account's use.
type Factors map[string]float64

// Of is 1 for a model of which nothing is known.
func (f Factors) Of(model string) float64 {
	factor := f[model]
	if factor > 0 {
		return factor
	}
	return 1
}

// Size is how many API dollars one window of a limit holds. The zero Size is unknown.
type Size struct {
	USD float64 `json:"usd"`
	// Doubt is the likely error of USD, as a share of it.
	Doubt float64 `json:"doubt"`
	// Sittings counts the 5-hour stretches of work that it rests on.
	Sittings int `json:"sittings"`
	// BeforeUSD is what it held until ChangedAt, when the evidence of a change is strong.
	BeforeUSD float64   `json:"before_usd,omitempty"`
	ChangedAt time.Time `json:"changed_at,omitzero"`
}

// PerUSD is the points that a dollar used at a time, or 0 when that is unknown.
func (s Size) PerUSD(at time.Time) float64 {
	usd := s.USD
	if at.Before(s.ChangedAt) {
		usd = s.BeforeUSD
	}
	if usd <= 0 {
		return 0
	}
	return 100 / usd
}

// Cost is what logged use costs of one limit now.
type Cost struct {
	// PerUSD is the points that one API dollar uses, or 0 while that is unknown.
	PerUSD float64
	// Learned is false while PerUSD is unknown, or only derived from the 5-hour limit's.
	Learned bool
	// Doubt is the likely error of PerUSD, as a share of it: from 0.2 when settled to 1 when barely known.
	Doubt float64
	// Most is the highest PerUSD that is plausible for the plan, and Typical a guess from the plan alone.
	Most, Typical float64
	// Unlogged is the points a second that rose lately with no log to explain them.
	Unlogged float64
}

const (
	// wander is how far the cost of the same work strays from its average within an hour, as a standard deviation.
	wander = 0.2
	// typicalOverLeast is how many times the least plausible size a window usually holds.
	typicalOverLeast = 5
)

var fiveHours = usage.Limit{Seconds: usage.FiveHours}

// Cost follows recent use, and leans on the usual size as much as on one sample.
func (c AccountCosts) Cost(account usage.NamedAccount, limit usage.Limit) Cost {
	rate := c.Recent[limit.Key()]
	size := c.Sizes[limit.Key()]
	if size.USD > 0 {
		rate = Rate{Points: rate.Points + samplePoints, Weight: rate.Weight + samplePoints*size.USD/100}
	}
	cost := Cost{PerUSD: rate.perWeight(), Doubt: 1, Most: MostPerUSD(account, limit)}
	cost.Learned = cost.PerUSD > 0
	if size.USD > 0 {
		cost.Doubt = min(math.Hypot(wander, min(samplePoints/rate.Points, size.Doubt+wander)), 1)
	} else if cost.Learned {
		cost.Doubt = min(math.Hypot(wander, samplePoints/rate.Points), 1)
	} else if limit.Key() != fiveHours.Key() {
		cost.PerUSD = c.Cost(account, fiveHours).PerUSD * usage.TypicalScale(limit)
	}
	cost.PerUSD = min(cost.PerUSD, cost.Most)
	cost.Typical = cost.Most / typicalOverLeast
	return cost
}

// Scale is the points of a limit that one point of the 5-hour window uses.
func (c AccountCosts) Scale(limit usage.Limit) float64 {
	short := c.Sizes[fiveHours.Key()].USD
	long := c.Sizes[limit.Key()].USD
	if short > 0 && long > 0 {
		return short / long
	}
	return usage.TypicalScale(limit)
}

// MostPerUSD bounds what is believed of a limit's cost. Plans hold several times more than it allows:
// a tenth of the monthly price in 5 hours ($1 where the price is unknown), and 5 times that in a week.
func MostPerUSD(account usage.NamedAccount, limit usage.Limit) float64 {
	leastUSD := 1.0
	if price, known := account.Info.PlanPrices[account.Plan]; known {
		leastUSD = max(price/10, 0.25)
	}
	if limit.AccountWide() {
		leastUSD /= usage.TypicalScale(limit)
	}
	return 100 / leastUSD
}
