package menu

import (
	"slices"
	"strings"
	"time"

	"brimline/app/connect"
	"brimline/app/report"
	"brimline/app/text"
	"brimline/app/usage"
)

// State is all that the menu shows.
type State struct {
	View  report.View
	Guard report.Guard
	// Spend is the line about today's API value, or "".
	Spend  string
	Faults []Fault
	// Unknown means that a fault hides which accounts there are.
	Unknown bool
	// NoSnippets says why there are no Snippets, as when this executable has no lasting path.
	NoSnippets   error
	Snippets     []connect.Snippet
	Refreshing   bool
	OpensAtLogin bool
	// Samples labels the numbers as made up, and leaves out what would change this machine.
	Samples bool
}

// Fault is something that the user must know of, or mend.
type Fault struct {
	Title, Detail  string
	InSettingsFile bool
}

// Build lays out the menu.
func Build(s State) Menu {
	m := Menu{Tooltip: "Brimline", Rows: sections(
		s.faultRows(), slices.Concat(s.verdictRows(), s.guardRows()), s.accountRows(), s.spendRows(), s.commandRows(),
	)}
	now := s.View.Now
	main, _ := s.View.Main()
	if fullest, hasFigure := main.Fullest(now); hasFigure {
		m.Icon, m.Title = bars(main, now), figure(fullest)
		if short, long := main.ShortAndLong(now); fullest.Key() == long.Key() && long.Live(now) || (fullest.Key() == short.Key() && !long.Live(now)) {
			m.Title = text.Percent(*fullest.Percent) // the longest window needs no name
		}
		m.Tooltip = dotted(m.Tooltip, main.Info.Name+" "+text.Percent(*fullest.Percent)+" used")
		if main.Stale(now) {
			m.Title += "?"
			m.Tooltip = dotted(m.Tooltip, "read "+text.Ago(fullest.ReadAt, now))
		}
	}
	if paused := s.Guard.Title(main.ID); paused != "" {
		m.Title, m.Tooltip, m.Icon.Paused = paused, dotted(m.Tooltip, paused), true
	}
	if s.Samples {
		m.Title, m.Tooltip = text.Join(" ", m.Title, "(sample)"), dotted(m.Tooltip, "sample data")
		m.Rows = sections([]Row{plain("Sample data, not your accounts", Nothing)}, m.Rows)
	}
	return m
}

func (s State) faultRows() []Row {
	var rows []Row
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
	now := s.View.Now
	var elsewhere string
	switch room, found := s.View.Pick(); {
	case found && room.ID == main.ID:
	case found && room.Estimated:
		elsewhere = room.Name + " probably has room"
	case found:
		elsewhere = room.Name + " has room"
	case main.Judge(now).Verdict == usage.VerdictStop:
		elsewhere = "no plan has room"
	}
	return []Row{plain(dotted(judgement(main, now), elsewhere), OpenDashboard)}
}

func judgement(account usage.NamedAccount, now time.Time) string {
	j := account.Judge(now)
	switch pace := account.Pace(j.Limit, now); {
	case j.Cause == usage.CauseHot || ((j.Cause == usage.CauseFull || j.Cause == usage.CauseBlocked) && j.Limit.AccountWide()):
		return account.Name + " is " + pace.Words()
	case j.Cause != usage.CauseNone || report.ExpiryWords(j.Limit, now) != "":
		return account.Name + ": " + report.Reason(account, now)
	case pace == usage.PaceRoom:
		return account.Name + " has " + pace.Words()
	case pace == usage.PaceUnknown:
		return account.Name + " is within its limits"
	}
	return account.Name + " is on pace"
}

func (s State) accountRows() []Row {
	if s.Unknown {
		return nil
	}
	if s.View.NeedsSetUp() {
		return []Row{s.setUpRow()}
	}
	var rows []Row
	room, found := s.View.Pick()
	for _, account := range s.View.Visible {
		rows = append(rows, accountRow(s.View, account, found && room.ID == account.ID && len(s.View.Visible) > 1))
	}
	if len(rows) == 0 {
		rows = append(rows, plain("Every account is hidden", OpenAccounts))
	}
	if len(s.View.NotCounted) > 0 {
		rows = append(rows, s.setUpRow())
	}
	return rows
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
	if s.Spend == "" {
		return nil
	}
	return []Row{plain(s.Spend, OpenSpend)}
}

func (s State) commandRows() []Row {
	rows := []Row{plain("Dashboard…", OpenDashboard), s.agentsRow(), plain(s.refreshLabel(), Refresh), plain("Settings…", OpenSettings)}
	if !s.Samples {
		rows = append(rows, Row{Kind: Checkbox, Item: item("Open at Login", ToggleLogin), Checked: s.OpensAtLogin})
	}
	return append(rows, plain("Quit Brimline", Quit))
}

func (s State) agentsRow() Row {
	if s.NoSnippets != nil {
		return submenu("Agents", paragraph(text.Sentence(s.NoSnippets.Error())))
	}
	var items []Item
	for _, snippet := range s.Snippets {
		items = append(items, Item{Text: "Copy " + snippet.Title, Action: Action{Verb: Copy, Object: snippet.ID}})
	}
	return submenu("Agents", items)
}

// refreshLabel gives the age of the newest reading. The file's own date also moves when a request fails.
func (s State) refreshLabel() string {
	var newest time.Time
	for _, account := range s.View.Visible {
		if at, _ := account.LastRead(s.View.Now); at.After(newest) {
			newest = at
		}
	}
	switch {
	case s.Refreshing:
		return "Refreshing…"
	case newest.IsZero():
		return "Refresh"
	}
	return "Refresh (updated " + text.Ago(newest, s.View.Now) + ")"
}
