package config

import (
	"strings"
	"time"

	"brimline/app/jsonc"
	"brimline/app/usage"
)

// Show is which side of a limit people are shown.
type Show string

// The two sides.
const (
	ShowUsed Show = "used"
	ShowLeft Show = "left"
)

// Preferences are the settings that every limit carries.
func (s Settings) Preferences() usage.Preferences {
	return usage.Preferences{WorkDays: s.WorkDays, ShowLeft: s.Show == ShowLeft}
}

func (p *parser) show(n jsonc.Node) Show {
	show := Show(strings.ToLower(p.Text(n)))
	if show != ShowUsed && show != ShowLeft {
		p.Fail(n, `must be "used" or "left"`)
	}
	return show
}

func (p *parser) workDays(n jsonc.Node) (days usage.WorkDays) {
	p.List(n, func(entry jsonc.Node) {
		first, last, ok := dayRange(p.Text(entry))
		if !ok {
			p.Fail(entry, `must hold days, such as "mon", or ranges, such as "mon-fri"`)
			return
		}
		days = days.With(last)
		for day := first; day != last; day = (day + 1) % 7 {
			days = days.With(day)
		}
	})
	return days
}

// dayRange reads "mon" or "mon-fri". A range may pass the weekend, as "sat-wed" does.
func dayRange(typed string) (first, last time.Weekday, ok bool) {
	from, to, isRange := strings.Cut(strings.ReplaceAll(typed, "–", "-"), "-")
	if !isRange {
		to = from
	}
	first, firstKnown := weekday(from)
	last, lastKnown := weekday(to)
	return first, last, firstKnown && lastKnown
}

// weekday takes an English name, whole or cut to three letters or more.
func weekday(typed string) (time.Weekday, bool) {
	name := strings.ToLower(strings.TrimSpace(typed))
	for day := time.Sunday; day <= time.Saturday; day++ {
		if len(name) >= 3 && strings.HasPrefix(strings.ToLower(day.String()), name) {
			return day, true
		}
	}
	return 0, false
}
