package guard

import (
	"slices"
	"strings"
	"time"

	"brimline/app/text"
)

// longPause is more than any 5-hour window's pause.
const longPause = 6 * time.Hour

var adjectives = strings.NewReplacer(
	"5h",
	"5-hour",
	"1h",
	"1-hour",
	"day",
	"daily",
	"week",
	"weekly",
	"month",
	"monthly",
)

// limitWords names limits in a sentence: "5-hour and Opus weekly limits". Files of 0.1.0 have only the reason.
func limitWords(titles []string, reason Reason) string {
	if len(titles) == 0 {
		titles = map[Reason][]string{ReasonFiveHour: {"5h"}, ReasonWeekly: {"week"}, ReasonBoth: {"5h", "week"}}[reason]
	}
	var names []string
	for _, title := range titles {
		window := strings.LastIndexByte(title, ' ') + 1
		names = append(names, title[:window]+adjectives.Replace(title[window:]))
	}
	if len(names) > 1 {
		return text.List(names) + " limits"
	}
	return text.List(names) + " limit"
}

// Words names the limits behind the pause.
func (p Pause) Words() string { return limitWords(p.Limits, p.Reason) }

// StateWords says how the account stands: "paused until 03:10 for the 5-hour limit".
func (s Status) StateWords(now time.Time) string {
	switch {
	case s.Phase == PhaseCooldown:
		return "paused " + s.UntilWords(now)
	case s.Phase == PhaseWaiting:
		return "waiting for the first reading; work goes on"
	case s.Phase == PhaseLost:
		return "no recent reading; work goes on"
	case s.Phase == PhaseIdle || s.WatchesNothing():
		return "not guarded"
	}
	words := []string{"guarded"}
	if s.Phase == PhaseWarning {
		words[0] = "near the limit"
	}
	for _, limit := range s.Limits {
		if limit.ResumeAt != nil && now.Before(*limit.ResumeAt) {
			words = append(
				words,
				"paused until "+text.Clock(*limit.ResumeAt, now)+" for the "+limitWords(
					[]string{limit.Name},
					"",
				)+" only",
			)
		}
	}
	return strings.Join(words, "; ")
}

// UntilWords is about a pause: "until 03:10 for the 5-hour limit".
func (s Status) UntilWords(now time.Time) string {
	cause := " for the "
	if s.ForReserve {
		cause = " to keep the reserve on the "
	}
	return "until " + text.Clock(*s.ResumeAt, now) + cause + limitWords(s.PauseLimits, *s.PauseReason)
}

// WatchesNothing reports that the settings leave out every limit that the account has.
func (s Status) WatchesNothing() bool {
	return len(s.Limits) > 0 && !slices.ContainsFunc(s.Limits, func(l LimitStatus) bool { return l.Watched })
}

// Figures gives each limit's: "5h 91% · week 40%".
func (s Status) Figures() string {
	var figures []string
	for _, limit := range s.Limits {
		figure := limit.Name + " " + text.Percent(limit.Percent)
		if s.Armed && !limit.Watched {
			figure += " (not watched)"
		}
		figures = append(figures, figure)
	}
	if s.Estimated {
		figures = append(figures, "estimated")
	}
	return text.Join(" · ", figures...)
}

// WayOn says how to work before a pause ends.
const WayOn = "To go on sooner, use an account with room (`brimline room`), or lift the pause with `brimline guard disarm`."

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
