package page

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"brimline/app/agent"
	"brimline/app/config"
	"brimline/app/guard"
	"brimline/app/report"
	"brimline/app/service"
	"brimline/app/setup/connect"
	"brimline/app/text"
	"brimline/app/usage"
)

// How much of the guard's past is listed.
const (
	pausesShown      = 8
	checkpointsShown = 5
)

type guardTab struct {
	Line string
	Tone tone
	Arm  field
	// Disarm is offered while only single sessions are armed, which the switch does not show.
	Disarm *field
	// HookRan is empty if no hook ever ran.
	HookRan      string
	HookProblems []string
	Install      connect.Snippet

	Accounts, Held, Pauses []entry
	Checkpoints            []checkpoint
	Settings               guardSettings
}

// entry is a line of a list, with a remark below it and a value at its end.
type entry struct {
	Title, Remark, Value string
	Tone                 tone
}

type checkpoint struct {
	guard.Checkpoint
	Saved string
}

func (st *state) guard() guardTab {
	state, err := st.Service.GuardState(st.View)
	st.note(err)
	hooks, _ := st.Service.CheckHooks(nil) // the Agents tab shows the fault
	g := guardTab{
		Line:         state.Line(),
		Tone:         toneQuiet,
		Arm:          st.armSwitch(state.AllSessions),
		Pauses:       st.pastPauses(),
		Checkpoints:  st.checkpoints(),
		Settings:     st.guardSettings(),
		HookProblems: hooks.Problems,
		Install: st.command(
			"hooks",
			"Hook Set-up Command",
			"An agent is held only through its hook. To add the hooks, run this once in a terminal.",
			"connect",
			"--guard",
		),
	}
	if state.HookRanAt != nil {
		g.HookRan = text.Ago(*state.HookRanAt, st.Now)
	}
	if state.Armed {
		g.Tone = toneCalm
		if len(g.HookProblems) > 0 {
			g.Tone = toneWatch
		}
		g.addAccounts(state.Accounts, st.Now)
	}
	if state.Armed && !state.AllSessions {
		g.Disarm = new(st.disarmButton())
	}
	for _, held := range state.Held {
		row := entry{
			Title: held.Project,
			Remark: held.Tool + " · " + text.Count(held.Calls, "call") + " held since " + text.Clock(
				held.Since,
				st.Now,
			),
		}
		if held.Until != nil {
			row.Value = "until " + text.Clock(*held.Until, st.Now)
		}
		g.Held = append(g.Held, row)
	}
	return g
}

func (g *guardTab) addAccounts(accounts []report.GuardAccount, now time.Time) {
	for _, account := range accounts {
		row := entry{Title: account.Name, Remark: account.Figures(), Value: text.Capital(account.StateWords(now))}
		if account.HookProblem != nil || account.WatchesNothing() || account.Phase == guard.PhaseCooldown ||
			account.Phase == guard.PhaseWarning {
			row.Tone = toneWatch
			g.Tone = toneWatch
		}
		g.Accounts = append(g.Accounts, row)
	}
}

func (st *state) armSwitch(on bool) field {
	return toggle(field{
		Name:  "armed",
		On:    on,
		Label: "Guard every session",
		Help: "Pauses " + text.List(
			agent.Names(agent.Guardable()),
		) + " just before a limit, and lets them go on after the reset.",
	}, func(ctx context.Context, on bool) error {
		if on {
			return st.Service.Arm(ctx, service.ArmRequest{})
		}
		return st.Service.Disarm(nil, false)
	})
}

func (st *state) disarmButton() field {
	return field{
		Name:    "disarm",
		Label:   "Sessions that armed themselves",
		Help:    "Disarming frees every call that is held.",
		Control: controlButton,
		Value:   "Disarm",
		apply:   func(context.Context, string) error { return st.Service.Disarm(nil, false) },
	}
}

func (st *state) pastPauses() []entry {
	pauses, err := st.Service.Guard.Pauses()
	st.note(err)
	var rows []entry
	for _, pause := range slices.Backward(pauses) {
		if !pause.End.After(st.Now) && len(rows) < pausesShown {
			rows = append(rows, entry{
				Title:  st.pausedName(pause.Account),
				Remark: text.Clock(pause.Start, st.Now) + " · " + pause.Words(),
				Value:  text.Span(pause.End.Sub(pause.Start)),
			})
		}
	}
	return rows
}

// pausedName is the provider's name for an account that is no longer listed, as while its provider is off.
func (st *state) pausedName(id string) string {
	if id == guard.MockAccount {
		return "Mock"
	}
	account, _ := usage.WithID(st.All, id)
	providerID, _, _ := strings.Cut(id, ":")
	info, _ := st.Catalog.Find(providerID)
	return cmp.Or(account.Name, info.Name, providerID)
}

func (st *state) checkpoints() []checkpoint {
	saved, err := st.Service.Guard.Checkpoints("", checkpointsShown)
	st.note(err)
	var rows []checkpoint
	for _, c := range saved {
		c.Task = cmp.Or(c.Task, "Unnamed task")
		rows = append(rows, checkpoint{c, text.Ago(c.UpdatedAt, st.Now)})
	}
	return rows
}

type guardSettings struct{ Reserve, Standing, FiveHour, Weekly, Pausing []field }

func (g guardSettings) fields() []field {
	return slices.Concat(g.Reserve, g.Standing, g.FiveHour, g.Weekly, g.Pausing)
}

func (st *state) guardSettings() guardSettings {
	const warnHelp = "Agents are told, once, to save their progress and start nothing large."
	g := st.Settings.Guard
	return guardSettings{
		Reserve: st.reserveFields(), Standing: st.standingReserves(),
		FiveHour: []field{
			st.numberSetting(
				"guard.threshold_warn",
				&g.ThresholdWarn,
				field{Label: "Warn at", Help: warnHelp, Unit: "%"},
			),
			st.numberSetting("guard.threshold_pause", &g.ThresholdPause, field{
				Label: "Pause at", Help: "Or earlier, if the limit would be spent before the next reading.", Unit: "%",
			}),
		},
		Weekly: []field{
			st.switchSetting(
				"guard.weekly_enabled",
				g.WeeklyEnabled,
				"Guard the week and other long limits",
				"Also a month, and one model's week. Such a pause can last for days.",
			),
			st.numberSetting("guard.weekly_threshold_warn", &g.WeeklyThresholdWarn, field{Label: "Warn at", Unit: "%"}),
			st.numberSetting(
				"guard.weekly_threshold_pause",
				&g.WeeklyThresholdPause,
				field{Label: "Pause at", Unit: "%"},
			),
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
		},
	}
}
