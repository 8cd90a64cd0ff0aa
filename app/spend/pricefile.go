package spend

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"brimline/app/jsonc"
	"brimline/app/text"
	"brimline/app/usage"
)

const (
	// TableVersion is the format of a price file.
	TableVersion  = 1
	maxRate       = 100_000
	maxMultiplier = 100
)

// ParseTable reads a price file, which a person may have written.
func ParseTable(data []byte) (Table, error) {
	table := Table{Models: map[string][]Price{}}
	source, err := text.Decode(data)
	if err != nil || len(bytes.TrimSpace(source)) == 0 {
		return table, err
	}
	decoder, root, err := jsonc.Decode(source)
	if err != nil {
		return table, err
	}
	p := priceParser{decoder}
	version := 0.0
	p.Object(root, func(n jsonc.Node) {
		switch n.Key {
		case "version":
			version = p.Number(n, 0, math.MaxInt32)
		case "date":
			table.Date = p.date(n)
		case "tiers":
			table.Tiers = p.tiers(n)
		case "models":
			p.Object(n, func(model jsonc.Node) { p.addModel(table, model) })
		default:
			p.Fail(n, `is an unknown key; prices go under "models"`)
		}
	})
	if version > TableVersion {
		const tooNew = "was written for a newer Brimline (format %g; this one reads %d)"
		return table, fmt.Errorf(tooNew, version, TableVersion)
	}
	return table, p.Err
}

type priceParser struct{ *jsonc.Decoder }

// addModel takes one price, or a list of prices with different dates.
func (p priceParser) addModel(table Table, n jsonc.Node) {
	id := ModelID(text.Name(n.Key))
	if table.Models[id] != nil {
		p.Fail(n, "names the model "+id+" a second time")
	}
	var prices []Price
	if n.IsList() {
		p.List(n, func(entry jsonc.Node) { prices = append(prices, p.price(entry)) })
	} else {
		prices = []Price{p.price(n)}
	}
	slices.SortFunc(prices, func(a, b Price) int { return cmp.Compare(a.From, b.From) })
	table.Models[id] = slices.CompactFunc(prices, func(a, b Price) bool { return a.From == b.From })
	if len(table.Models[id]) < len(prices) {
		p.Fail(n, `has two prices with the same "from"`)
	}
}

func (p priceParser) price(entry jsonc.Node) (price Price) {
	rates := map[string]float64{}
	p.Object(entry, func(n jsonc.Node) {
		switch n.Key {
		case "input", "cache_read", "cache_write", "cache_write_1h", "output":
			rates[n.Key] = p.Number(n, 0, maxRate)
		case "from":
			price.From = p.date(n)
		case "tiers":
			price.Tiers = p.tiers(n)
		case "long_context":
			price.LongContext = p.longContext(n)
		default:
			const keys = "input, cache_read, cache_write, cache_write_1h, output, from, long_context, tiers"
			p.Fail(n, "is an unknown key; choose from "+keys)
		}
	})
	firstOf := func(keys ...string) float64 {
		for _, key := range keys {
			if rate, given := rates[key]; given {
				return rate
			}
		}
		p.Fail(entry, `needs both "input" and "output"`)
		return 0
	}
	price.Rates = Rates{
		Input: firstOf("input"), Output: firstOf("output"), CacheRead: firstOf("cache_read", "input"),
		CacheWrite: firstOf("cache_write", "input"), CacheWrite1h: firstOf("cache_write_1h", "cache_write", "input"),
	}
	return price
}

func (p priceParser) longContext(object jsonc.Node) *LongContext {
	var long LongContext
	p.Object(object, func(n jsonc.Node) {
		switch n.Key {
		case "over":
			long.Over = int64(p.Number(n, 1000, 1e9))
		case "input":
			long.Input = p.multiplier(n)
		case "output":
			long.Output = p.multiplier(n)
		default:
			p.Fail(n, "is an unknown key; choose from over, input, output")
		}
	})
	if long.Over == 0 || long.Input == 0 || long.Output == 0 {
		p.Fail(object, `needs "over", "input" and "output"`)
	}
	return &long
}

func (p priceParser) tiers(object jsonc.Node) map[string]float64 {
	tiers := map[string]float64{}
	p.Object(object, func(n jsonc.Node) {
		if n.Key == "" {
			p.Fail(object, "has a tier without a name")
		}
		tiers[text.Name(n.Key)] = p.multiplier(n)
	})
	return tiers
}

func (p priceParser) multiplier(n jsonc.Node) float64 { return p.Number(n, 0.01, maxMultiplier) }

func (p priceParser) date(n jsonc.Node) string {
	date := p.Text(n)
	if _, err := ParseDay(date); err != nil {
		p.Fail(n, fmt.Sprintf(`must be a date such as "2027-01-31", not %q`, text.Name(date)))
	}
	return date
}

// BuiltInTable joins the price files that the providers carry. Its date is that of the oldest.
func BuiltInTable(catalog usage.Catalog) (Table, error) {
	whole := Table{Tiers: map[string]float64{}, Models: map[string][]Price{}}
	for _, provider := range catalog {
		table, err := ParseTable(provider.ModelPrices)
		if err != nil {
			return whole, fmt.Errorf("the built-in prices of %s: %w", provider.Name, err)
		}
		maps.Copy(whole.Tiers, table.Tiers)
		maps.Copy(whole.Models, table.Models)
		if table.Date != "" {
			whole.Date = min(cmp.Or(whole.Date, table.Date), table.Date)
		}
	}
	return whole, nil
}
