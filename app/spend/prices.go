package spend

import (
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	million     = 1e6
	ticksPerUSD = 1e10
	searchUSD   = 0.01
)

// Rates are USD per million tokens.
type Rates struct {
	Input        float64 `json:"input"`
	CacheRead    float64 `json:"cache_read"`
	CacheWrite   float64 `json:"cache_write"`
	CacheWrite1h float64 `json:"cache_write_1h"`
	Output       float64 `json:"output"`
}

// LongContext multiplies the rates of a whole request whose prompt is over a size.
type LongContext struct {
	Over   int64   `json:"over"`
	Input  float64 `json:"input"` // cache rates too
	Output float64 `json:"output"`
}

// Price is what a model costs from a UTC day on.
type Price struct {
	From string `json:"from,omitempty"` // a date; "" is from the beginning
	Rates
	LongContext *LongContext       `json:"long_context,omitempty"`
	Tiers       map[string]float64 `json:"tiers,omitempty"` // multipliers, by speed tier or region
}

// Table is the content of one price file.
type Table struct {
	Date   string             `json:"date,omitempty"`
	Tiers  map[string]float64 `json:"tiers,omitempty"` // for models that do not list the tier
	Models map[string][]Price `json:"models"`          // by ModelID, oldest price first
}

// Prices are all the tables. The user's come first, and fetched ones only fill gaps.
type Prices struct {
	User, BuiltIn, Fetched Table
}

// BuiltIn is the Source of a quote from the embedded table.
const BuiltIn = "built-in"

// Quote is a model's price on one day.
type Quote struct {
	Model  string `json:"model"`
	Source string `json:"source"` // "user", "built-in" or "fetched"
	Price
}

// Quote finds the price of exactly that model; one with a similar name may cost something else.
func (p Prices) Quote(model string, day Day) (Quote, bool) {
	id := ModelID(model)
	// Grok's client adds "-build" to the names of ordinary models, and Antigravity leaves "-preview" out.
	for _, id := range []string{id, strings.TrimSuffix(id, "-build"), id + "-preview"} {
		if quote, found := p.quote(id, day.String()); found {
			return quote, true
		}
	}
	return Quote{}, false
}

func (p Prices) quote(id, date string) (quote Quote, found bool) {
	tiers := map[string]float64{}
	maps.Copy(tiers, p.BuiltIn.Tiers)
	maps.Copy(tiers, p.User.Tiers)
	sources := []string{"fetched", BuiltIn, "user"}
	for i, table := range []Table{p.Fetched, p.BuiltIn, p.User} {
		for _, price := range slices.Backward(table.Models[id]) {
			if price.From <= date {
				maps.Copy(tiers, price.Tiers)
				quote = Quote{Model: id, Source: sources[i], Price: price}
				found = true
				break
			}
		}
	}
	quote.Tiers = tiers
	return quote, found
}

// List quotes every model that has a price on the day, by name.
func (p Prices) List(day Day) []Quote {
	var ids []string
	for _, table := range []Table{p.Fetched, p.BuiltIn, p.User} {
		ids = slices.AppendSeq(ids, maps.Keys(table.Models))
	}
	slices.Sort(ids)
	quotes := []Quote{}
	for _, id := range slices.Compact(ids) {
		if quote, found := p.quote(id, day.String()); found {
			quotes = append(quotes, quote)
		}
	}
	return quotes
}

// ModelID removes what does not change a price: a provider's prefix, a date, a cloud's version and "[1m]".
func ModelID(model string) string {
	id := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(model)), "[1m]")
	id = id[strings.LastIndexByte(id, '/')+1:]
	if _, bare, prefixed := strings.Cut(id, "anthropic."); prefixed {
		id = strings.TrimSuffix(strings.TrimSuffix(bare, ":0"), "-v1")
	}
	if strings.HasPrefix(id, "claude-") { // as Copilot and OpenRouter spell them: "claude-opus-4.7-1m"
		id = strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(id, "-internal"), "-1m"), ".", "-")
	}
	for _, layout := range []string{"-20060102", "@20060102", "-2006-01-02"} {
		cut := len(id) - len(layout)
		if cut > 0 {
			if _, err := time.Parse(layout, id[cut:]); err == nil {
				return id[:cut]
			}
		}
	}
	return id
}

// Tariff prices the requests of one label on one day. The zero Tariff knows no price.
type Tariff struct {
	price  Price
	factor float64
}

// Tariff finds how a label's requests are priced. A speed tier with no known multiplier leaves them unpriced.
func (p Prices) Tariff(label *Label, day Day) Tariff {
	quote, found := p.Quote(label.Model, day)
	if !found || label.Route.OnThisMachine() {
		return Tariff{}
	}
	t := Tariff{price: quote.Price, factor: 1}
	if label.Tier != "" {
		t.factor = quote.Tiers[label.Tier]
	}
	if factor, dearer := quote.Tiers[label.Region]; dearer {
		t.factor *= factor
	}
	return t
}

// On is Tariff for one day. It looks each price up once, since many labels share one.
func (p Prices) On(day Day) func(*Label) *Tariff {
	type priced struct {
		route               Route
		model, tier, region string
	}
	known := map[priced]*Tariff{}
	return func(label *Label) *Tariff {
		key := priced{label.Route, label.Model, label.Tier, label.Region}
		tariff := known[key]
		if tariff == nil {
			tariff = new(p.Tariff(label, day))
			known[key] = tariff
		}
		return tariff
	}
}

// Value is what an event would cost at API prices, in USD.
func (t Tariff) Value(e Event) (usd float64, priced bool) {
	if e.Ticks > 0 {
		return float64(e.Ticks) / ticksPerUSD, true
	}
	r := t.price.Rates
	input := float64(e.Input)*r.Input + float64(e.CacheRead)*r.CacheRead +
		float64(e.CacheWrite)*r.CacheWrite + float64(e.CacheWrite1h)*r.CacheWrite1h
	output := float64(e.Output) * r.Output
	long := t.price.LongContext
	if long != nil && e.Prompt()/(1+e.ExtraCalls) > long.Over {
		input *= long.Input
		output *= long.Output
	}
	if t.factor == 0 {
		return 0, false
	}
	return (input+output)*t.factor/million + float64(e.Searches)*searchUSD, true
}

// Weight is Value with a mid-range model's rates standing in for unknown ones.
// It estimates how much of a plan a reply used, and is never shown.
func (t Tariff) Weight(e Event) float64 {
	usd, priced := t.Value(e)
	if !priced {
		standIn := Rates{Input: 4, CacheRead: 0.2, CacheWrite: 5, CacheWrite1h: 8, Output: 20}
		usd, _ = Tariff{price: Price{Rates: standIn}, factor: 1}.Value(e)
	}
	return usd
}
