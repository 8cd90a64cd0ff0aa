package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"brimline/app/guard"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/report"
	"brimline/app/usage"
	"brimline/cli/hook"
)

const (
	maxStatusInput = 1 << 20
	// ownLineTimeout keeps a status line that hangs from piling up.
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
		a.warn(err)
	}
	if cmd.Flags().Changed("help") || isTerminal(a.In) {
		a.Execute([]string{"help", "statusline"})
		return
	}
	input, _ := io.ReadAll(io.LimitReader(a.In, maxStatusInput)) // what was cut off fails to parse
	figures, pause, err := a.recordStatusLine(cmp.Or(cmd.Flags().Arg(0), guard.Clients()[0].Name), input)
	if err != nil {
		a.warn(err)
	}
	if then, _ := cmd.Flags().GetString("then"); then != "" {
		if own := a.ownStatusLine(then, input); len(own) > 0 {
			if figures = ""; pause != "" && !bytes.HasSuffix(own, []byte("\n")) {
				own = append(own, '\n')
			}
			_, _ = a.Out.Write(own)
		}
	}
	if line := report.Join(" · ", figures, pause); line != "" {
		fmt.Fprintln(a.Out, line)
	}
}

func (a *App) ownStatusLine(shellLine string, input []byte) []byte {
	ctx, stop := interruptible(context.Background())
	defer stop()
	output, err := a.Host.Run(ctx, host.Command{Path: "/bin/sh", Args: []string{"-c", shellLine}, Env: a.Host.Environ, Stdin: input, Timeout: ownLineTimeout})
	if err != nil {
		a.warn(err)
	}
	_, _ = a.Err.Write(output.Stderr)
	return output.Stdout
}

// recordStatusLine hands a new reply's limits to the engine, and returns the words to show.
func (a *App) recordStatusLine(client string, input []byte) (figures, pause string, err error) {
	info, reader, err := a.statusLineReader(client)
	if err != nil {
		return "", "", err
	}
	settings, err := a.Folder.Settings()
	if err != nil || !settings.Providers[info.ID] {
		return "", "", err
	}
	line, err := reader.ReadStatusLine(input)
	if err != nil {
		return "", "", err
	}
	now := a.Host.Now()
	limits := usage.Account{}.Merge(line.Reading.Reading, now).WideLimits()
	if len(line.Reading.Limits) > 0 {
		err = a.Folder.RecordStatusLine(line, now)
	}
	return report.StatusLineFigures(limits, now), a.pauseWords(info.ID, line.Session, now), err
}

func (a *App) statusLineReader(client string) (usage.ProviderInfo, provider.StatusLineReader, error) {
	info, err := a.Catalog.Find(client)
	for _, p := range a.Providers {
		if reader, ok := p.(provider.StatusLineReader); ok && p.Info().ID == info.ID {
			return info, reader, nil
		}
	}
	return info, nil, cmp.Or(err, fmt.Errorf("%s has no status line that Brimline can read", info.Tool))
}

func (a *App) pauseWords(providerID, session string, now time.Time) string {
	client, ok := guard.ClientOf(providerID)
	key := guard.SessionKey(session)
	arming, _ := a.Folder.Arming() // a file that cannot be read pauses nothing
	if !ok || !arming.Covers(key, now) {
		return ""
	}
	control, _ := a.Folder.GuardControl()
	entry := control.EffectiveFor(control.EntryAt(hook.SeatOf(client, control, a.Catalog, a.Host)), arming, key, now)
	if entry.State != guard.StatePause {
		return ""
	}
	return "Brimline: " + report.GuardAccount{Status: entry.Status}.StateWords(now)
}
