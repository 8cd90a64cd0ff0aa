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
	Weights
	Sizes map[string]Size `json:"sizes,omitempty"` // by Limit.Key
}

// Take records what the windows of a limit say. Their last rate stands in until a Meter has measured one.
func (c *AccountCosts) Take(limit usage.Limit, fit Fit) {
	if fit.Size.USD == 0 {
		return
	}
	if c.Sizes == nil {
		c.Sizes = map[string]Size{}
	}
	c.Sizes[limit.Key()] = fit.Size
	c.seed(limit.Key(), fit.Recent)
}

func (c *AccountCosts) seed(key string, rate Rate) {
	if c.Recent[key] != (Rate{}) || rate == (Rate{}) {
		return
	}
	if c.Recent == nil {
		c.Recent = map[string]Rate{}
	}
	c.Recent[key] = rate
}

// Cost is what logged use costs of one limit now.
type Cost struct {
	// PerUSD is the points that one unit of weight uses, or 0 while that is unknown.
	PerUSD float64
	// Learned is false while PerUSD is unknown, or only derived from the 5-hour limit's.
	Learned bool
	// StdErr is the standard error of PerUSD, as a share of it: from 0.2 when settled to 1 when barely known.
	StdErr float64
	// Allowance is how many times its estimate the use since a reading may turn out to be.
	Allowance float64
	// Most is the highest PerUSD that is plausible for the plan, and Typical a guess from the plan alone.
	Most, Typical float64
	// Unlogged is the points a second that rose lately with no log to explain them.
	Unlogged float64
}

const (
	// leastStdErr is the error that remains however much is known, since the cost of the same work keeps moving.
	leastStdErr = 0.2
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
	cost := Cost{PerUSD: rate.perWeight(), StdErr: 1, Allowance: size.Allowance(), Most: MostPerUSD(account, limit)}
	cost.Learned = cost.PerUSD > 0
	switch {
	case size.USD > 0:
		cost.StdErr = min(math.Hypot(leastStdErr, min(samplePoints/rate.Points, size.StdErr+leastStdErr)), 1)
	case cost.Learned:
		cost.StdErr = min(math.Hypot(leastStdErr, samplePoints/rate.Points), 1)
	case limit.Key() != fiveHours.Key():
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
