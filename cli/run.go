package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"brimline/app/agent"
	"brimline/app/report"
	"brimline/app/service"
	"brimline/app/usage"
)

// exitBudget is the code of a run that was stopped at its budget.
const exitBudget = 5

func runCommand(a *App) *cobra.Command {
	programs := strings.Join(agent.IDs(agent.Runnable()), "|")
	cmd := &cobra.Command{
		Use:     "run [flags] -- " + programs + " ARGS...",
		GroupID: groupAgents,
		Short:   "Start an agent on an account where its job can finish, and guard it",
		Long: "Picks an account with room for the job, waiting if there is none, and starts the command on it, as `env` would.\n" +
			"The exit code is the agent's, or 5 if it was stopped at its budget. Sizes are in points of a 5-hour window.",
		Example: "  brimline run -- claude -p \"Add type hints to cart.py\"\n  brimline run --need 30 --budget 40 --any -- codex exec \"Port the tests\"",
	}
	var request service.RunRequest
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.String("need", "", "the job's size, such as 20 (default: what earlier runs in this project needed)")
	flags.String("budget", "", "end the job's turn once it has used this much")
	flags.StringVar(&request.Account, "account", "", "use only this account")
	flags.BoolVar(&request.Any, "any", false, "pick among personal and organizations' accounts alike")
	flags.DurationVar(&request.Timeout, "timeout", 0, "give up waiting for room after this long, such as 90m")
	oneOf(cmd, "account", "any")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request.Command = args
		if len(args) == 0 {
			return usage.InputError("name the command to start: brimline run -- " + programs + " ARGS...")
		}
		if flags.Changed("timeout") && request.Timeout <= 0 {
			return usage.InputError("--timeout takes a positive time, such as 90m")
		}
		if flags.Changed("account") && strings.TrimSpace(request.Account) == "" {
			return usage.InputError("--account is empty; `brimline accounts` lists the names")
		}
		if err := errors.Join(
			pointsFlag(cmd, "need", &request.Need),
			pointsFlag(cmd, "budget", &request.Budget),
		); err != nil {
			return err
		}
		result, err := a.Run(cmd.Context(), request)
		if errors.Is(err, service.ErrNoRoom) {
			a.Warn(err)
			return exitStatus(exitNo)
		} else if err != nil {
			return err
		}
		fmt.Fprintln(a.Err, "brimline:", report.RunLine(result.Run, result.On))
		if result.BudgetSpent {
			return exitStatus(exitBudget)
		}
		result.Ending.Repeat()
		return exitStatus(result.Ending.Code)
	}
	return cmd
}

// pointsFlag reads "20" or "20%" into points, if the flag was given.
func pointsFlag(cmd *cobra.Command, name string, points *float64) (err error) {
	flag := cmd.Flag(name)
	if flag.Changed {
		*points, err = usage.ParsePoints("--"+name, flag.Value.String())
	}
	return err
}
