package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"brimline/app/guard"
	"brimline/app/host"
	"brimline/app/report"
	"brimline/app/text"
)

func guardCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "guard", GroupID: groupAgents,
		Short: "Pause Claude Code and Codex before a limit, and let them go on after the reset",
	}
	cmd.AddCommand(
		armCommand(a), disarmCommand(a), guardDaemonCommand(a), checkpointCommand(a), resumeCommand(a),
		guardReportCommand(a, "status", "Show the guard's state for this session's account", nil),
		guardReportCommand(a, "poll", "Take a reading, then show the guard's state", a.Refresh),
		guardReportCommand(a, "wait", "Block while the guard is paused, for scripts", a.waitOutPause),
	)
	return cmd
}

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
		v.Now = a.Host.Now()
		status, err := a.GuardStatus(v)
		if err != nil || status.State != guard.StatePause {
			return err
		}
		if first {
			fmt.Fprintf(a.Err, "brimline: waiting: %s is %s\n", status.Name, status.StateWords(v.Now))
		}
		if !host.Sleep(ctx, time.Second) {
			return ctx.Err()
		}
	}
}

func (a *App) showGuard(asJSON bool) error {
	v, fault := a.GuardView()
	if a.showWarnings(v.Settings.Warnings); fault != nil {
		a.showWarnings([]string{fault.Error()})
	}
	status, err := a.GuardStatus(v)
	if err != nil {
		return err
	}
	// An unreadable checkpoint must not hide the state; `guard resume` reports it.
	if found, _ := a.Guard.Checkpoints(a.Project().ID, 1); len(found) > 0 {
		status.Checkpoint = &found[0]
	}
	return a.show(asJSON, status, func(s *screen) { s.guardStatus(status, v.Now) })
}

func (s *screen) guardStatus(status report.GuardStatus, now time.Time) {
	stateTone := map[guard.State]tone{guard.StatePause: toneTrouble, guard.StateUnknown: toneWarning, guard.StateRun: toneStrong}[status.State]
	s.hanging(s.paint(stateTone, string(status.State))+"  ", text.Join(": ", status.Name, status.Words(now)))
	if status.Advice != nil {
		s.linef("%s", *status.Advice)
	}
	rows := [][]string{{"Armed", status.Scope()}}
	for _, other := range status.Others {
		rows = append(rows, []string{other.Name, other.Words(now)})
	}
	for _, held := range status.Held {
		rows = append(rows, []string{"Held", held.Words(now)})
	}
	if wallet := status.ExtraUsage; wallet != nil && wallet.Enabled {
		rows = append(rows, []string{"Extra usage", "on, so work past the limit is charged"})
	}
	if c := status.Checkpoint; c != nil {
		rows = append(rows, []string{"Checkpoint", text.Join(" · ", text.AgoExact(c.UpdatedAt, now), fmt.Sprintf("%d done", len(c.Done)), "next: "+text.Printable(c.Next, 200))})
	}
	lastHook := "never"
	if status.HookRanAt != nil {
		lastHook = text.AgoExact(*status.HookRanAt, now)
	}
	s.table(append(rows, []string{"Last hook", lastHook}))
}
