// Package report builds the answers that the CLI, MCP server, menu and page
// show, so that they cannot disagree.
package report

import (
	"slices"
	"sync"
	"time"

	"brimline/app/agent"
	"brimline/app/config"
	"brimline/app/guard"
	"brimline/app/spend"
	"brimline/app/spend/sources"
	"brimline/app/usage"
)

// SchemaVersion rises when a JSON field is removed or renamed, not when one is added.
const SchemaVersion = 1

// View is the readings as they stand at one moment, for one caller.
type View struct {
	Now       time.Time
	UpdatedAt time.Time // of usage.json; zero when there is none
	Catalog   usage.Catalog
	Settings  config.Settings
	// All includes the hidden accounts, and Visible does not.
	All, Visible []usage.NamedAccount
	// NotCounted are the providers whose tool is installed, and that the user has turned neither on nor off.
	NotCounted []usage.ProviderInfo
	Sources    []sources.State

	Caller Caller
	// ForPrograms overrules the "show" setting.
	ForPrograms bool
	// Need is the size of the job that is asked about, or 0.
	Need float64
	// routes has, by id, those of the accounts whose agent would use another plan.
	routes map[string]agent.Route
	// notInstalled has the ids of the providers whose tool is not installed, and otherModels those that cannot run
	// the model that was asked for.
	notInstalled, otherModels map[string]bool
	Credit                    *spend.Credit
	// pauseOf gives the state that the guard last stored for an account, and guard its whole state. Each may be nil.
	pauseOf func(usage.NamedAccount) guard.Entry
	guard   func() GuardState
}

// Caller is whoever asks. The menu and the page are the zero Caller.
type Caller struct {
	// Account is the one that its work goes to, or nil.
	Account *usage.NamedAccount
	// IsAgent, Session and Model are as in agent.Caller.
	IsAgent        bool
	Session, Model string
}

// NewView names the accounts in a snapshot.
func NewView(snapshot usage.Snapshot, settings config.Settings, catalog usage.Catalog, now time.Time) View {
	all := settings.NameAccounts(catalog, slices.Concat(snapshot.Accounts, snapshot.TurnedOff))
	settings.Warnings = slices.Concat(settings.Warnings, settings.StrayAccounts(catalog, all))
	for i := range all {
		all[i].Account = all[i].Trusted(now)
	}
	v := View{
		Now:       now,
		UpdatedAt: snapshot.UpdatedAt,
		Catalog:   catalog,
		Settings:  settings,
		All:       all,
		Visible:   config.Visible(all),
		Credit:    &spend.Credit{Catalog: catalog, Settings: settings, Accounts: usage.Accounts(all)},
	}
	return v.withTools(snapshot.Installed)
}

// WithCaller makes the view that of one caller.
func (v View) WithCaller(caller Caller) View {
	v.Caller = caller
	return v
}

// AsUsed is the view for programs. Its sentences give what is used, whatever the user likes to be shown.
func (v View) AsUsed() View {
	if v.Settings.Show != config.ShowLeft {
		return v
	}
	v.ForPrograms = true
	preferences := usage.Preferences{WorkDays: v.Settings.WorkDays}
	v.All = slices.Clone(v.All)
	for i := range v.All {
		v.All[i].Limits = preferences.Applied(v.All[i].Limits)
	}
	v.Visible = config.Visible(v.All)
	return v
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
	isOther := func(p usage.ProviderInfo) bool { return p.ID != info.ID }
	v.NotCounted = slices.DeleteFunc(slices.Clone(v.NotCounted), isOther)
	return v.without(func(a usage.NamedAccount) bool { return a.Provider != info.ID }), nil
}

func (v View) without(unwanted func(usage.NamedAccount) bool) View {
	v.All = slices.DeleteFunc(slices.Clone(v.All), unwanted)
	v.Visible = config.Visible(v.All)
	return v
}

// withEach changes a copy of every account.
func (v View) withEach(change func(*usage.NamedAccount)) View {
	v.All = slices.Clone(v.All)
	for i := range v.All {
		// A pause can depend on the model, which the change may have set.
		change(&v.All[i])
		v.markPause(&v.All[i])
	}
	v.Visible = config.Visible(v.All)
	return v
}

// NoReadings is the error for a question that comes before the first reading.
type NoReadings struct{ Advice string }

func (e NoReadings) Error() string { return "no readings yet. " + e.Advice }

// Ready fails with NoReadings until some account has been read.
func (v View) Ready() error {
	hasReading := func(a usage.NamedAccount) bool { return a.WasRead() || a.Status == usage.StatusOK }
	if slices.ContainsFunc(v.All, hasReading) {
		return nil
	}
	switch {
	case len(v.All) == 0 && len(v.NotCounted) > 0:
		return NoReadings{v.NotCountedNote()}
	case len(v.All) > 0 && v.All[0].Status == usage.StatusSignedOut && len(v.Catalog) > 1:
		return NoReadings{v.All[0].Message + " If you use another tool, `brimline setup` finds it."}
	case len(v.All) > 0:
		return NoReadings{v.All[0].Name + ": " + v.All[0].Advice(v.Now)}
	case len(v.Catalog) == 1 && !v.Settings.Providers[v.Catalog[0].ID]:
		return NoReadings{v.Catalog[0].OffAdvice()}
	}
	return NoReadings{"Run `brimline setup`, or open Brimline and choose Set up."}
}

// NeedsSetUp reports that there is no account to show, or only ones that nobody ever signed in to.
func (v View) NeedsSetUp() bool { return !slices.ContainsFunc(v.All, usage.NamedAccount.EverSignedIn) }

// WithPlanHistory lets the view price each earlier day at the plan that it had. read is called at most once.
func (v View) WithPlanHistory(read func() spend.PlanHistory) View {
	credit := *v.Credit
	credit.Plans = sync.OnceValue(read)
	v.Credit = &credit
	return v
}
