// Package text turns values into words, and keeps foreign text harmless.
package text

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	unicodeenc "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var address = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\s"'<>()@]+@[^\s"'<>()@]+`) })

// WithoutAddresses replaces each email address in a message.
func WithoutAddresses(message string) string { return address().ReplaceAllString(message, "<address>") }

// Decode returns a file that a person may have edited as UTF-8 without a byte-order mark.
func Decode(data []byte) ([]byte, error) {
	decoded, _, err := transform.Bytes(unicodeenc.BOMOverride(transform.Nop), data)
	return decoded, err
}

// Span gives the two largest units of d: "6d 2h", "1h 12m", "4m", "20s".
func Span(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d >= day:
		return twoUnits(int64(d/day), "d", int64(d%day/time.Hour), "h")
	case d >= time.Hour:
		return twoUnits(int64(d/time.Hour), "h", int64(d%time.Hour/time.Minute), "m")
	case d >= time.Minute:
		return fmt.Sprintf("%dm", d/time.Minute)
	}
	return fmt.Sprintf("%ds", max(d, 0)/time.Second)
}

func twoUnits(large int64, largeUnit string, small int64, smallUnit string) string {
	if small == 0 {
		return fmt.Sprintf("%d%s", large, largeUnit)
	}
	return fmt.Sprintf("%d%s %d%s", large, largeUnit, small, smallUnit)
}

// Clock gives t in now's zone, with as much of the date as tells it apart from today.
func Clock(t, now time.Time) string {
	t = t.In(now.Location())
	switch {
	case t.Year() == now.Year() && t.YearDay() == now.YearDay():
		return t.Format("15:04")
	case t.After(now) && t.Sub(now) < 6*24*time.Hour:
		return t.Format("Mon 15:04")
	}
	return t.Format("Jan 2 15:04")
}

// Percent gives a whole percentage, with a decimal under 1% so that a little use never reads as none.
// It does not round up to 90, from which a limit is called almost spent.
func Percent(p float64) string {
	if p > 0 && p < 0.95 {
		return strconv.FormatFloat(max(p, 0.1), 'f', 1, 64) + "%"
	}
	if p < 90 {
		p = min(p, 89)
	}
	return strconv.FormatFloat(math.Round(p), 'f', 0, 64) + "%"
}

// Count gives n with its noun: "1 session", "4 sessions".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Capital gives a phrase a capital first letter.
func Capital(phrase string) string {
	first, size := utf8.DecodeRuneInString(phrase)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + phrase[size:]
}

// Sentence gives a phrase, such as an error's text, a capital and a full stop.
func Sentence(phrase string) string {
	if phrase == "" {
		return ""
	}
	return strings.TrimSuffix(Capital(phrase), ".") + "."
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}

// List joins names for a sentence: "A", "A and B", "A, B and C".
func List(names []string) string {
	last := max(len(names)-1, 0)
	return Join(" and ", strings.Join(names[:last], ", "), strings.Join(names[last:], ""))
}

// Ago is "4m ago" or "just now". It counts no seconds, which would redraw the menu and the page all the time.
func Ago(t, now time.Time) string {
	if now.Sub(t).Abs() < time.Minute {
		return "just now"
	}
	return AgoExact(t, now)
}

// AgoExact is "4m ago" or "20s ago", for an answer that is printed once.
func AgoExact(t, now time.Time) string { return Span(now.Sub(t).Abs()) + " ago" }

// Newline is the line ending that a file uses.
func Newline(file string) string {
	if strings.Contains(file, "\r\n") {
		return "\r\n"
	}
	return "\n"
}
