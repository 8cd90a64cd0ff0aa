package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"brimline/app/agent"
	"brimline/app/setup/connect"
	"brimline/app/text"
)

func connectCommand(a *App) *cobra.Command {
	var request connect.Request
	cmd := a.changeAgentsCommand(&request, &cobra.Command{
		Use:     "connect [AGENT...]",
		Short:   "Add the MCP server, and more if you ask, to your agents",
		Example: "  brimline connect\n  brimline connect claude codex --guard --statusline",
	})
	guardable := strings.Join(agent.Names(agent.Guardable()), ", ")
	withLine := strings.Join(agent.Names(agent.Where(agent.Agent.HasStatusLine)), ", ")
	flags := cmd.Flags()
	flags.BoolVar(&request.Rule, "rule", false,
		"add two lines to the global instructions: check for room before long work")
	flags.BoolVar(&request.Guard, "guard", false, "add the guard's hooks and skill ("+guardable+")")
	flags.BoolVar(&request.StatusLine, "statusline", false,
		"show limits in the status line, beside your own ("+withLine+")")
	return cmd
}

// changeAgentsCommand adds the flags and the action that connect and disconnect share. Only their requests differ.
func (a *App) changeAgentsCommand(request *connect.Request, cmd *cobra.Command) *cobra.Command {
	cmd.GroupID = groupAgents
	cmd.ValidArgs = agent.IDs(agent.All())
	known := strings.Join(cmd.ValidArgs, ", ")
	cmd.Long = cmd.Short + ".\nAGENT is " + known + "; with none, every installed one.\n" +
		"On a terminal it shows the changes and asks first. In a script it makes them."
	asJSON := jsonFlag(cmd)
	dryRun := cmd.Flags().Bool("dry-run", false, "show the changes and make none")
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		request.Agents = names
		plan, err := a.Agents().Plan(*request)
		switch {
		case err != nil:
			return err
		case len(plan.Targets) == 0 && !request.Disconnect:
			return errors.New("no agent was found; name one to connect it anyway: " + known)
		case *dryRun:
			return a.showOutcome(*asJSON, plan, "Dry run: nothing was changed.")
		case plan.Changed() && !*yes && !*asJSON && isTerminal(a.In) && isTerminal(a.Out):
			return a.askAndChangeAgents(cmd.Context(), *request, plan)
		}
		outcome, err := a.ChangeAgents(cmd.Context(), *request)
		return cmp.Or(err, a.showOutcome(*asJSON, outcome, a.closingLine(*request, outcome)))
	}
	return cmd
}

func (a *App) askAndChangeAgents(ctx context.Context, request connect.Request, plan connect.Outcome) error {
	if err := a.show(false, nil, func(s *screen) { s.outcome(plan) }); err != nil {
		return err
	}
	if !a.confirm(bufio.NewReader(a.In), "Make these changes?") {
		fmt.Fprintln(a.Out, "Nothing was changed.")
		return nil
	}
	outcome, err := a.ChangeAgents(ctx, request)
	if err != nil {
		return err
	}
	fmt.Fprintln(a.Out, a.closingLine(request, outcome))
	return outcome.Refusals()
}

func (a *App) closingLine(request connect.Request, outcome connect.Outcome) string {
	line := "Nothing was changed."
	if outcome.Changed() {
		line = "Restart open agent sessions, so that they see the changes."
	}
	arming, _ := a.Arming()
	if request.Guard && !arming.All {
		line += "\nThe guard is not on yet. " +
			"Run `brimline guard arm` to guard every session, or type /usage-guard in one."
	}
	return line
}

func (a *App) showOutcome(asJSON bool, outcome connect.Outcome, closing string) error {
	return cmp.Or(a.show(asJSON, outcome, func(s *screen) {
		s.outcome(outcome)
		s.linef("%s", closing)
	}), outcome.Refusals())
}

func (s *screen) outcome(outcome connect.Outcome) {
	line := func(indent string, t tone, content string) {
		s.hanging(indent, s.paint(t, text.Printable(content, 2000)))
	}
	for _, target := range outcome.Targets {
		line("", toneStrong, target.Label)
		if len(target.Files) == 0 {
			line("  ", toneQuiet, "nothing to change")
		}
		for _, file := range target.Files {
			line("  ", tonePlain, file.Path)
			for _, change := range file.Changes {
				line("    "+change[:2], tonePlain, change[2:])
			}
			for _, note := range file.Notes {
				line("    ", toneWarning, note)
			}
			if file.Error != nil {
				line("    ", toneTrouble, "left untouched: "+*file.Error)
			}
		}
		for _, note := range target.Notes {
			line("  ", toneQuiet, note)
		}
		s.linef("")
	}
}

func disconnectCommand(a *App) *cobra.Command {
	return a.changeAgentsCommand(&connect.Request{Disconnect: true}, &cobra.Command{
		Use:   "disconnect [AGENT...]",
		Short: "Take out of your agents' files what connect put in",
	})
}

func promptCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "prompt", GroupID: groupAgents, Args: cobra.NoArgs,
		Short: "Print a prompt that has one agent connect them all",
	}
	asJSON := cmd.Flags().Bool("json", false, "print the prompt and every other set-up text as JSON")
	cmd.RunE = func(*cobra.Command, []string) error {
		path, err := connect.CommandPath(a.Host)
		if err != nil {
			return err
		}
		if *asJSON {
			return a.printJSON(struct {
				Command  string            `json:"command"`
				Snippets []connect.Snippet `json:"snippets"`
			}{path, connect.Snippets(path)})
		}
		_, err = fmt.Fprintln(a.Out, connect.Prompt(path))
		return err
	}
	return cmd
}
