package cli

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"brimline/app/shell"
	"brimline/app/text"
)

func sourcesCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "sources",
		GroupID: groupRun,
		Short:   "Bring in another machine, or a plan that a script of yours reads",
		Example: "  brimline sources add devbox ssh devbox brimline export\n" +
			"  brimline sources add acme ~/bin/acme-usage",
	}
	add := &cobra.Command{Use: "add NAME PROGRAM [ARGUMENT...]", Short: "Test a command, save it, and read it"}
	add.Flags().SetInterspersed(false) // the flags after the name are the program's
	command := func(args []string) []string {
		if len(args) > 1 && args[1] == "--" {
			return args[2:]
		}
		return args[min(len(args), 1):]
	}
	add.Args = func(_ *cobra.Command, args []string) error {
		if len(command(args)) == 0 {
			return errors.New("give a name, and then the command to run")
		}
		return nil
	}
	add.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		if err := a.AddSource(ctx, args[0], command(args)); err != nil {
			return err
		}
		return a.showSources(false)
	}
	list := &cobra.Command{Use: "list", Args: cobra.NoArgs, Short: "Show each source, and how its last run went"}
	asJSON := jsonFlag(list)
	list.RunE = func(*cobra.Command, []string) error { return a.showSources(*asJSON) }
	cmd.AddCommand(add, list, &cobra.Command{
		Use: "remove NAME", Args: cobra.ExactArgs(1), Short: "Stop running a source, and counting its numbers",
		RunE: func(cmd *cobra.Command, args []string) error { return a.RemoveSource(cmd.Context(), args[0]) },
	})
	return cmd
}

func (a *App) showSources(asJSON bool) error {
	v, err := a.view()
	if err != nil {
		return err
	}
	list := v.ListSources()
	return a.show(asJSON, list, func(s *screen) {
		if len(list.Sources) == 0 {
			s.linef("There are no sources. `brimline sources add` sets one up.")
		}
		for i, source := range list.Sources {
			var words []string
			for _, word := range source.Command {
				words = append(words, shell.Quote(word))
			}
			commandLine := text.Printable(strings.Join(words, " "), 500)
			s.linef("%s  %s", s.paint(toneStrong, source.Name), s.paint(toneQuiet, commandLine))
			switch {
			case source.Problem != nil:
				s.hanging("  ", s.paint(toneWarning, v.Sources[i].Trouble(v.Now)))
			case source.ReadAt == nil:
				s.hanging("  ", "Not run yet. `brimline refresh` runs it.")
			default:
				read := "Read " + text.Ago(*source.ReadAt, v.Now)
				s.hanging("  ", text.Join(": ", read, strings.Join(source.Plans, ", ")))
			}
			for _, warning := range source.Warnings {
				s.hanging("  ", s.paint(toneWarning, warning))
			}
		}
	})
}

func exportCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "export", GroupID: groupRun, Args: cobra.NoArgs,
		Short: "Print this machine's readings and requests, for another that has it as a source",
	}
	cursor := cmd.Flags().String("cursor", "", "print only the requests since the export that gave this cursor")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *cursor == "" && !isTerminal(a.In) {
			*cursor = firstLine(a.In)
		}
		document, err := a.Export(cmd.Context(), *cursor)
		if err != nil {
			return err
		}
		return json.NewEncoder(a.Out).Encode(document)
	}
	return cmd
}

// firstLine gives up after 2 seconds, because ssh leaves standard input open when a person types the command.
func firstLine(in io.Reader) string {
	read := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(io.LimitReader(in, 1000)).ReadString('\n')
		read <- strings.TrimSpace(line)
	}()
	select {
	case line := <-read:
		return line
	case <-time.After(2 * time.Second):
		return ""
	}
}
