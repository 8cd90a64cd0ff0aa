package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"brimline/app/agent"
	"brimline/app/host"
	"brimline/app/text"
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

// hookCommand exists only for its help text. The hook itself runs through CalledByAgent.
func hookCommand(*App) *cobra.Command {
	return &cobra.Command{
		Use: "hook " + strings.Join(agent.IDs(agent.Guardable()), "|"), GroupID: groupAgents, Run: showHelp,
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
	h := hook.Hook{Service: a.Service, In: a.In, Out: a.Out}
	h.Run(args[0])
}

const (
	maxStatusInput = 1 << 20
	// ownLineTimeout ends the user's own status line command if it hangs.
	ownLineTimeout = 30 * time.Second
)

// statusLineCommand holds only the help text and the flags. The status line itself runs through CalledByAgent.
func statusLineCommand(*App) *cobra.Command {
	clients := agent.IDs(agent.Where(agent.Agent.HasStatusLine))
	cmd := &cobra.Command{
		Use:     "statusline [" + strings.Join(clients, "|") + "]",
		GroupID: groupAgents,
		Run:     showHelp,
		Short:   "An agent's status line; records the limits that the agent passes to it",
		Long: "An agent runs this to draw its status line. It records the limits on standard input, which costs no\n" +
			"request, and prints one line. `brimline connect --statusline` installs it.",
	}
	cmd.Flags().String("then", "", "your own status line: a shell line to run with the same input and show instead")
	cmd.InitDefaultHelpFlag()
	return cmd
}

func (a *App) runStatusLine(args []string) {
	cmd := statusLineCommand(a)
	cmd.FParseErrWhitelist.UnknownFlags = true
	if err := cmd.ParseFlags(args); err != nil {
		a.Warn(err)
	}
	if cmd.Flags().Changed("help") || isTerminal(a.In) {
		a.Execute([]string{"help", "statusline"})
		return
	}
	input, _ := io.ReadAll(io.LimitReader(a.In, maxStatusInput)) // Truncated input fails to parse, which is reported.
	client := cmp.Or(cmd.Flags().Arg(0), agent.All()[0].ID)
	figures, guardWords, err := a.RecordStatusLine(context.Background(), client, input)
	if err != nil {
		a.Warn(err)
	}
	then, _ := cmd.Flags().GetString("then")
	if then != "" {
		own := a.ownStatusLine(then, input)
		if len(own) > 0 {
			figures = ""
			if guardWords != "" && !bytes.HasSuffix(own, []byte("\n")) {
				own = append(own, '\n')
			}
			_, _ = a.Out.Write(own)
		}
	}
	line := text.Join("\n", figures, guardWords)
	if line != "" {
		fmt.Fprintln(a.Out, line)
	}
}

func (a *App) ownStatusLine(shellLine string, input []byte) []byte {
	ctx, stop := interruptible(context.Background())
	defer stop()
	output, err := a.Host.Run(ctx, host.Command{
		Path:    "/bin/sh",
		Args:    []string{"-c", shellLine},
		Env:     a.Host.Environ,
		Stdin:   input,
		Timeout: ownLineTimeout,
	})
	if err != nil {
		a.Warn(err)
	}
	_, _ = a.Err.Write(output.Stderr)
	return output.Stdout
}
