package menu

import (
	"slices"
	"strings"
	"time"

	"brimline/app/report"
	"brimline/app/report/guarding"
	"brimline/app/report/jobs"
	"brimline/app/setup/connect"
	"brimline/app/text"
	"brimline/app/usage"
)

// State is all that the menu shows.
type State struct {
	View  report.View
	Guard guarding.Guard
	Jobs  jobs.Jobs
	// Spend is the line about today's API value, or "".
	Spend string
	// Shares says where the main plan's window went, or is "".
	Shares string
	Faults []Fault
	// Unknown means that a fault hides which accounts there are.
	Unknown bool
	// NoSnippets says why there are no Snippets, as when this executable has no lasting path.
	NoSnippets error
	Snippets   []connect.Snippet
	Refreshing bool
	// Samples labels the numbers as made up.
	Samples bool
}

// Fault is something that the user must know of, or mend.
type Fault struct {
	Title, Detail  string
	InSettingsFile bool
}

// Build lays out the menu. Separators cannot be hidden, so rows that come and go share a section with rows that stay.
func Build(s State) Menu {
	main, others := s.accountRows()
	m := s.title()
	header := slices.Concat(s.noticeRows(), s.verdictRows())
	spend := s.spendRows()
	work := leadTo(slices.Concat(s.jobRows(), s.guardRows()), Action{Verb: OpenGuardSettings})
	rows := sections(header, main, others, slices.Concat(spend, work), s.commandRows())
	m.Rows = leadTo(rows, Action{Verb: OpenDashboard})
	return m
}

// noticeRows come before everything else.
func (s State) noticeRows() []Row {
	var rows []Row
	if s.Samples {
		rows = append(rows, plain("Sample data, not your accounts", OpenDashboard))
	}
	for _, fault := range s.Faults {
		items := paragraph(fault.Detail)
		if fault.InSettingsFile {
			items = append(items, item("Open config.json…", OpenSettingsFile))
		}
		rows = append(rows, submenu("⚠ "+fault.Title, items))
	}
	return rows
}

func (s State) verdictRows() []Row {
	main, found := s.View.Main()
	if !found || s.View.NeedsSetUp() {
		return nil
	}
	var elsewhere string
	switch room, found := s.View.Pick(); {
	case found && room.ID != main.ID:
		elsewhere = report.HasRoomWords(room)
	case !found && main.Judge(s.View.Now).Verdict == usage.VerdictStop:
		elsewhere = "no plan " + s.View.LacksRoomWords()
	}
	return []Row{plain(dotted(report.StateWords(main, s.View.Now), elsewhere), OpenDashboard)}
}

func (s State) accountRows() (main, others []Row) {
	switch {
	case s.Unknown:
		return nil, nil
	case s.View.NeedsSetUp():
		return nil, []Row{s.setUpRow()}
	case len(s.View.Visible) == 0:
		others = []Row{plain("Every account is hidden", OpenAccounts)}
	}
	mainPlan, _ := s.View.Main()
	room, found := s.View.Pick()
	for _, account := range s.View.Visible {
		picked := found && room.ID == account.ID && len(s.View.Visible) > 1
		if account.ID == mainPlan.ID {
			main = mainRows(s.View, account, picked)
		} else {
			others = append(others, accountRow(s.View, account, picked))
		}
	}
	if len(s.View.NotCounted) > 0 {
		others = append(others, s.setUpRow())
	}
	return main, others
}

func (s State) setUpRow() Row {
	var items []Item
	var tools []string
	for _, offer := range s.View.NotCounted {
		tools = append(tools, offer.Name)
		items = append(items, Item{Text: "Turn On " + offer.Name, Action: Action{Verb: TurnOn, Object: offer.ID}})
	}
	if len(items) > 1 {
		items = slices.Insert(items, 0, item("Turn On All", TurnOn))
	}
	label := "Set up…"
	if len(tools) > 0 {
		label += " (not counted: " + strings.Join(tools, ", ") + ")"
	}
	if len(items) > 0 {
		return submenu(label, append(items, item("Leave These Off", FinishSetUp)))
	}
	for _, account := range s.View.All {
		items = append(items, paragraph(account.Name+": "+account.Message)...)
	}
	if len(items) == 0 {
		items = paragraph("No signed-in coding tool was found.")
	}
	return submenu(label, append(items, item("Choose Providers…", OpenAccounts)))
}

func (s State) spendRows() []Row {
	var rows []Row
	if s.Shares != "" {
		rows = append(rows, plain(s.Shares, OpenBreakdown))
	}
	if s.Spend != "" {
		rows = append(rows, plain(s.Spend, OpenSpend))
	}
	return rows
}

func (s State) commandRows() []Row {
	return []Row{
		plain("Dashboard…", OpenDashboard), s.agentsRow(), plain(s.refreshLabel(), Refresh),
		plain("Settings…", OpenSettings), plain("Quit Brimline", Quit),
	}
}

func (s State) agentsRow() Row {
	if s.NoSnippets != nil {
		return submenu("Agents", paragraph(text.Sentence(s.NoSnippets.Error())))
	}
	items := []Item{item("Connect Agents…", OpenAgents)}
	for _, snippet := range s.Snippets {
		items = append(items, Item{Text: "Copy " + snippet.Title, Action: Action{Verb: Copy, Object: snippet.ID}})
	}
	return submenu("Agents", items)
}

// refreshLabel shows the age of the newest reading. It does not use the date of usage.json, which also changes when a
// request fails.
func (s State) refreshLabel() string {
	var newest time.Time
	for _, account := range s.View.Visible {
		at, _ := account.LastRead(s.View.Now)
		if at.After(newest) {
			newest = at
		}
	}
	switch {
	case s.Refreshing:
		return "Refreshing…"
	case newest.IsZero():
		return "Refresh"
	}
	return "Refresh (read " + text.Ago(newest, s.View.Now) + ")"
}
