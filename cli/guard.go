package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"brimline/app/agent"
	"brimline/app/guard"
	"brimline/app/host"
	"brimline/app/report"
	"brimline/app/service"
	"brimline/app/text"
	"brimline/app/usage"
)

func guardCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "guard",
		GroupID: groupAgents,
		Short: "Pause " + text.List(
			agent.Names(agent.Guardable()),
		) + " before a limit, and let them go on after the reset",
	}
	cmd.AddCommand(
		armCommand(a), disarmCommand(a), allowCommand(a), guardDaemonCommand(a), checkpointCommand(a), resumeCommand(a),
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
		arming, _ := a.Guard.Arming()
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
	// What a command prints in an agent goes to its model, which has no business with other sessions' titles.
	if !asJSON && len(a.Sessions()) == 0 {
		a.AddTitles(v, state.GuardedSessions)
	}
	status := a.OwnStatus(v, state)
	// An unreadable checkpoint must not hide the state; `guard resume` reports it.
	found, _ := a.Guard.Checkpoints(a.Project().ID, 1)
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

func (s *screen) guardStatus(status report.GuardStatus, now time.Time) {
	word := string(status.State)
	stateTone := stateTones[status.State]
	if status.Protection == report.ProtectionNone {
		word = "NOT GUARDED"
	} else if status.Protection == report.ProtectionNoReadings {
		word = string(guard.StateUnknown)
	}
	if status.Problem != nil && status.Protection != report.ProtectionPaused {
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
		rows = append(
			rows,
			[]string{"Budget", fmt.Sprintf("%.0f of %g points used", status.Budget.Used, status.Budget.Points)},
		)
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

const maxMockReset = time.Duration(usage.FiveHours) * time.Second

func armCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "arm",
		Args:  cobra.NoArgs,
		Short: "Guard this session or, from a terminal, every session",
		Example: "  brimline guard arm\n  brimline guard arm --keep 50 --at 08:00\n" +
			"  brimline guard arm --mock-percent 91 --mock-reset-in 30s",
	}
	asJSON := jsonFlag(cmd)
	task := cmd.Flags().String("task", "", "what the work is, for its checkpoints")
	cmd.Flags().
		String("budget", "", "inside a session: end its turn once it has used this many more points of a 5-hour window")
	cmd.Flags().String("keep", "", "leave this much of each 5-hour window unused, such as 50; 0 for none")
	cmd.Flags().String("at", "", "with --keep: only of the window that is running at this time, such as 08:00")
	cmd.Flags().String("keep-week", "", "leave this much of the week unused; 0 for none")
	force := cmd.Flags().Bool("force", false, "restart the daemon that arm started")
	mockPercent := cmd.Flags().Float64("mock-percent", 0, "try the guard on a made-up 5-hour window this full")
	mockResetIn := cmd.Flags().Duration("mock-reset-in", 2*time.Minute, "when the made-up window resets")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var mock *guard.Mock
		if cmd.Flags().Changed("mock-percent") || cmd.Flags().Changed("mock-reset-in") {
			if !cmd.Flags().Changed("mock-percent") || !(*mockPercent >= 0 && *mockPercent <= 100) ||
				*mockResetIn <= 0 ||
				*mockResetIn > maxMockReset {
				return usage.InputError(
					"a mock takes --mock-percent from 0 to 100, and --mock-reset-in above 0 and up to 5h",
				)
			}
			now := a.Host.Now().UTC()
			mock = &guard.Mock{
				Percent:  *mockPercent,
				At:       now,
				ResetsAt: now.Add(*mockResetIn + time.Second).Truncate(time.Second),
			}
		}
		request := service.ArmRequest{Sessions: a.Sessions(), Task: *task, Mock: mock, Restart: *force}
		var reserveErr error
		request.Reserve, reserveErr = reserveFlags(cmd, a.Host.Now())
		if err := cmp.Or(reserveErr, pointsFlag(cmd, "budget", &request.Budget)); err != nil {
			return err
		}
		if request.Budget > 0 && len(request.Sessions) == 0 {
			return usage.InputError(
				"a budget is for one job: give it inside an agent's session, or use `brimline run --budget`",
			)
		}
		if err := a.Arm(cmd.Context(), request); err != nil {
			return err
		}
		if err := a.AwaitFirstReading(cmd.Context(), request); err != nil {
			return err
		}
		return cmp.Or(a.showGuard(*asJSON), a.reportHooks(request))
	}
	return cmd
}

// reserveFlags gives the change of the reserve that the flags ask for, or nil.
func reserveFlags(cmd *cobra.Command, now time.Time) (change func(*guard.Reserve), err error) {
	var given guard.Reserve
	keep := cmd.Flag("keep")
	at := cmd.Flag("at")
	week := cmd.Flag("keep-week")
	var faults [3]error
	if keep.Changed {
		given.Keep, faults[0] = usage.ParseReserve("--keep", keep.Value.String())
	}
	if at.Changed {
		given.At, faults[1] = report.ParseAhead("--at", at.Value.String(), now)
	}
	if week.Changed {
		given.KeepWeek, faults[2] = usage.ParseReserve("--keep-week", week.Value.String())
	}
	switch {
	case at.Changed && !keep.Changed:
		return nil, usage.InputError("--at needs --keep, as in --keep 50 --at 08:00")
	case !keep.Changed && !week.Changed:
		return nil, nil
	}
	return func(r *guard.Reserve) {
		if keep.Changed {
			r.Keep = given.Keep
			r.At = given.At.UTC()
		}
		if week.Changed {
			r.KeepWeek = given.KeepWeek
		}
	}, cmp.Or(faults[:]...)
}

// reportHooks fails when none of the agents that were just armed can be held, and warns when some cannot.
func (a *App) reportHooks(request service.ArmRequest) error {
	check, err := a.CheckHooks(request.Sessions)
	if check.NoneWorks {
		return errors.New(
			"the guard is armed for scripts, but no agent will be held.\n" + strings.Join(check.Problems, "\n"),
		)
	}
	a.showWarnings(check.Problems)
	return err
}

func disarmCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "disarm",
		Args:  cobra.NoArgs,
		Short: "Stop guarding this session or, from a terminal, every session",
	}
	asJSON := jsonFlag(cmd)
	own := cmd.Flags().Bool("own", false, "undo only this session's own arming, not one from a terminal")
	cmd.RunE = func(*cobra.Command, []string) error {
		sessions := a.Sessions()
		if len(sessions) == 0 && *own {
			return usage.InputError("--own is for an agent's session, and this is none")
		}
		if err := a.Disarm(sessions, *own); err != nil {
			return err
		}
		return a.showGuard(*asJSON)
	}
	return cmd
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
