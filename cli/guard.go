package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"brimline/app/agent"
	"brimline/app/guard"
	"brimline/app/host"
	"brimline/app/report/guarding"
	"brimline/app/text"
)

func guardCommand(a *App) *cobra.Command {
	agents := text.List(agent.Names(agent.Guardable()))
	cmd := &cobra.Command{
		Use:     "guard",
		GroupID: groupAgents,
		Short:   "Pause " + agents + " before a limit, and let them go on after the reset",
	}
	cmd.AddCommand(
		armCommand(a), disarmCommand(a), allowCommand(a), guardDaemonCommand(a), checkpointCommand(a), resumeCommand(a),
		guardReportCommand(a, "status", "Show the guard's state for this session's account", nil),
		guardReportCommand(a, "poll", "Take a reading, then show the guard's state", a.Refresh),
		guardReportCommand(a, "wait", "Block while the guard is paused, for scripts", a.waitOutPause),
	)
	return cmd
}

// guardReportCommand builds a command that runs first, unless it is nil, and then shows the guard's state.
func guardReportCommand(a *App, use, short string, first func(context.Context) error) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if first != nil {
			if err := first(cmd.Context()); err != nil {
				return err
			}
		}
		return a.showGuard(*asJSON)
	}
	return cmd
}

func (a *App) waitOutPause(ctx context.Context) error {
	v, _ := a.GuardView() // showGuard reports the fault
	for first := true; ; first = false {
		arming, _ := a.Arming()
		if arming.Any(a.Host.Now()) {
			_ = a.AwaitReader(ctx) // showGuard says if nothing takes readings
		}
		v.Now = a.Host.Now()
		status, err := a.GuardStatus(v)
		if err != nil || status.State != guard.StatePause {
			return err
		}
		if first {
			fmt.Fprintf(a.Err, "brimline: waiting: %s is %s\n", status.Name, status.Status.StateWords(v.Now))
			if status.LongPause(v.Now) {
				fmt.Fprintln(a.Err, guard.WayOn)
			}
		}
		if !host.Sleep(ctx, time.Second) {
			return ctx.Err()
		}
	}
}

func (a *App) showGuard(asJSON bool) error {
	v, fault := a.GuardView()
	a.showWarnings(v.Settings.Warnings)
	if fault != nil {
		a.showWarnings([]string{fault.Error()})
	}
	state, err := a.GuardState(v)
	if err != nil {
		return err
	}
	// Inside an agent the output goes to the model, which must not see the titles of other sessions.
	if !asJSON && len(a.Sessions()) == 0 {
		a.AddTitles(v, state.GuardedSessions)
	}
	status := a.OwnStatus(v, state)
	// An unreadable checkpoint must not hide the state; `guard resume` reports it.
	found, _ := a.ProjectCheckpoints()
	if len(found) > 0 {
		status.Checkpoint = &found[0]
	}
	return a.show(asJSON, status, func(s *screen) { s.guardStatus(status, v.Now) })
}

var stateTones = map[guard.State]tone{
	guard.StatePause:   toneTrouble,
	guard.StateUnknown: toneWarning,
	guard.StateRun:     toneStrong,
}

func (s *screen) guardStatus(status guarding.GuardStatus, now time.Time) {
	word := string(status.State)
	stateTone := stateTones[status.State]
	if status.Protection == guarding.ProtectionNone {
		word = "NOT GUARDED"
	}
	if status.Protection == guarding.ProtectionNoReadings {
		word = string(guard.StateUnknown)
	}
	if status.Problem != nil && status.Protection != guarding.ProtectionPaused {
		stateTone = toneWarning
	}
	s.hanging(s.paint(stateTone, word)+"  ", text.Join(": ", status.Name, status.Words(now)))
	for _, problem := range status.Problems {
		s.linef("%s", s.paint(toneWarning, problem))
	}
	if status.Advice != nil && !strings.Contains(strings.Join(status.Problems, " "), *status.Advice) {
		s.linef("%s", *status.Advice)
	}
	rows := [][]string{{"Armed", status.Scope()}}
	for _, words := range append([]string{status.Reserve.Words}, status.Reserve.Standing...) {
		if words != "" {
			rows = append(rows, []string{"Reserve", words})
		}
	}
	if status.Budget != nil {
		used := fmt.Sprintf("%.0f of %g points used", status.Budget.Used, status.Budget.Points)
		rows = append(rows, []string{"Budget", used})
	}
	for _, other := range status.Others {
		rows = append(rows, []string{other.Name, other.Words(now)})
	}
	for _, held := range status.Held {
		rows = append(rows, []string{"Held", held.Words(now) + " · " + held.Session})
	}
	for _, session := range status.LetGo {
		rows = append(rows, []string{"Let go", session.Words(now)})
	}
	wallet := status.ExtraUsage
	if wallet != nil && wallet.Enabled {
		rows = append(rows, []string{"Extra usage", "on, so work past the limit is charged"})
	}
	if status.Checkpoint != nil {
		rows = append(rows, []string{"Checkpoint", progressWords(*status.Checkpoint, now)})
	}
	lastHook := "never"
	if status.HookRanAt != nil {
		lastHook = text.AgoExact(*status.HookRanAt, now)
	}
	s.table(append(rows, []string{"Last hook", lastHook}))
}

func guardDaemonCommand(a *App) *cobra.Command {
	return &cobra.Command{
		Use: "daemon", Hidden: true, Args: cobra.NoArgs,
		Short: "Take readings for as long as something is armed; `arm` starts this",
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			return a.ReadWhileArmed(ctx)
		},
	}
}
