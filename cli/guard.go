package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"brimline/app/config"
	"brimline/app/guard"
	"brimline/app/host"
	"brimline/app/report"
	"brimline/app/text"
	"brimline/app/usage"
	"brimline/cache"
	"brimline/cli/hook"
)

func guardCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "guard", GroupID: groupAgents,
		Short: "Pause Claude Code and Codex before a limit, and let them go on after the reset",
	}
	cmd.AddCommand(
		armCommand(a), disarmCommand(a), guardDaemonCommand(a), checkpointCommand(a), resumeCommand(a),
		guardReportCommand(a, "status", "Show the guard's state for this session's account", nil),
		guardReportCommand(a, "poll", "Take a reading, then show the guard's state", a.refresh),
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

// agentSession is an agent's session that this command runs in.
type agentSession struct {
	guard.AccountRef
	key string
}

// agentSessions is empty in a terminal. It has two when one agent was started
// by another, since nothing says which is the inner one.
func (a *App) agentSessions() []agentSession {
	var sessions []agentSession
	control, _ := a.Folder.GuardControl() // it only tells which spelling of a folder is in use
	for _, client := range guard.Clients() {
		if id := a.Host.Getenv(client.SessionVariable); id != "" {
			sessions = append(sessions, agentSession{hook.SeatOf(client, control, a.Catalog, a.Host), guard.SessionKey(id)})
		}
	}
	return sessions
}

// caller is the agent's session or, in a terminal, the main plan with no session.
func (a *App) caller(v report.View) agentSession {
	if sessions := a.agentSessions(); len(sessions) > 0 {
		return sessions[0]
	}
	main, _ := v.Main()
	for _, account := range append([]usage.NamedAccount{main}, v.All...) {
		if _, ok := guard.ClientOf(account.Provider); ok {
			return agentSession{AccountRef: guard.AccountRef{Provider: account.Provider, Folder: account.Folder().Path}}
		}
	}
	return agentSession{AccountRef: hook.SeatOf(guard.Clients()[0], guard.Control{}, a.Catalog, a.Host)}
}

func (a *App) guardStatus(v report.View) (report.GuardStatus, error) {
	g, err := v.Guard(a.Folder)
	caller := a.caller(v)
	return g.Status(caller.AccountRef, caller.key, a.Folder.Taken(cache.RoleWriter)), err
}

// guardView outlasts a broken config.json or usage.json, as the hook does: a pause stands without them.
func (a *App) guardView() (report.View, error) {
	settings, settingsErr := a.Folder.Settings()
	if settingsErr != nil {
		settings = config.Defaults(a.Catalog)
		for id := range settings.Providers {
			settings.Providers[id] = true
		}
	}
	snapshot, err := a.Folder.Snapshot()
	return report.NewView(snapshot, settings, a.Catalog, a.Host, report.Caller{}), errors.Join(settingsErr, err)
}

func (a *App) waitOutPause(ctx context.Context) error {
	v, _ := a.guardView() // showGuard reports the fault
	for first := true; ; first = false {
		v.Now = a.Host.Now()
		status, err := a.guardStatus(v)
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
	v, fault := a.guardView()
	if a.showWarnings(v.Settings.Warnings); fault != nil {
		a.showWarnings([]string{fault.Error()})
	}
	status, err := a.guardStatus(v)
	if err != nil {
		return err
	}
	// One that cannot be read must not hide the state; `guard resume` reports it.
	if found, _ := a.Folder.Checkpoints(a.project().ID, 1); len(found) > 0 {
		status.Checkpoint = &found[0]
	}
	return a.show(asJSON, status, func(s *screen) { s.guardStatus(status, v.Now) })
}

func (s *screen) guardStatus(status report.GuardStatus, now time.Time) {
	stateTone := map[guard.State]tone{guard.StatePause: toneTrouble, guard.StateUnknown: toneWarning, guard.StateRun: toneStrong}[status.State]
	s.hanging(s.paint(stateTone, string(status.State))+"  ", report.Join(": ", status.Name, status.Words(now)))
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
		rows = append(rows, []string{"Checkpoint", report.Join(" · ", ago(c.UpdatedAt, now), fmt.Sprintf("%d done", len(c.Done)), "next: "+text.Printable(c.Next, 200))})
	}
	lastHook := "never"
	if status.HookRanAt != nil {
		lastHook = ago(*status.HookRanAt, now)
	}
	s.table(append(rows, []string{"Last hook", lastHook}))
}

func ago(t, now time.Time) string { return text.Span(now.Sub(t)) + " ago" }
