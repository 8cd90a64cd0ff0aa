package forecast

import (
	"cmp"
	"slices"
	"time"

	"brimline/app/usage"
)

// unfamiliarCost is how many times its weight a kind of use may cost before readings have measured it. In published
// logs, both a change of model and a move to headless use have doubled the cost.
const unfamiliarCost = 2

// Kind is a kind of use that a provider may charge at a rate of its own.
type Kind struct {
	Model    string `json:"model"`
	Headless bool   `json:"headless,omitempty"`
}

func compareKinds(a, b Kind) int {
	switch {
	case a.Model != b.Model:
		return cmp.Compare(a.Model, b.Model)
	case a.Headless == b.Headless:
		return 0
	case a.Headless:
		return 1
	}
	return -1
}

// Use is the value of some requests of one kind. CacheRead is the part of USD that is for reading the prompt cache.
type Use struct {
	Kind
	USD, CacheRead float64
}

func useOf(reply usage.Reply) Use {
	return Use{Kind: Kind{reply.Model, reply.Headless}, USD: reply.Weight, CacheRead: reply.CacheRead}
}

// Uses has at most one Use of each kind.
type Uses []Use

// With adds a use to that of its kind.
func (u Uses) With(more Use) Uses {
	for i := range u {
		if u[i].Kind == more.Kind {
			u[i].USD += more.USD
			u[i].CacheRead += more.CacheRead
			return u
		}
	}
	return append(u, more)
}

// USD is the value of all the uses.
func (u Uses) USD() (usd float64) {
	for _, use := range u {
		usd += use.USD
	}
	return usd
}

// Factors say, by model, how much more of a limit it uses than its API price suggests.
type Factors map[string]float64

// Of is 1 for a model of which nothing is known.
func (f Factors) Of(model string) float64 {
	factor := f[model]
	if factor > 0 {
		return factor
	}
	return 1
}

// Weights turn value into weight. The zero Weights take all use at its API price.
type Weights struct {
	Factors Factors `json:"factors,omitempty"`
	// Headless is the factor of headless use against interactive use, or 0 for no difference.
	Headless float64 `json:"headless,omitempty"`
	// CacheDiscount is the part of a cache read's price that the limit does not count, from 0 to under 1.
	CacheDiscount float64 `json:"cache_discount,omitempty"`
	// Scale makes weight equal to value over the account's recent use. 0 stands for 1.
	Scale float64 `json:"scale,omitempty"`
	// Familiar lists the kinds whose cost readings have measured.
	Familiar []Kind `json:"familiar,omitempty"`
}

// Of is the weight of some uses.
func (w Weights) Of(uses ...Use) (weight float64) {
	for _, use := range uses {
		factor := w.Factors.Of(use.Model)
		if use.Headless {
			factor *= cmp.Or(w.Headless, 1)
		}
		weight += factor * (use.USD - w.CacheDiscount*min(use.CacheRead, use.USD))
	}
	return weight * cmp.Or(w.Scale, 1)
}

// Weigh is the weight of a reply.
func (w Weights) Weigh(reply usage.Reply) float64 { return w.Of(useOf(reply)) }

// Surplus is how much more the uses may weigh because their kind is unfamiliar. With no familiar kind there is nothing
// to differ from, since the rate is then learned from this very use.
func (w Weights) Surplus(uses ...Use) (weight float64) {
	for _, use := range uses {
		if len(w.Familiar) > 0 && !slices.Contains(w.Familiar, use.Kind) {
			weight += (unfamiliarCost - 1) * w.Of(use)
		}
	}
	return weight
}

// Span is the time between two readings of a window: after From, up to and including To.
type Span struct {
	From, To time.Time
	// Points is the rise.
	Points float64
	Uses   Uses
	// LateUSD is the value logged in the span's last second, which the reading at To may not include yet.
	LateUSD float64
	// Incomplete means that another machine's log of this time is missing.
	Incomplete bool
}

// Window is one run of a limit, from 0% to its last reading.
type Window struct {
	Length time.Duration
	Spans  []Span
}
