package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"brimline/app/guard"
	"brimline/app/text"
	"brimline/app/usage"
)

func checkpointCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "checkpoint", Args: cobra.NoArgs,
		Short:   "Save what is done and what comes next, for `guard resume`",
		Example: "  brimline guard checkpoint --done 'Ported the cart tests' --next 'Port the checkout tests'",
	}
	asJSON := jsonFlag(cmd)
	var step guard.Checkpoint
	cmd.Flags().StringArrayVar(&step.Done, "done", nil, "a finished piece of work; may be repeated")
	cmd.Flags().StringVar(&step.Next, "next", "", "what comes next")
	cmd.Flags().StringVar(&step.Note, "note", "", "anything else that a new session needs")
	cmd.RunE = func(*cobra.Command, []string) error {
		if len(step.Done) == 0 && step.Next == "" && step.Note == "" {
			return usage.InputError("a checkpoint needs --done, --next or --note")
		}
		saved, err := a.SaveCheckpoint(step)
		if err != nil {
			return err
		}
		return a.show(*asJSON, saved, func(s *screen) {
			s.linef("Checkpoint saved for %s: %d done.", saved.Project.Name, len(saved.Done))
		})
	}
	return cmd
}

func resumeCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "resume [ID]",
		Args:    cobra.MaximumNArgs(1),
		Short:   "Print one of this project's checkpoints, by default the newest",
		Example: "  brimline guard resume\n  brimline guard resume --list",
	}
	asJSON := jsonFlag(cmd)
	list := cmd.Flags().Bool("list", false, "list this project's checkpoints, with their ids")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if *list {
			return a.listCheckpoints(*asJSON)
		}
		checkpoint, others, err := a.Resume(strings.Join(args, ""))
		if err != nil {
			return err
		}
		return a.show(*asJSON, checkpoint, func(s *screen) {
			s.checkpoint(checkpoint, a.Host.Now())
			if others > 0 && len(args) == 0 {
				older := text.Count(others, "older checkpoint")
				s.linef("This project has %s; `brimline guard resume --list` shows them.", older)
			}
		})
	}
	return cmd
}

func (a *App) listCheckpoints(asJSON bool) error {
	found, err := a.ProjectCheckpoints()
	if err != nil {
		return err
	}
	document := struct {
		Checkpoints []guard.Checkpoint `json:"checkpoints"`
	}{found}
	return a.show(asJSON, document, func(s *screen) {
		var rows [][]string
		for _, c := range found {
			summary := text.Join(" · ", text.Printable(c.Task, 100), progressWords(c, a.Host.Now()))
			rows = append(rows, []string{c.ID(), summary})
		}
		s.table(rows)
	})
}

// progressWords sums up a checkpoint, as in "3m ago · 2 done · next: Port the checkout tests".
func progressWords(c guard.Checkpoint, now time.Time) string {
	age := text.AgoExact(c.UpdatedAt, now)
	return fmt.Sprintf("%s · %d done · next: %s", age, len(c.Done), text.Printable(c.Next, 200))
}

func (s *screen) checkpoint(c guard.Checkpoint, now time.Time) {
	s.linef("Checkpoint for %s, saved %s", text.Name(c.Project.Name), text.AgoExact(c.UpdatedAt, now))
	var rows [][]string
	add := func(label string, values ...string) {
		for _, value := range values {
			if value != "" {
				rows = append(rows, []string{label, text.Printable(value, guard.MaxText)})
			}
		}
	}
	add("Task", c.Task)
	add("Done", c.Done...)
	add("Next", c.Next)
	add("Note", c.Note)
	s.table(rows)
}
