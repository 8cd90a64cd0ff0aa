// Package field reads values out of undocumented JSON, where any key may be
// missing, null or of a new type, and one odd value must not spoil the others.
package field

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"brimline/app/text"
	"brimline/app/usage"
)

// Object parses a JSON object. Anything else, or only part of one, is not ok.
func Object(data []byte) (object gjson.Result, ok bool) {
	// Unlike gjson's own check, this one limits nesting.
	if !json.Valid(data) {
		return gjson.Result{}, false
	}
	object = gjson.ParseBytes(data)
	return object, object.IsObject()
}

// Number accepts a finite number, also one written as a string.
func Number(v gjson.Result) (n float64, ok bool) {
	digits := v.Raw
	if v.Type == gjson.String {
		digits = v.Str
	}
	n, err := strconv.ParseFloat(digits, 64)
	if err != nil || math.IsInf(n, 0) || math.IsNaN(n) {
		return 0, false
	}
	return n, true
}

// Figure is a number, or nil for a null. A missing key or another type is not ok.
func Figure(v gjson.Result) (figure *float64, ok bool) {
	if n, ok := Number(v); ok {
		return &n, true
	}
	return nil, v.Exists() && v.Type == gjson.Null
}

// Share is used as a percentage of limit, or nil without a limit to divide by.
func Share(used, limit gjson.Result) *float64 {
	part, known := Number(used)
	whole, _ := Number(limit)
	if !known || whole <= 0 {
		return nil
	}
	return new(100 * part / whole)
}

// Name is a string made safe to store and show, or "".
func Name(v gjson.Result) string { return text.Name(v.Str) }

// Time accepts RFC 3339, or a bare date as midnight UTC. Anything else is the zero time.
func Time(v gjson.Result) time.Time {
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if t, err := time.Parse(layout, v.Str); err == nil {
			return t.UTC()
		}
	}
	return time.Time{}
}

// Unix reads a count of units since 1970. Anything implausible is the zero time.
func Unix(v gjson.Result, unit time.Duration) time.Time {
	const year9999 = 253402300799e3
	n, _ := Number(v)
	milliseconds := n * float64(unit/time.Millisecond)
	if milliseconds <= 0 || milliseconds > year9999 {
		return time.Time{}
	}
	return time.UnixMilli(int64(milliseconds)).UTC()
}

// After is the time so many seconds from now. Anything but a positive number is the zero time.
func After(now time.Time, seconds gjson.Result) time.Time {
	if seconds.Int() <= 0 {
		return time.Time{}
	}
	return now.Add(time.Duration(seconds.Int()) * time.Second).Truncate(time.Second).UTC()
}

// Period is a limit that runs from start to end, either of which may be unknown.
func Period(start, end time.Time, percent *float64) usage.Limit {
	limit := usage.Limit{Percent: percent, ResetsAt: end}
	if !start.IsZero() && end.After(start) {
		limit.Seconds = int64(end.Sub(start).Round(time.Second) / time.Second)
	}
	return limit
}

// Title spells an id for people, so that a plan never seen before still has a
// name: "edu_plus" is "Edu Plus".
func Title(id string) string {
	words := strings.FieldsFunc(text.Name(id), func(r rune) bool { return r == '_' || r == '-' || r == ' ' })
	for i, word := range words {
		letters := []rune(word)
		letters[0] = unicode.ToUpper(letters[0])
		words[i] = string(letters)
	}
	return strings.Join(words, " ")
}

// Names spells ids for people where Title would be wrong.
type Names map[string]string

// Of is the listed name of an id, or else its Title.
func (n Names) Of(id string) string {
	if name, listed := n[id]; listed {
		return name
	}
	return Title(id)
}

// Capped shows use past an allowance as 100%. An absurd figure is left as it
// is, so that it is dropped and not mistaken for a spent plan.
func Capped(percent *float64) *float64 {
	if percent != nil && usage.PlausiblePercent(*percent) {
		return new(min(*percent, 100))
	}
	return percent
}

// Dollars is a wallet from amounts in US cents, either of which may be missing.
func Dollars(enabled bool, usedCents, limitCents gjson.Result) *usage.Wallet {
	dollars := func(amount gjson.Result) *float64 {
		if cents, ok := Number(amount); ok && cents >= 0 {
			return new(cents / 100)
		}
		return nil
	}
	return &usage.Wallet{Enabled: enabled, Used: dollars(usedCents), Limit: dollars(limitCents), Currency: new("USD")}
}

// Garbled reports whether a key that should hold a number holds something else than that or null.
func Garbled(v gjson.Result) bool {
	_, ok := Number(v)
	return !ok && v.Type != gjson.Null
}
