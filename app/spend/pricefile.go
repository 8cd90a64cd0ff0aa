package spend

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"brimline/app/text"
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
	tree, err := text.ParseJSONC(source)
	if err != nil {
		return table, err
	}
	tree.Standardize()
	root := gjson.ParseBytes(tree.Pack())
	if version := root.Get("version").Int(); version > TableVersion {
		return table, fmt.Errorf("was written for a newer Brimline (format %d; this one reads %d)", version, TableVersion)
	}
	return table, eachKey(root, func(key string, value gjson.Result) (err error) {
		switch key {
		case "version":
		case "date":
			table.Date, err = parseDate(value)
		case "tiers":
			table.Tiers, err = parseTiers(value)
		case "models":
			err = eachKey(value, table.addModel)
		default:
			err = errors.New(`unknown key; prices go under "models"`)
		}
		return err
	})
}

// eachKey visits an object's members in lower case, and puts the key before any error.
func eachKey(object gjson.Result, visit func(key string, value gjson.Result) error) (err error) {
	if !object.IsObject() {
		return errors.New("must be an object in { }")
	}
	seen := map[string]bool{}
	object.ForEach(func(name, value gjson.Result) bool {
		key := strings.ToLower(text.Name(name.Str))
		if err = errors.New("appears twice"); !seen[key] {
			seen[key], err = true, visit(key, value)
		}
		if err != nil {
			err = fmt.Errorf("%q: %w", key, err)
		}
		return err == nil
	})
	return err
}

func (t *Table) addModel(model string, value gjson.Result) error {
	id := ModelID(model)
	if t.Models[id] != nil {
		return fmt.Errorf("names the model %s a second time", id)
	}
	var prices []Price
	starts := map[string]bool{}
	for _, entry := range value.Array() {
		price, err := parsePrice(entry)
		if err != nil {
			return err
		}
		if starts[price.From] {
			return errors.New(`has two prices with the same "from"`)
		}
		starts[price.From], prices = true, append(prices, price)
	}
	slices.SortFunc(prices, func(a, b Price) int { return cmp.Compare(a.From, b.From) })
	t.Models[id] = prices
	return nil
}

func parsePrice(entry gjson.Result) (Price, error) {
	const unset = -1
	p := Price{Rates: Rates{unset, unset, unset, unset, unset}}
	rates := map[string]*float64{"input": &p.Input, "cache_read": &p.CacheRead, "cache_write": &p.CacheWrite,
		"cache_write_1h": &p.CacheWrite1h, "output": &p.Output}
	err := eachKey(entry, func(key string, value gjson.Result) (err error) {
		switch {
		case rates[key] != nil:
			*rates[key], err = parseNumber(value, 0, maxRate)
		case key == "from":
			p.From, err = parseDate(value)
		case key == "tiers":
			p.Tiers, err = parseTiers(value)
		case key == "long_context":
			p.LongContext, err = parseLongContext(value)
		default:
			err = errors.New("unknown key; choose from input, cache_read, cache_write, cache_write_1h, output, from, long_context, tiers")
		}
		return err
	})
	if err == nil && (p.Input == unset || p.Output == unset) {
		err = errors.New(`needs both "input" and "output"`)
	}
	orElse := func(rate *float64, fallback float64) {
		if *rate == unset {
			*rate = fallback
		}
	}
	orElse(&p.CacheRead, p.Input)
	orElse(&p.CacheWrite, p.Input)
	orElse(&p.CacheWrite1h, p.CacheWrite)
	return p, err
}

func parseLongContext(object gjson.Result) (*LongContext, error) {
	var long LongContext
	err := eachKey(object, func(key string, value gjson.Result) (err error) {
		switch key {
		case "over":
			_, err = parseNumber(value, 1000, 1e9)
			long.Over = value.Int()
		case "input":
			long.Input, err = parseMultiplier(value)
		case "output":
			long.Output, err = parseMultiplier(value)
		default:
			err = errors.New("unknown key; choose from over, input, output")
		}
		return err
	})
	if err == nil && (long.Over == 0 || long.Input == 0 || long.Output == 0) {
		err = errors.New(`needs "over", "input" and "output"`)
	}
	return &long, err
}

func parseTiers(object gjson.Result) (map[string]float64, error) {
	tiers := map[string]float64{}
	return tiers, eachKey(object, func(tier string, value gjson.Result) (err error) {
		if tier == "" {
			return errors.New("needs a name")
		}
		tiers[tier], err = parseMultiplier(value)
		return err
	})
}

func parseMultiplier(value gjson.Result) (float64, error) {
	return parseNumber(value, 0.01, maxMultiplier)
}

func parseNumber(value gjson.Result, least, most float64) (float64, error) {
	if value.Type != gjson.Number || value.Num < least || value.Num > most {
		return 0, fmt.Errorf("must be a number from %g to %.0f, not %s", least, most, text.Name(value.Raw))
	}
	return value.Num, nil
}

func parseDate(value gjson.Result) (string, error) {
	if _, err := ParseDay(value.Str); err != nil {
		return "", fmt.Errorf(`must be a date such as "2027-01-31", not %s`, text.Name(value.Raw))
	}
	return value.Str, nil
}
