package menu

import (
	"cmp"
	"html"
	"strings"

	"brimline/app/report"
	"brimline/app/text"
	"brimline/app/usage"
)

// title builds the menu without its rows. The icon shows the main plan. The text shows the pinned plans or, if none is
// pinned, the main plan.
func (s State) title() Menu {
	main, _ := s.View.Main()
	m := Menu{Icon: bars(main, s.View.Now)}
	m.Icon.Paused = s.Guard.Title(main.ID) != ""
	pinned := len(s.View.Pinned()) > 0
	titles := []string{}
	tips := []string{"Brimline"}
	for _, account := range s.View.InTitle() {
		title, tip := s.titleOf(account)
		if pinned {
			title = account.Name + " " + cmp.Or(title, "–")
		}
		titles = append(titles, title)
		tips = append(tips, tip)
	}
	m.Title = dotted(titles...)
	m.Tooltip = dotted(tips...)
	if len(titles) == 0 {
		m.Title = s.Guard.Title("") // a mock needs no account
	}
	if s.Samples {
		m.Title = text.Join(" ", m.Title, "(sample)")
		m.Tooltip = dotted(m.Tooltip, "sample data")
	}
	return m
}

func (s State) titleOf(account usage.NamedAccount) (title, tip string) {
	now := s.View.Now
	// Some panels read a tooltip as markup and others do not, so no escaping suits them all. A name that would need
	// escaping is replaced by the provider's name.
	name := account.Name
	if html.EscapeString(name) != name {
		name = account.Info.Name
	}
	if fullest, found := account.Fullest(now); found {
		title = report.TitleFigure(account, now)
		tip = name + ": " + fullest.Title() + " " + fullest.Figure(now).InFull()
		if account.Stale(now) {
			title += "?"
			tip += ", read " + text.Ago(fullest.ReadAt, now)
		}
	}
	paused := s.Guard.Title(account.ID)
	if paused != "" {
		return paused, text.Join(", ", tip, strings.ToLower(paused))
	}
	return title, tip
}
