package menu

import (
	"fmt"
	"slices"

	"brimline/app/guard"
	"brimline/app/report/guarding"
	"brimline/app/text"
	"brimline/app/usage"
)

// maxHeld keeps the switches in reach however many sessions wait.
const maxHeld = 10

// guardRows is empty when the guard is off and no account could be guarded.
func (s State) guardRows() []Row {
	g := s.Guard
	if !g.Armed && !g.Trouble() && (len(g.Accounts) == 0 || s.View.NeedsSetUp()) {
		return nil
	}
	// The switches come first, so that they do not move under the pointer as sessions come and go.
	var items []Item
	if g.Armed {
		items = append(items, item("Disarm", DisarmGuard))
	}
	if !g.AllSessions {
		items = append(items, item("Arm for All Sessions", ArmGuard))
	}
	items = append(slices.Concat(items, s.reserveSwitches()), item("Guard Settings…", OpenGuardSettings))
	if g.Armed {
		items = append(items, s.guardDetails()...)
	}
	problems := g.Problems()
	for _, problem := range problems {
		items = append(items, paragraph(problem)...)
	}
	if g.HookRanAt == nil && len(problems) == 0 {
		const advice = "No agent has called the guard yet. Guard Settings shows whether its hooks are in place."
		items = append(items, paragraph(advice)...)
	}
	return []Row{submenu(g.Line(), items)}
}

// The menu offers these reserves, in percent. Any other can be set on the Guard tab.
const (
	MorningKeep = 50
	WeekKeep    = 30
	Morning     = "08:00"
)

func (s State) reserveSwitches() (items []Item) {
	reserve := s.Guard.Reserve
	if reserve.Keep == 0 {
		items = append(items, item("Keep "+text.Percent(MorningKeep)+" for "+Morning, KeepForMorning))
	}
	if reserve.KeepWeek == 0 {
		items = append(items, item("Keep "+text.Percent(WeekKeep)+" of the Week", KeepOfWeek))
	}
	if reserve.Keep+reserve.KeepWeek > 0 {
		items = append(items, item("Keep No Reserve", KeepNothing))
	}
	return items
}

func (s State) guardDetails() []Item {
	var items []Item
	words := s.Guard.Reserve.Words(s.View.Now)
	if words != "" {
		items = append(items, Item{Text: "Keeping " + words})
	}
	for _, account := range s.Guard.Accounts {
		if name, visible := s.nameOf(account); visible {
			items = append(items, Item{Text: dotted(name, account.Words(s.View.Now))})
		}
	}
	held := s.Guard.Held
	for _, session := range held[:min(len(held), maxHeld)] {
		allow := Item{
			Text:   fmt.Sprintf("Let It Go On for up to %d Points", guard.DefaultAllowance),
			Action: Action{Verb: AllowSession, Object: session.Session},
		}
		items = append(items, Item{Text: session.Words(s.View.Now)}, allow)
	}
	if len(held) > maxHeld {
		items = append(items, item("and "+text.Count(len(held)-maxHeld, "more session"), OpenGuardSettings))
	}
	letGo := s.Guard.LetGo
	for _, session := range letGo[:min(len(letGo), maxHeld)] {
		items = append(items, Item{Text: session.Words(s.View.Now)})
	}
	return items
}

func (s State) nameOf(account guarding.GuardAccount) (name string, visible bool) {
	if account.Account == guard.MockAccount {
		return "Mock", true
	}
	i := slices.IndexFunc(s.View.Visible, func(a usage.NamedAccount) bool { return a.ID == account.Account })
	if i >= 0 {
		return s.View.Visible[i].Name, true
	}
	return "", false
}
