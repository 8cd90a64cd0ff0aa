package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"brimline/app/agent"
	"brimline/app/host"
	"brimline/app/text"
)

const (
	maxStatusInput = 1 << 20
	// ownLineTimeout ends the user's own status line command if it hangs.
	ownLineTimeout = 30 * time.Second
)

// statusLineCommand only carries the help and the flags.
func statusLineCommand(*App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "statusline [claude|antigravity]", GroupID: groupAgents, Run: showHelp,
		Short: "An agent's status line; records the limits that the agent passes to it",
		Long: "An agent runs this to draw its status line. It records the limits on standard input, which costs no\n" +
			"request, prints one line and always exits 0. `brimline connect --statusline` installs it.",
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
	input, _ := io.ReadAll(io.LimitReader(a.In, maxStatusInput)) // what was cut off fails to parse
	figures, pause, err := a.RecordStatusLine(cmp.Or(cmd.Flags().Arg(0), agent.All()[0].ID), input)
	if err != nil {
		a.Warn(err)
	}
	if then, _ := cmd.Flags().GetString("then"); then != "" {
		if own := a.ownStatusLine(then, input); len(own) > 0 {
			if figures = ""; pause != "" && !bytes.HasSuffix(own, []byte("\n")) {
				own = append(own, '\n')
			}
			_, _ = a.Out.Write(own)
		}
	}
	if line := text.Join(" · ", figures, pause); line != "" {
		fmt.Fprintln(a.Out, line)
	}
}

func (a *App) ownStatusLine(shellLine string, input []byte) []byte {
	ctx, stop := interruptible(context.Background())
	defer stop()
	output, err := a.Host.Run(ctx, host.Command{Path: "/bin/sh", Args: []string{"-c", shellLine}, Env: a.Host.Environ, Stdin: input, Timeout: ownLineTimeout})
	if err != nil {
		a.Warn(err)
	}
	_, _ = a.Err.Write(output.Stderr)
	return output.Stdout
}
