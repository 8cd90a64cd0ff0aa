package guard

import (
	"slices"
	"strings"
	"time"

	"brimline/app/text"
	"brimline/app/usage"
)

// longPause is longer than any pause for a 5-hour window.
const longPause = 6 * time.Hour

// WayOn says how to work before a pause ends.
const WayOn = "To go on sooner, use an account with room (`brimline room`), let one session go on with " +
	"`brimline guard allow`, or free them all with `brimline guard disarm`."

// DamageWords tells the user that the record of what is guarded was lost.
const DamageWords = "armed.json was damaged, so what it guarded is no longer guarded. " +
	"In a terminal, run `brimline guard arm` to turn the guard on again, or `brimline guard disarm` to leave it off."

var adjectives = map[string]string{"5h": "5-hour", "1h": "1-hour", "day": "daily", "week": "weekly", "month": "monthly"}

// limitWords names limits in a sentence: "5-hour and Opus weekly limits".
func limitWords(titles ...string) string {
	var names []string
	for _, title := range titles {
		window := strings.LastIndexByte(title, ' ') + 1
		adjective, known := adjectives[title[window:]]
		if known {
			title = title[:window] + adjective
		}
		names = append(names, title)
	}
	if len(names) > 1 {
		return text.List(names) + " limits"
	}
	return text.List(names) + " limit"
}

// Words names the cause of the pause: "5-hour limit", or "reserve on the 5-hour limit".
func (p Pause) Words() string {
	if p.ForReserve {
		return "reserve on the " + limitWords(p.Limits...)
	}
	return limitWords(p.Limits...)
}

// Words says how far the session may go: "until the 5-hour limit reaches 96%".
func (a Allowance) Words() string {
	var ceilings []string
	for _, c := range a.Ceilings {
		if c.Percent <= 100 {
			ceilings = append(ceilings, "the "+limitWords(c.Limit)+" reaches "+text.Percent(c.Percent))
		}
	}
	if len(ceilings) == 0 {
		return "past the limit, where use may be charged"
	}
	return "until " + strings.Join(ceilings, " or ")
}

// StateWords says how the account stands: "paused until 03:10 for the 5-hour limit".
func (s Status) StateWords(now time.Time) string {
	switch {
	case s.Phase == PhaseCooldown:
		return "paused " + s.UntilWords(now)
	case s.Excuse != nil && *s.Excuse == ExcuseTyped:
		return "the reserve pauses other sessions, but not one that you type in"
	case s.Excuse != nil:
		return "paused, but this session is allowed to go on"
	case s.Phase == PhaseWaiting:
		return "waiting for the first reading; work goes on"
	case s.Phase == PhaseLost:
		return "no recent reading; work goes on"
	case s.Phase == PhaseIdle || s.WatchesNothing():
		return "not guarded"
	}
	words := []string{"guarded"}
	if s.Phase == PhaseWarning {
		words[0] = s.NearWords()
	}
	for _, limit := range s.Limits {
		if limit.ResumeAt != nil && now.Before(*limit.ResumeAt) {
			until := text.Clock(shownEnd(limit.ResetsAt, limit.ResumeAt, now), now)
			words = append(words, "paused until "+until+" for the "+limitWords(limit.Name)+" only")
		} else if limit.Reserve > 0 {
			words = append(words, limit.ReserveWords())
		}
	}
	return strings.Join(words, "; ")
}

// NearWords says what a warning is about.
func (s Status) NearWords() string {
	if s.NearReserve {
		return "near the reserve"
	}
	return "near the limit"
}

// ReserveWords says when a reserve will pause work: "pauses at 40% of the 5-hour limit to keep the reserve".
func (l LimitStatus) ReserveWords() string {
	return "pauses at " + text.Percent(100-l.Reserve) + " of the " + limitWords(l.Name) + " to keep the reserve"
}

// UntilWords gives a pause's end and cause: "until 03:10 for the 5-hour limit".
func (s Status) UntilWords(now time.Time) string {
	cause := " for the "
	if s.ForReserve {
		cause = " to keep the reserve on the "
	}
	return "until " + text.Clock(s.Until(now), now) + cause + limitWords(s.PauseLimits...)
}

// PauseWords is UntilWords with the figures behind the pause, and the reason if it came under the threshold:
// "until 03:10 for the 5-hour limit, early at ~87%, as the work under way could overrun it".
func (s Status) PauseWords(now time.Time) string {
	var figures []string
	for _, limit := range s.Limits {
		if slices.Contains(s.PauseLimits, limit.Name) {
			figures = append(figures, limit.figure())
		}
	}
	switch {
	case len(figures) == 0:
		return s.UntilWords(now)
	case s.Early && s.ForReserve:
		return s.UntilWords(now) + ", early at " + text.List(figures) + ", as the work under way could cut into it"
	case s.Early:
		return s.UntilWords(now) + ", early at " + text.List(figures) + ", as the work under way could overrun it"
	}
	return s.UntilWords(now) + ", at " + text.List(figures)
}

// AllowWords gives the aim and the arguments of the command that lets a paused session go on.
func (s Status) AllowWords() (aim, arguments string) {
	if s.spent() {
		return "To go on past the limit, where use may be charged", "guard allow --paid"
	}
	return "To go on", "guard allow"
}

// WatchesNothing reports that the settings leave out every limit that the account has.
func (s Status) WatchesNothing() bool {
	return len(s.Limits) > 0 && !slices.ContainsFunc(s.Limits, func(l LimitStatus) bool { return l.Watched })
}

// Figures gives each limit's figure: "5h 91% · week 40%".
func (s Status) Figures() string {
	var figures []string
	for _, limit := range s.Limits {
		figure := limit.Name + " " + limit.figure()
		switch {
		case limit.Age > 0:
			figure += " (read " + text.Span(limit.Age) + " ago)"
		case limit.Basis == usage.BasisOld:
			figure += " (an old reading)"
		}
		if s.Armed && !limit.Watched {
			figure += " (not watched)"
		}
		figures = append(figures, figure)
	}
	return text.Join(" · ", figures...)
}

func (l LimitStatus) figure() string {
	return usage.Figure{Percent: l.Percent, Basis: l.Basis, ShowLeft: l.ShowLeft}.String()
}

// holdWords is a notification's sentence about a pause.
func (s Status) holdWords(now time.Time) string {
	words := "Held " + s.UntilWords(now) + "."
	if s.LongPause(now) {
		return words + " " + WayOn
	}
	return words
}

// LongPause reports a pause that has over 6 hours to run.
func (s Status) LongPause(now time.Time) bool {
	return s.ResumeAt != nil && s.ResumeAt.Sub(now) > longPause
}
