// Package cli is Brimline's commands, a file for each.
package cli

import (
	"encoding/json"
	"fmt"
	"io"

	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/report"
	"brimline/app/usage"
	"brimline/cache"
)

// Streams are the standard streams of a command.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// App is what every command works with.
type App struct {
	Streams
	Host host.Host
	// Desktop is the machine whose desktop the user sees. It differs from Host only in the demo.
	Desktop   host.Host
	Providers []provider.Provider
	Catalog   usage.Catalog
	Folder    cache.Folder

	samples bool // this is the demo
	// providersFor builds the providers of another machine, such as the demo's.
	providersFor func(host.Host) []provider.Provider
}

// New wires the commands to a machine. It reads and writes nothing.
func New(h host.Host, providersFor func(host.Host) []provider.Provider, streams Streams) *App {
	providers := providersFor(h)
	catalog := provider.Catalog(providers)
	return &App{Streams: streams, Host: h, Desktop: h, Providers: providers, Catalog: catalog, Folder: cache.Open(h, catalog), providersFor: providersFor}
}

// load reads the cache.
func (a *App) load() (report.View, error) {
	return report.Load(a.Folder, a.Catalog, a.Host, report.Caller{})
}

// view is load for a command that answers once, and so also shows the settings' warnings.
func (a *App) view() (report.View, error) {
	v, err := a.load()
	a.showWarnings(v.Settings.Warnings)
	return v, err
}

func (a *App) showWarnings(warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(a.Err, "brimline: warning:", warning)
	}
}

func (a *App) warn(err error) { fmt.Fprintln(a.Err, "brimline:", err) }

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
	_, err := io.WriteString(a.Out, s.String())
	return err
}
