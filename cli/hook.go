package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"brimline/cli/hook"
)

// CalledByAgent returns the command if it is one that agents run all the time.
// Those skip the tree of commands: it takes time to build, and its usage errors
// would block an agent's call.
func CalledByAgent(args []string) func(a *App, args []string) {
	switch {
	case len(args) == 0:
	case args[0] == "hook":
		return (*App).runHook
	case args[0] == "statusline":
		return (*App).runStatusLine
	}
	return nil
}

// hookCommand only carries the help.
func hookCommand(*App) *cobra.Command {
	return &cobra.Command{
		Use: "hook claude|codex", GroupID: groupAgents, Run: showHelp,
		Short: "What an agent runs around each tool call; holds the call during a pause",
		Long: "An agent runs this around each tool call, with the call on standard input. It waits while the guard\n" +
			"has paused that session, and always exits 0. `brimline connect --guard` installs it.",
	}
}

func showHelp(cmd *cobra.Command, _ []string) { _ = cmd.Help() }

func (a *App) runHook(args []string) {
	if len(args) == 0 || slices.Contains(args, "--help") || slices.Contains(args, "-h") {
		a.Execute([]string{"help", "hook"})
		return
	}
	h := hook.Hook{Host: a.Host, Guard: a.Guard, Settings: a.Settings, In: a.In, Out: a.Out}
	h.Run(args[0])
}
