package report

import (
	"fmt"
	"strconv"

	"brimline/app/forecast"
	"brimline/app/guard"
	"brimline/app/text"
	"brimline/app/usage"
)

// WithSizes lets the pick weigh a job against each limit. On a guarded account, what lies past the pause is not free.
func (v View) WithSizes(costs func() forecast.Costs, arming guard.Arming) View {
	v.Need.Scale = func(a usage.NamedAccount, l usage.Limit) float64 { return costs().Accounts[a.ID].Scale(l) }
	v.Need.Withheld = func(a usage.NamedAccount, l usage.Limit) float64 {
		settings := v.Settings.Guard
		switch {
		case !arming.Watches(a.Provider, a.Folders, v.Now):
		case l.Window() == usage.WindowSession:
			return 100 - settings.ThresholdPause
		case settings.WeeklyEnabled:
			return 100 - settings.WeeklyThresholdPause
		}
		return 0
	}
	return v
}

// needWords is " for 20 points", or empty when no size was given.
func (v View) needWords() string {
	switch v.Need.Points {
	case 0:
		return ""
	case 1:
		return " for 1 point"
	}
	return " for " + strconv.FormatFloat(v.Need.Points, 'f', -1, 64) + " points"
}

// smallJobAdvice is for a plan that is too far along for open-ended work, yet is not full.
func (v View) smallJobAdvice() string {
	if v.Need.Points > 0 {
		return ""
	}
	v.Need.Points = usage.SmallJob
	room, found := v.Pick()
	if !found {
		return ""
	}
	return fmt.Sprintf(
		"A small job would still fit on %s: give its size, as in `--need %d`.",
		room.Name,
		usage.SmallJob,
	)
}

// freeWords is "63% of its 5h window is free, and 38% of its week, where the job takes about 4%".
func (v View) freeWords(room usage.Room) string {
	var parts []string
	for _, l := range room.Limits {
		if !room.Binds(l) {
			continue
		}
		part := fmt.Sprintf(
			"%s of its %s is free",
			text.Percent(v.Need.Free(room.NamedAccount, l, v.Now)),
			windowNoun(l),
		)
		if l.Window() != usage.WindowSession {
			part += " (the job takes about " + text.Percent(v.Need.Of(room.NamedAccount, l)) + ")"
		}
		parts = append(parts, part)
	}
	return text.List(parts)
}
