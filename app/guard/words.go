package guard

import (
	"time"

	"brimline/app/text"
)

// Words says how the account stands: "paused until 03:10 for the 5-hour limit · 5h 91% · week 40%".
func (s Status) Words(now time.Time) string {
	return text.Join(" · ", s.StateWords(now), s.Figures())
}

// StateWords is the first part of Words.
func (s Status) StateWords(now time.Time) string {
	switch s.Phase {
	case PhaseCooldown:
		return "paused until " + text.Clock(*s.ResumeAt, now) + " for the " + s.PauseReason.Words()
	case PhaseWarning:
		return "near the limit"
	case PhaseNormal:
		return "guarded"
	case PhaseWaiting:
		return "waiting for the first reading; work goes on"
	case PhaseLost:
		return "no recent reading; work goes on"
	}
	return "not guarded"
}

// Figures is the second part of Words.
func (s Status) Figures() string {
	figure := func(window string, percent *float64) string {
		if percent == nil {
			return ""
		}
		return window + " " + text.Percent(*percent)
	}
	figures := text.Join(" · ", figure("5h", s.FiveHourPercent), figure("week", s.WeeklyPercent))
	if s.Estimated {
		return text.Join(" · ", figures, "estimated")
	}
	return figures
}
