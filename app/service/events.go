package service

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"brimline/app/guard/job"
	"brimline/app/host"
	"brimline/app/report/jobs"
	"brimline/app/text"
	"brimline/app/usage"
)

const (
	// DeliverFlag makes `brimline event` call DeliverEvent.
	DeliverFlag = "deliver"
	// eventTimeout ends a program that hangs.
	eventTimeout = 30 * time.Second
	// maxEvent is larger than any event, and small enough to be written to a pipe without blocking.
	maxEvent = 8 << 10
)

func (s *Service) announceEnd(record job.Record) {
	if record.Outcome != job.OutcomeNone {
		s.announce(jobs.Of(s.viewOfJobs()).Job(record).EndEvent())
	}
}

// announce hands an event to a process of its own, so that nothing waits for the user's program, and the event still
// arrives when this process ends first.
func (s *Service) announce(event jobs.Event) {
	settings, err := s.Settings.Load()
	if err != nil || settings.OnEvent == nil {
		return
	}
	if err := s.startDelivery(event); err != nil {
		s.Warn(fmt.Errorf("sending an event to on_event: %w", err))
	}
}

func (s *Service) startDelivery(event jobs.Event) error {
	document, err := json.Marshal(event)
	if err != nil {
		return err
	}
	folder, err := filepath.Abs(s.Dir.Path())
	if err != nil {
		return err
	}
	input, feed, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = input.Close() }()
	_, err = feed.Write(append(document[:min(len(document), maxEvent-1)], '\n'))
	if err := errors.Join(err, feed.Close()); err != nil {
		return err
	}
	cmd := exec.Command(s.Host.Executable, "event", "--"+DeliverFlag)
	cmd.Dir = "/"
	cmd.Env = append(slices.Clone(s.Host.Environ), "BRIMLINE_HOME="+folder)
	cmd.Stdin = input
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // `brimline event` shows why a program fails.
	return nil
}

// SendTestEvent runs the program of the setting on_event, and reports how it failed.
func (s *Service) SendTestEvent(ctx context.Context) error {
	document, err := json.Marshal(jobs.NewEvent(jobs.EventTest, "Brimline's events reach you", "", s.Host.Now()))
	if err != nil {
		return err
	}
	return s.DeliverEvent(ctx, strings.NewReader(string(document)+"\n"))
}

// DeliverEvent runs the program of the setting on_event, with an event on its input.
func (s *Service) DeliverEvent(ctx context.Context, event io.Reader) error {
	settings, err := s.Settings.Load()
	if err != nil {
		return err
	}
	if settings.OnEvent == nil {
		return usage.InputError(`config.json names no program; add "on_event": {"command": ["PROGRAM", "ARGUMENT"]}`)
	}
	document, err := io.ReadAll(io.LimitReader(event, maxEvent))
	if err != nil {
		return err
	}
	command := settings.OnEvent.Command
	path := s.Host.Expand(command[0])
	if !filepath.IsAbs(path) {
		found := false
		path, found = s.Host.FindProgram(path)
		if !found {
			return fmt.Errorf("on_event's program %q was not found", text.Name(command[0]))
		}
	}
	output, err := s.Host.Run(ctx, host.Command{
		Path:    path,
		Args:    command[1:],
		Env:     s.Host.ProgramEnv(),
		Dir:     s.Host.Home,
		Stdin:   document,
		Timeout: eventTimeout,
	})
	if err == nil && output.ExitCode != 0 {
		said := text.Printable(string(output.Stderr), 500)
		return errors.New(text.Join(": ", fmt.Sprintf("on_event's program exited with %d", output.ExitCode), said))
	}
	return err
}
