// Package report builds the answers that the CLI, MCP server, menu and page
// show, so that they cannot disagree.
package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/text"
	"brimline/app/usage"
)

// SchemaVersion rises when a JSON field is removed or renamed, not when one is added.
const SchemaVersion = 1

// Store is the part of Brimline's folder that limits are read from.
type Store interface {
	Settings() (config.Settings, error)
	Snapshot() (usage.Snapshot, error)
}

// Caller is what is known about the agent that asks.
type Caller struct {
	Folder string // its account folder, in any spelling
	Client string // its name as an MCP client
}

// View is the readings as they stand at one moment, for one caller.
type View struct {
	Now       time.Time
	UpdatedAt time.Time // of usage.json; zero when there is none
	Catalog   usage.Catalog
	Settings  config.Settings
	// All includes the hidden accounts, and Lanes does not.
	All, Lanes []usage.Lane

	host   host.Host
	caller Caller
}

// Load reads the cache, and nothing else.
func Load(store Store, catalog usage.Catalog, h host.Host, caller Caller) (View, error) {
	settings, err := store.Settings()
	if err != nil {
		return View{}, err
	}
	snapshot, err := store.Snapshot()
	if err != nil {
		return View{}, err
	}
	return NewView(snapshot, settings, catalog, h, caller), nil
}

// NewView is Load for readings that are already at hand.
func NewView(snapshot usage.Snapshot, settings config.Settings, catalog usage.Catalog, h host.Host, caller Caller) View {
	all := settings.Lanes(catalog, snapshot.Accounts)
	return View{
		Now: h.Now(), UpdatedAt: snapshot.UpdatedAt, Catalog: catalog, Settings: settings,
		All: all, Lanes: config.Visible(all), host: h, caller: caller,
	}
}

// Only narrows the view to the provider of that name. With no name it changes nothing.
func (v View) Only(name string) (View, error) {
	if name == "" {
		return v, nil
	}
	info, err := v.Catalog.Find(name)
	if err != nil {
		return v, err
	}
	v.Catalog = usage.Catalog{info}
	v.All = slices.DeleteFunc(slices.Clone(v.All), func(l usage.Lane) bool { return l.Provider != info.ID })
	v.Lanes = config.Visible(v.All)
	return v, nil
}

// NoReadings is the error for a question that comes before the first reading.
type NoReadings struct{ Advice string }

func (e NoReadings) Error() string { return "no readings yet. " + e.Advice }

// Ready fails with NoReadings until some account has been read.
func (v View) Ready() error {
	if slices.ContainsFunc(v.All, func(l usage.Lane) bool { return l.WasRead() || l.Status == usage.StatusOK }) {
		return nil
	}
	switch {
	case len(v.All) > 0:
		return NoReadings{v.All[0].Name + ": " + Advice(v.All[0].Account, v.Now)}
	case len(v.Catalog) == 1 && !v.Settings.Providers[v.Catalog[0].ID]:
		return NoReadings{offAdvice(v.Catalog[0])}
	}
	return NoReadings{"Run `brimline setup`, or open Brimline and choose Set up."}
}

func offAdvice(p usage.Provider) string {
	return fmt.Sprintf("%s is turned off; run `brimline providers on %s`.", p.Name, p.ID)
}

// Main is the plan that the verdict is about: the caller's, else the user's choice, else the first.
func (v View) Main() (usage.Lane, bool) {
	if lane, ok := v.callersLane(); ok {
		return lane, true
	}
	for _, wanted := range []func(usage.Lane) bool{
		func(l usage.Lane) bool { return l.ID == v.Settings.Main || l.Handle == v.Settings.Main },
		// A provider that is on by default, but that this person does not use, is not their main plan.
		func(l usage.Lane) bool {
			return l.Info.HasLimits() && (l.WasRead() || l.Status != usage.StatusSignedOut)
		},
		func(usage.Lane) bool { return true },
	} {
		if lane, ok := first(v.Lanes, wanted); ok {
			return lane, true
		}
	}
	return usage.Lane{}, false
}

func (v View) callersLane() (usage.Lane, bool) {
	if lane, ok := v.InFolder(v.caller.Folder); ok {
		return lane, true
	}
	// A client inherits other agents' variables too, so only its own counts.
	if client, err := v.Catalog.Find(strings.TrimSuffix(v.caller.Client, "-mcp-client")); err == nil {
		if folder := v.host.Getenv(client.FolderVariable); folder != "" {
			return v.InFolder(folder)
		}
		return first(v.All, func(l usage.Lane) bool { return l.Provider == client.ID })
	}
	for _, info := range v.Catalog {
		if lane, ok := v.InFolder(v.host.Getenv(info.FolderVariable)); ok {
			return lane, true
		}
	}
	return usage.Lane{}, false
}

// InFolder finds the account, hidden or not, that is signed in to a folder.
func (v View) InFolder(folder string) (usage.Lane, bool) {
	path := v.host.Abbreviate(filepath.Clean(v.host.Expand(folder)))
	return first(v.All, func(l usage.Lane) bool {
		return slices.ContainsFunc(l.Folders, func(f usage.Folder) bool { return f.Path == path })
	})
}

// Find takes a lane's id or name, an account's id or address, or any name of a provider.
func (v View) Find(name string) (usage.Lane, error) {
	name = strings.TrimSpace(name)
	providerName, suffix, _ := strings.Cut(name, ":")
	info, unknown := v.Catalog.Find(providerName)
	handle := strings.TrimSuffix(info.Lane+":"+suffix, ":")
	if lane, ok := first(v.Lanes, func(l usage.Lane) bool { return goesBy(l, name) || goesBy(l, handle) }); ok {
		return lane, nil
	}
	if unknown != nil {
		return usage.Lane{}, unknown
	}
	if !v.Settings.Providers[info.ID] {
		return usage.Lane{}, usage.InputError(offAdvice(info))
	}
	if lane, ok := first(v.Lanes, func(l usage.Lane) bool {
		return l.Provider == info.ID && (suffix == "" || strings.EqualFold(l.Label, suffix))
	}); ok {
		return lane, nil
	}
	if own, _ := v.Only(info.ID); len(own.All) == 0 {
		return usage.Lane{Account: usage.Account{Status: usage.StatusPending}, Info: info, Handle: info.Lane, Name: info.Name}, own.Ready()
	}
	var handles []string
	for _, lane := range v.Lanes {
		handles = append(handles, lane.Handle)
	}
	return usage.Lane{}, usage.InputError(fmt.Sprintf("no visible lane is called %q; the lanes are: %s", text.Name(name), strings.Join(handles, ", ")))
}

func goesBy(l usage.Lane, name string) bool {
	return name != "" && slices.ContainsFunc([]string{l.Handle, l.Name, l.ID, l.Email}, func(n string) bool { return strings.EqualFold(n, name) })
}

func first(lanes []usage.Lane, wanted func(usage.Lane) bool) (usage.Lane, bool) {
	if i := slices.IndexFunc(lanes, wanted); i >= 0 {
		return lanes[i], true
	}
	return usage.Lane{}, false
}
