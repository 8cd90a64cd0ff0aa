package cli

import (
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
		return a.show(
			*asJSON,
			saved,
			func(s *screen) { s.linef("Checkpoint saved for %s: %d done.", saved.Project.Name, len(saved.Done)) },
		)
	}
	return cmd
}

func resumeCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resume",
		Args:  cobra.NoArgs,
		Short: "Print this project's newest checkpoint, from any session",
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		checkpoint, err := a.Resume()
		if err != nil {
			return err
		}
		return a.show(*asJSON, checkpoint, func(s *screen) { s.checkpoint(checkpoint, a.Host.Now()) })
	}
	return cmd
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
