package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"brimline/app/guard"
	"brimline/app/host"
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
		saved, err := a.saveCheckpoint(step)
		if err != nil {
			return err
		}
		return a.show(*asJSON, saved, func(s *screen) { s.linef("Checkpoint saved for %s: %d done.", saved.Project.Name, len(saved.Done)) })
	}
	return cmd
}

func (a *App) saveCheckpoint(step guard.Checkpoint) (guard.Checkpoint, error) {
	if err := step.Clean(); err != nil {
		return step, err
	}
	arming, _ := a.Folder.Arming() // it only adds the task
	step.Session, step.Project, step.UpdatedAt = a.sessionKey(), a.project(), a.Host.Now().UTC().Truncate(time.Second)
	step.Task = cmp.Or(step.Task, arming.Sessions[step.Session].Task, arming.Task)
	return a.Folder.SaveCheckpoint(step)
}

func resumeCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{Use: "resume", Args: cobra.NoArgs, Short: "Print this project's newest checkpoint, from any session"}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		project := a.project()
		found, err := a.Folder.Checkpoints(project.ID, 1)
		if len(found) == 0 {
			return errors.Join(fmt.Errorf("there is no checkpoint for %s; `brimline guard checkpoint` saves one", project.Name), err)
		}
		checkpoint := found[0]
		// The new session takes the checkpoint over, so that its own add to the same list.
		if key := a.sessionKey(); key != "" && key != checkpoint.Session {
			_, saveErr := a.saveCheckpoint(checkpoint)
			err = errors.Join(err, saveErr)
		}
		if err != nil {
			a.warn(err)
		}
		return a.show(*asJSON, checkpoint, func(s *screen) { s.checkpoint(checkpoint, a.Host.Now()) })
	}
	return cmd
}

func (s *screen) checkpoint(c guard.Checkpoint, now time.Time) {
	s.linef("Checkpoint for %s, saved %s", text.Name(c.Project.Name), ago(c.UpdatedAt, now))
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

// sessionKey is "" in a terminal.
func (a *App) sessionKey() string {
	if sessions := a.agentSessions(); len(sessions) > 0 {
		return sessions[0].key
	}
	return ""
}

// project is the nearest folder that is a repository, or that the session was
// armed in, so that a change of directory starts no new project.
func (a *App) project() guard.Project {
	dir, _ := os.Getwd()
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	arming, _ := a.Folder.Arming()
	armedIn := arming.Sessions[a.sessionKey()].Project
	for above := dir; above != a.Host.Home && above != filepath.Dir(above); above = filepath.Dir(above) {
		if host.Exists(filepath.Join(above, ".git")) || guard.ProjectAt(above).ID == armedIn {
			return guard.ProjectAt(above)
		}
	}
	return guard.ProjectAt(dir)
}
