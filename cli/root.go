package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"brimline/app/build"
	"brimline/app/report"
	"brimline/app/text"
	"brimline/app/usage"
	"brimline/mcp"
)

// The exit codes.
const (
	exitNo         = 1 // no room, no best account, or a failed check
	exitUsage      = 2
	exitNoReadings = 3
	ExitFailure    = 4
)

// exitStatus is an error that only sets the exit code; the command has printed its answer.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// The groups of `brimline help`.
const (
	groupAsk    = "ask"
	groupRun    = "run"
	groupAgents = "agents"
)

// commands lists every command, in the order that help shows them.
func (a *App) commands() []*cobra.Command {
	return []*cobra.Command{
		statusCommand(a),
		roomCommand(a),
		laneCommand(a),
		accountsCommand(a),
		bestCommand(a),
		breakdownCommand(a),
		reportCommand(a),
		jobsCommand(a),
		spendCommand(a),
		activityCommand(a),
		pricesCommand(a),
		setupCommand(a),
		providersCommand(a),
		settingsCommand(a),
		configCommand(a),
		sourcesCommand(a),
		eventCommand(a),
		exportCommand(a),
		refreshCommand(a),
		daemonCommand(a),
		autostartCommand(a),
		doctorCommand(a),
		demoCommand(a),
		connectCommand(a),
		disconnectCommand(a),
		promptCommand(a),
		guardCommand(a),
		runCommand(a),
		mcpCommand(a),
		hookCommand(a),
		statusLineCommand(a),
		schemaCommand(a),
	}
}

// introduction opens `brimline --help`.
const introduction = `Brimline keeps coding agents working within their subscriptions. Most people need five commands:

  brimline setup             Find your plans, and take a first reading
  brimline status            See how much of each plan is used, and which has room
  brimline connect --guard   Let your agents ask about limits, and be paused
  brimline guard arm         Pause agents before a limit, and let them go on after the reset
  brimline breakdown         See which sessions used up a limit

With no command it starts the menu-bar app. "brimline demo" gives a tour on sample accounts.`

// Root returns the tree of commands.
func (a *App) Root() *cobra.Command {
	cobra.EnableCommandSorting = false
	mcpVersions := strings.Join(mcp.Versions(), ", ")
	root := &cobra.Command{
		Use:     "brimline",
		Short:   "See which AI coding plan has room, and pause agents before a limit",
		Long:    introduction,
		Version: fmt.Sprintf("%s (schema %d; MCP %s)", build.Version, report.SchemaVersion, mcpVersions),
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.runMenuBar(cmd.Context()) },

		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.In)
	root.SetOut(a.Out)
	root.SetErr(a.Err)
	root.AddGroup(
		&cobra.Group{ID: groupAsk, Title: "Ask:"},
		&cobra.Group{ID: groupRun, Title: "Set up and run:"},
		&cobra.Group{ID: groupAgents, Title: "Agents:"},
	)
	root.AddCommand(a.commands()...)
	// Cobra answers a mistyped subcommand, as in `completion fsh`, with help and success.
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		if !cmd.Runnable() {
			cmd.Args = cobra.NoArgs
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
	}
	return root
}

// Execute runs one command line and returns its exit code.
func (a *App) Execute(args []string) int {
	root := a.Root()
	root.SetArgs(append([]string{}, args...))
	// Cobra's own errors come before a command starts, and are all about how it was called.
	started := false
	root.PersistentPreRun = func(cmd *cobra.Command, _ []string) {
		started = true
		a.ForPrograms, _ = cmd.Flags().GetBool("json") // false for a command without that flag
	}
	cmd, err := root.ExecuteC()
	// If the answer had no place for the note about uncounted tools, as JSON has none, it goes to standard error.
	if a.notCounted != "" && !strings.Contains(fmt.Sprint(err), a.notCounted) {
		fmt.Fprintln(a.Err, "brimline:", a.notCounted)
	}
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	if write, ok := errors.AsType[*fs.PathError](err); ok && errors.Is(write, syscall.EPIPE) {
		return 0 // the reader closed the pipe, as `head` does
	}
	for line := range strings.Lines("brimline: " + strings.TrimSpace(err.Error())) {
		fmt.Fprintln(a.Err, text.Printable(line, 1000))
	}
	if !started {
		fmt.Fprintf(a.Err, "hint: see `%s --help`\n", cmd.CommandPath())
		return exitUsage
	}
	return exitCode(err)
}

func exitCode(err error) int {
	if _, ok := errors.AsType[usage.InputError](err); ok {
		return exitUsage
	}
	if _, ok := errors.AsType[report.NoReadings](err); ok {
		return exitNoReadings
	}
	return ExitFailure
}

// interruptible returns a context that a signal cancels, for commands that must clean up when they are stopped.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

// oneOf lets a command take only one of the flags. Cobra's own check has an obscure message.
func oneOf(cmd *cobra.Command, flags ...string) {
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		given := slices.DeleteFunc(slices.Clone(flags), func(name string) bool { return !cmd.Flags().Changed(name) })
		if len(given) > 1 {
			return usage.InputError("--" + strings.Join(given, " and --") + " cannot be used together")
		}
		return nil
	}
}

func jsonFlag(cmd *cobra.Command) *bool { return cmd.Flags().Bool("json", false, "print JSON") }

func (a *App) providerFlag(cmd *cobra.Command, help string) *string {
	name := cmd.Flags().String("provider", "", help)
	completions := cobra.FixedCompletions(a.Catalog.IDs(), cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc("provider", completions)
	return name
}
