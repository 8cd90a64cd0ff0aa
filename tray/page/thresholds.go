package page

import (
	"slices"

	"brimline/app/config"
)

// guardSettings are the guard's keys of config.json, which the Guard tab keeps folded away.
type guardSettings struct{ Standing, FiveHour, Weekly, Pausing []field }

func (g guardSettings) fields() []field {
	return slices.Concat(g.Standing, g.FiveHour, g.Weekly, g.Pausing)
}

func (st *state) guardSettings() guardSettings {
	percent := func(key string, value float64, label, help string) field {
		return st.numberSetting("guard."+key, &value, field{Label: label, Help: help, Unit: "%"})
	}
	g := st.Settings.Guard
	return guardSettings{
		Standing: st.standingReserves(),
		FiveHour: []field{
			percent("threshold_warn", g.ThresholdWarn, "Warn at",
				"Agents are told, once, to save their progress and start nothing large."),
			percent("threshold_pause", g.ThresholdPause, "Pause at",
				"Or earlier, if the limit would be spent before the next reading."),
		},
		Weekly: []field{
			st.switchSetting("guard.weekly_enabled", g.WeeklyEnabled, "Guard the week and other long limits",
				"Also a month, and one model's week. Such a pause can last for days."),
			percent("weekly_threshold_warn", g.WeeklyThresholdWarn, "Warn at", ""),
			percent("weekly_threshold_pause", g.WeeklyThresholdPause, "Pause at", ""),
			st.numberSetting("guard.weekly_pause_within_hours", g.WeeklyPauseWithinHours, field{
				Label:       "Pause only if the reset is within",
				Help:        "Leave it empty to pause however far off the reset is.",
				Unit:        "hours",
				Placeholder: "–",
			}),
		},
		Pausing: []field{
			st.choiceSetting("guard.mode", field{
				Label: "While paused",
				Help:  "A held tool call costs no tokens, and goes on by itself.",
				Value: string(g.Mode),
				Options: []option{
					{string(config.ModeHold), "Hold each tool call"},
					{string(config.ModeStop), "End the turn"},
				},
			}),
			st.numberSetting("guard.cooldown_margin_seconds", &g.CooldownMarginSeconds, field{
				Label: "Wait after the reset", Help: "A margin for clocks that disagree.", Unit: "sec",
			}),
			st.switchSetting("keep_awake", st.Settings.KeepAwake, "Keep the computer awake",
				"It does not go to sleep by itself while a job is under way."),
		},
	}
}
