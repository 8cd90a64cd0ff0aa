package cli

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"brimline/app/guard"
	"brimline/app/report"
	"brimline/app/service"
	"brimline/app/usage"
)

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
	cmd.Flags().String("budget", "", "inside a session: end its turn after this many more points of a 5-hour window")
	cmd.Flags().String("keep", "", "leave this much of each 5-hour window unused, such as 50; 0 for none")
	cmd.Flags().String("at", "", "with --keep: only of the window that is running at this time, such as 08:00")
	cmd.Flags().String("keep-week", "", "leave this much of the week unused; 0 for none")
	force := cmd.Flags().Bool("force", false, "restart the daemon that arm started")
	cmd.Flags().Float64("mock-percent", 0, "try the guard on a made-up 5-hour window this full")
	cmd.Flags().Duration("mock-reset-in", 2*time.Minute, "when the made-up window resets")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		mock, err := mockFlags(cmd, a.Host.Now().UTC())
		if err != nil {
			return err
		}
		request := service.ArmRequest{Sessions: a.Sessions(), Task: *task, Mock: mock, Restart: *force}
		var reserveErr error
		request.Reserve, reserveErr = reserveFlags(cmd, a.Host.Now())
		if err := cmp.Or(reserveErr, pointsFlag(cmd, "budget", &request.Budget)); err != nil {
			return err
		}
		if request.Budget > 0 && len(request.Sessions) == 0 {
			const problem = "a budget is for one job: give it inside an agent's session, or use `brimline run --budget`"
			return usage.InputError(problem)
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

// mockFlags gives the mock that the flags ask for, or nil.
func mockFlags(cmd *cobra.Command, now time.Time) (mock *guard.Mock, err error) {
	flags := cmd.Flags()
	if !flags.Changed("mock-percent") && !flags.Changed("mock-reset-in") {
		return mock, nil
	}
	percent, _ := flags.GetFloat64("mock-percent")
	resetIn, _ := flags.GetDuration("mock-reset-in")
	valid := flags.Changed("mock-percent") && percent >= 0 && percent <= 100 && resetIn > 0 && resetIn <= maxMockReset
	if !valid {
		const problem = "a mock takes --mock-percent from 0 to 100, and --mock-reset-in above 0 and up to 5h"
		return nil, usage.InputError(problem)
	}
	return &guard.Mock{Percent: percent, At: now, ResetsAt: now.Add(resetIn + time.Second).Truncate(time.Second)}, nil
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
		problems := strings.Join(check.Problems, "\n")
		return errors.New("the guard is armed for scripts, but no agent will be held.\n" + problems)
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
		lifted, err := a.Disarm(sessions, *own)
		if err != nil {
			return err
		}
		if lifted != "" {
			a.showWarnings([]string{lifted})
		}
		return a.showGuard(*asJSON)
	}
	return cmd
}
