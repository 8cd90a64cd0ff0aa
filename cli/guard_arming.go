package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"brimline/app/guard"
	"brimline/app/host"
	"brimline/app/usage"
	"brimline/cache"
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
		if err := a.arm(cmd.Context(), *task, mock, *force); err != nil {
			return err
		}
		return cmp.Or(a.showGuard(*asJSON), a.checkHooks())
	}
	return cmd
}

func (a *App) arm(ctx context.Context, task string, mock *guard.Mock, restart bool) error {
	task, err := guard.CleanText("--task", task)
	if err != nil {
		return err
	}
	if err := a.rememberSelectedFolders(ctx); err != nil {
		return err
	}
	sessions, project := a.agentSessions(), a.project()
	err = a.Folder.ChangeArming(func(arming *guard.Arming) {
		if len(sessions) == 0 {
			arming.ArmAll(task)
		}
		for _, s := range sessions {
			arming.Set(s.key, guard.Session{AccountRef: s.AccountRef, Armed: true, Task: cmp.Or(task, arming.Sessions[s.key].Task), Project: project.ID}, a.Host.Now())
		}
		if mock != nil {
			if arming.Mock = mock; len(sessions) > 0 {
				mock.Session = sessions[0].key
			}
		}
		if restart {
			arming.Restarts++
		}
	})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, guard.FirstReadingWait)
	defer cancel()
	if restart {
		a.waitForGuardDaemonToEnd(ctx)
	}
	return a.awaitFirstReading(ctx, mock != nil)
}

// awaitFirstReading keeps some process taking readings until the guard has
// judged one, or it is clear that none can be had. Running out of time is no failure.
func (a *App) awaitFirstReading(ctx context.Context, mock bool) error {
	asked := a.Host.Now().Truncate(time.Second)
	request, err := a.Folder.RequestRefresh()
	if err != nil {
		return err
	}
	defer a.Folder.AnswerRefresh([]string{request})
	for {
		if err := a.ensureReader(ctx); err != nil {
			return err
		}
		answered := a.Folder.RefreshAnswered(request)
		v, err := a.load()
		if err != nil {
			return err
		}
		status, err := a.guardStatus(v)
		// The answer also waits for the logs, whose first scan can be long. Only
		// the answer shows that some other process is not a `refresh`, and will stay.
		read := a.Folder.Taken(cache.RoleGuardDaemon) && status.ValidUntil != nil && status.Phase != guard.PhaseWaiting && !status.ValidUntil.Before(asked.Add(guard.FreshFor))
		if err != nil || status.Mock || answered || (read && !mock) || !host.Sleep(ctx, lookInterval) {
			return err
		}
	}
}

func disarmCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{Use: "disarm", Args: cobra.NoArgs, Short: "Stop guarding this session or, from a terminal, every session"}
	asJSON := jsonFlag(cmd)
	own := cmd.Flags().Bool("own", false, "undo only this session's own arming, not one from a terminal")
	cmd.RunE = func(*cobra.Command, []string) error {
		if err := a.disarm(*own); err != nil {
			return err
		}
		return a.showGuard(*asJSON)
	}
	return cmd
}

func (a *App) disarm(onlyOwn bool) error {
	now, sessions := a.Host.Now(), a.agentSessions()
	if len(sessions) == 0 && onlyOwn {
		return usage.InputError("--own is for an agent's session, and this is none")
	}
	if len(sessions) == 0 {
		return a.Folder.DisarmAll(now)
	}
	return a.Folder.ChangeArming(func(arming *guard.Arming) {
		for _, s := range sessions {
			if arming.Set(s.key, guard.Session{AccountRef: s.AccountRef}, now); onlyOwn {
				delete(arming.Sessions, s.key)
			}
		}
	})
}
