package report

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"brimline/app/text"
	"brimline/app/usage"
)

// clockLayouts are the ways to type a time of day.
var clockLayouts = []string{"15:04", "3pm", "3:04pm"}

// ParsePast reads a time in the past: "22:00", "10pm", "12h", "30d", "yesterday" or "2027-01-02". what names the input
// in the error.
func ParsePast(what, given string, now time.Time) (time.Time, error) {
	at := pastTime(strings.ToLower(strings.TrimSpace(given)), now)
	switch {
	case at.IsZero():
		const message = "%s takes a time such as 22:00, 12h, 30d, yesterday or %s, not %q"
		return at, usage.InputError(fmt.Sprintf(message, what, now.Format(time.DateOnly), text.Name(given)))
	case at.After(now):
		return at, usage.InputError(fmt.Sprintf("%s %s is in the future", what, text.Name(given)))
	case at.Before(now.AddDate(0, 0, -usage.HistoryDays-1)): // the oldest day counts from its midnight
		const message = "%s reaches back %d days at most, as readings are kept no longer"
		return at, usage.InputError(fmt.Sprintf(message, what, usage.HistoryDays))
	}
	return at, nil
}

// pastTime is zero for what it does not understand.
func pastTime(s string, now time.Time) time.Time {
	on := func(daysAgo, hour, minute int) time.Time {
		return time.Date(now.Year(), now.Month(), now.Day()-daysAgo, hour, minute, 0, 0, now.Location())
	}
	if daysAgo, named := map[string]int{"today": 0, "yesterday": 1}[s]; named {
		return on(daysAgo, 0, 0)
	}
	for _, layout := range clockLayouts {
		clock, err := time.Parse(layout, strings.ReplaceAll(s, " ", ""))
		if err != nil {
			continue
		}
		today := on(0, clock.Hour(), clock.Minute())
		if today.After(now) {
			return on(1, clock.Hour(), clock.Minute())
		}
		return today
	}
	for _, layout := range []string{time.DateOnly, "2006-01-02 15:04", "2006-01-02T15:04", time.RFC3339} {
		if at, err := time.ParseInLocation(layout, strings.ToUpper(s), now.Location()); err == nil {
			return at
		}
	}
	for unit, days := range map[string]int{"d": 1, "w": 7} {
		number, hasUnit := strings.CutSuffix(s, unit)
		n, err := strconv.ParseUint(number, 10, 16)
		if hasUnit && err == nil && n > 0 {
			return now.AddDate(0, 0, -days*int(n))
		}
	}
	if span, err := time.ParseDuration(s); err == nil && span > 0 {
		return now.Add(-span)
	}
	return time.Time{}
}

// ParseAhead reads a time of day, such as "08:00" or "8am", as the next one to come. what names the input in the error.
func ParseAhead(what, given string, now time.Time) (time.Time, error) {
	s := strings.ToLower(strings.ReplaceAll(given, " ", ""))
	for _, layout := range clockLayouts {
		clock, err := time.Parse(layout, s)
		// "8:00" could be morning or evening, so a 24-hour time needs both digits of its hour.
		if err != nil || (layout == "15:04" && len(s) < len(layout)) {
			continue
		}
		at := time.Date(now.Year(), now.Month(), now.Day(), clock.Hour(), clock.Minute(), 0, 0, now.Location())
		if !at.After(now) {
			at = time.Date(now.Year(), now.Month(), now.Day()+1, clock.Hour(), clock.Minute(), 0, 0, now.Location())
		}
		hour := clock.Hour()
		skipped := at.Hour() != hour
		repeated := at.Add(time.Hour).Hour() == hour || at.Add(-time.Hour).Hour() == hour
		if skipped || repeated {
			const message = "%s %s is ambiguous, because the clocks change then; choose an hour later"
			return at, usage.InputError(fmt.Sprintf(message, what, text.Name(given)))
		}
		return at, nil
	}
	const message = "%s takes a time of day that cannot be mistaken, such as 08:00, 20:00 or 8am, not %q"
	return time.Time{}, usage.InputError(fmt.Sprintf(message, what, text.Name(given)))
}
