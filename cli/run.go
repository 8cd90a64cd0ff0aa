package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"brimline/app/agent"
	"brimline/app/guard/job"
	"brimline/app/service"
	"brimline/app/usage"
)

// commandSeparator stands between alternative commands for the same job.
const commandSeparator = "--or"

func runCommand(a *App) *cobra.Command {
	programs := strings.Join(agent.IDs(agent.Runnable()), "|")
	cmd := &cobra.Command{
		Use:     "run [flags] -- " + programs + " ARGS... [--or COMMAND...]",
		GroupID: groupAgents,
		Short:   "Start an agent on an account where its job can finish, and guard it",
		Long: "Picks an account with room for the job, waiting if there is none, and starts the command on it.\n" +
			"With --or between commands, it starts the first that has room. A headless job that meets a limit\n" +
			"goes on after the reset. The exit code is the agent's, 1 after the time-out, or 5 at its budget.\n" +
			"Sizes are in points of a 5-hour window. `brimline jobs` shows how each job went.",
		Example: `  brimline run --name "hints cart.py" --once --budget 20 -- claude -p "Add type hints to cart.py"
  brimline run -- claude -p "$task" --or codex exec "$task"
  brimline run --as claude -- node agent.mjs`,
	}
	var request service.RunRequest
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringVar(&request.Name, "name", "", "what to call the job")
	flags.BoolVar(&request.Once, "once", false, "skip the job if one of that name has finished here, or is under way")
	flags.String("need", "", "the job's size, such as 20 (default: what earlier runs in this project needed)")
	flags.String("budget", "", "end the job's turn once it has used this much")
	flags.StringVar(&request.Account, "account", "", "use only this account")
	flags.BoolVar(&request.Any, "any", false, "pick among personal and organizations' accounts alike")
	flags.StringVar(&request.As, "as", "", "the agent that the command starts, if it is a wrapper or a script")
	flags.DurationVar(&request.Timeout, "timeout", 0, "give up waiting, or being held, after this long, such as 90m")
	oneOf(cmd, "account", "any")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request.Commands = splitCommands(args)
		request.SharedTerminal = isTerminal(a.Err)
		if err := checkRun(cmd, &request, programs); err != nil {
			return err
		}
		result, err := a.Run(cmd.Context(), request)
		switch {
		case errors.Is(err, service.ErrSkipped):
			a.Warn(err)
			return nil
		case errors.Is(err, service.ErrNoRoom):
			a.Warn(err)
			return exitStatus(exitNo)
		case err != nil:
			return err
		}
		fmt.Fprintln(a.Err, "brimline:", result.Job.Summary())
		if result.Job.GoOn != nil {
			fmt.Fprintln(a.Err, "  go on:", *result.Job.GoOn)
		}
		if result.Job.Outcome == job.OutcomeBudget && result.Ending.Asked == 0 {
			return exitStatus(job.ExitBudget)
		}
		if result.TimedOut && result.Ending.Asked == 0 {
			return exitStatus(exitNo)
		}
		result.Ending.Repeat()
		return exitStatus(result.Ending.Code)
	}
	return cmd
}

func splitCommands(args []string) (commands [][]string) {
	for {
		end := slices.Index(args, commandSeparator)
		if end < 0 {
			return append(commands, args)
		}
		commands = append(commands, args[:end])
		args = args[end+1:]
	}
}

// checkRun refuses flags that make no sense, and reads the name and the sizes into the request.
func checkRun(cmd *cobra.Command, request *service.RunRequest, programs string) (err error) {
	flags := cmd.Flags()
	switch {
	case slices.ContainsFunc(request.Commands, func(command []string) bool { return len(command) == 0 }):
		return usage.InputError("name the command to start: brimline run -- " + programs + " ARGS...")
	case flags.Changed("timeout") && request.Timeout <= 0:
		return usage.InputError("--timeout takes a positive time, such as 90m")
	case flags.Changed("account") && strings.TrimSpace(request.Account) == "":
		return usage.InputError("--account is empty; `brimline accounts` lists the names")
	case request.Once && !flags.Changed("name"):
		return usage.InputError("--once needs --name, by which it knows the job")
	case flags.Changed("name"):
		request.Name, err = job.CleanName(request.Name)
	}
	return errors.Join(err, pointsFlag(cmd, "need", &request.Need), pointsFlag(cmd, "budget", &request.Budget))
}

// pointsFlag reads "20" or "20%" into points, if the flag was given.
func pointsFlag(cmd *cobra.Command, name string, points *float64) (err error) {
	flag := cmd.Flag(name)
	if flag.Changed {
		*points, err = usage.ParsePoints("--"+name, flag.Value.String())
	}
	return err
}
