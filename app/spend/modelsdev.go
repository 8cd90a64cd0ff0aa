package spend

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"brimline/app/text"
	"brimline/app/usage"
)

// modelsDevCost is in USD per million tokens.
type modelsDevCost struct {
	Input      float64        `json:"input"`
	Output     float64        `json:"output"`
	CacheRead  float64        `json:"cache_read"`
	CacheWrite float64        `json:"cache_write"`
	Long       *modelsDevCost `json:"context_over_200k"`
}

// ParseModelsDev reads the makers' own prices from models.dev's list. Resellers
// list the same models at other prices, and are left out.
func ParseModelsDev(data []byte, catalog usage.Catalog) (Table, error) {
	var makers map[string]struct {
		Models map[string]struct{ Cost modelsDevCost }
	}
	// A field of an unexpected type spoils only its own model.
	if _, broken := errors.AsType[*json.SyntaxError](json.Unmarshal(data, &makers)); broken {
		return Table{}, errors.New("the answer is not JSON")
	}
	table := Table{Models: map[string][]Price{}}
	for _, provider := range catalog {
		models := makers[provider.PriceList.Maker].Models
		for _, name := range slices.Sorted(maps.Keys(models)) { // a model's plain name sorts before its dated ones
			id := ModelID(text.Name(name))
			price, ok := models[name].Cost.price(provider.PriceList.HourWriteFactor)
			if ok && table.Models[id] == nil && id == ModelID(id) {
				table.Models[id] = []Price{price}
			}
		}
	}
	if len(table.Models) == 0 {
		return Table{}, errors.New("the answer has no prices in a form that Brimline knows")
	}
	return table, nil
}

func (c modelsDevCost) price(hourWriteFactor float64) (Price, bool) {
	p := Price{
		Rates: Rates{
			Input:      c.Input,
			CacheRead:  cmp.Or(c.CacheRead, c.Input),
			CacheWrite: cmp.Or(c.CacheWrite, c.Input),
			Output:     c.Output,
		},
	}
	p.CacheWrite1h = cmp.Or(c.Input*hourWriteFactor, p.CacheWrite)
	rates := []float64{p.Input, p.CacheRead, p.CacheWrite, p.CacheWrite1h, p.Output}
	if slices.Min(rates) <= 0 || slices.Max(rates) > maxRate {
		return Price{}, false
	}
	if c.Long != nil {
		long := LongContext{Over: 200_000, Input: c.Long.Input / c.Input, Output: c.Long.Output / c.Output}
		if min(long.Input, long.Output) >= 1 && max(long.Input, long.Output) <= maxMultiplier {
			p.LongContext = &long
		}
	}
	return p, true
}

// FillingGapsOf keeps the models that the built-in table lacks, and those fetched
// earlier. A price that has changed applies from today, so past days keep their value.
func (t Table) FillingGapsOf(known Prices, today Day) Table {
	models := map[string][]Price{}
	maps.Copy(models, known.Fetched.Models)
	for id, prices := range t.Models {
		price := prices[0]
		earlier := slices.Clone(models[id])
		switch {
		case len(earlier) == 0:
			models[id] = prices
		case earlier[len(earlier)-1].Rates != price.Rates:
			price.From = today.String()
			models[id] = append(slices.DeleteFunc(earlier, func(p Price) bool { return p.From >= price.From }), price)
		}
	}
	maps.DeleteFunc(models, func(id string, _ []Price) bool { return known.BuiltIn.Models[id] != nil })
	return Table{Date: today.String(), Models: models}
}
