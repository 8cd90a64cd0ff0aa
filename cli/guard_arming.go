package cli

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"brimline/app/agent"
	"brimline/app/guard"
	"brimline/app/service"
	"brimline/app/usage"
)

const maxMockReset = time.Duration(usage.FiveHours) * time.Second

func armCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "arm", Args: cobra.NoArgs,
		Short:   "Guard this session or, from a terminal, every session",
		Example: "  brimline guard arm\n  brimline guard arm --mock-percent 91 --mock-reset-in 30s",
	}
	asJSON := jsonFlag(cmd)
	task := cmd.Flags().String("task", "", "what the work is, for its checkpoints")
	force := cmd.Flags().Bool("force", false, "restart the daemon that arm started")
	mockPercent := cmd.Flags().Float64("mock-percent", 0, "try the guard on a made-up 5-hour window this full")
	mockResetIn := cmd.Flags().Duration("mock-reset-in", 2*time.Minute, "when the made-up window resets")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var mock *guard.Mock
		if cmd.Flags().Changed("mock-percent") || cmd.Flags().Changed("mock-reset-in") {
			if !cmd.Flags().Changed("mock-percent") || !(*mockPercent >= 0 && *mockPercent <= 100) || *mockResetIn <= 0 || *mockResetIn > maxMockReset {
				return usage.InputError("a mock takes --mock-percent from 0 to 100, and --mock-reset-in above 0 and up to 5h")
			}
			now := a.Host.Now().UTC()
			mock = &guard.Mock{Percent: *mockPercent, At: now, ResetsAt: now.Add(*mockResetIn + time.Second).Truncate(time.Second)}
		}
		request := service.ArmRequest{Sessions: a.Sessions(), Task: *task, Mock: mock, Restart: *force}
		if err := a.Arm(cmd.Context(), request); err != nil {
			return err
		}
		if err := a.AwaitFirstReading(cmd.Context(), request); err != nil {
			return err
		}
		return cmp.Or(a.showGuard(*asJSON), a.reportHooks(request.Sessions))
	}
	return cmd
}

// reportHooks fails when none of the agents that were just armed can be held, and warns when some cannot.
func (a *App) reportHooks(sessions []agent.Session) error {
	check, err := a.CheckHooks(sessions)
	if check.NoneWorks {
		return errors.New("the guard is armed for scripts, but no agent will be held.\n" + strings.Join(check.Problems, "\n"))
	}
	a.showWarnings(check.Problems)
	return err
}

func disarmCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{Use: "disarm", Args: cobra.NoArgs, Short: "Stop guarding this session or, from a terminal, every session"}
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
