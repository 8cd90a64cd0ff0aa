// Package cli is Brimline's commands: their flags, and drawing their answers.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/report"
	"brimline/app/service"
	"brimline/tray/desktop"
)

// Streams are the standard streams of a command.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// App is what every command works with.
type App struct {
	Streams
	*service.Service
	// Desktop is the machine whose desktop the user sees. It differs from Host only in the demo.
	Desktop host.Host

	// sampleNotice labels the demo's data as made up. It is empty outside the demo.
	sampleNotice string
	// notCounted is the note about installed tools that are not counted. It is cleared once it has been shown.
	notCounted string
}

// New wires the commands to a machine. It reads and writes nothing.
func New(h host.Host, providersFor func(host.Host) provider.List, streams Streams) *App {
	a := &App{Streams: streams, Service: service.New(h, providersFor), Desktop: h}
	a.Warn = func(err error) { fmt.Fprintln(a.Err, "brimline:", err) }
	a.ScanProgress = a.scanProgress()
	// A missing desktop is no fault. Any other failure to notify is reported once.
	var warned sync.Once
	a.Notify = func(ctx context.Context, title, body string) {
		err := desktop.Notify(ctx, h, title, body)
		if err != nil && !errors.Is(err, desktop.ErrAbsent) && ctx.Err() == nil {
			warned.Do(func() { a.Warn(fmt.Errorf("showing a notification: %w", err)) })
		}
	}
	return a
}

// view reads the cache for a command that answers once, and prints the settings' warnings.
func (a *App) view() (report.View, error) {
	v, err := a.View(a.ShellCaller())
	a.remarkOn(v)
	return v, err
}

// remarkOn shows the settings' warnings, and keeps the note about tools that are not counted for the end of the answer.
func (a *App) remarkOn(v report.View) {
	a.showWarnings(v.Settings.Warnings)
	a.notCounted = v.NotCountedNote()
}

func (a *App) showWarnings(warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(a.Err, "brimline: warning:", warning)
	}
}

func (a *App) printJSON(document any) error {
	encoder := json.NewEncoder(a.Out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

// show prints an answer as JSON, or else draws it for people.
func (a *App) show(asJSON bool, document any, draw func(*screen)) error {
	if asJSON {
		return a.printJSON(document)
	}
	s := a.newScreen()
	draw(s)
	if a.notCounted != "" && !strings.Contains(strings.Join(strings.Fields(s.String()), " "), a.notCounted) {
		s.linef("%s", s.paint(toneWarning, a.notCounted))
	}
	a.notCounted = ""
	_, err := io.WriteString(a.Out, s.String())
	return err
}

// follow prints the settings' warnings once, and then calls look with fresh views until it is done or fails.
func (a *App) follow(ctx context.Context, look func(report.View) (done bool, err error)) error {
	if _, err := a.view(); err != nil {
		return err
	}
	return a.Follow(ctx, a.ShellCaller(), look)
}
