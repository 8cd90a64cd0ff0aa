// Package menu is the menu as data: what the menu bar shows, given the state of
// Brimline's folder. It draws nothing and needs no cgo.
package menu

import (
	"cmp"
	"strings"

	"brimline/app/text"
	"brimline/tray/icon"
)

// Menu is the item in the menu bar, and all that is under it.
type Menu struct {
	Title   string
	Tooltip string // panels read it as markup, so it holds no name from outside
	Icon    icon.Bars
	Rows    []Row
}

// Kind is the part of a row that cannot change once it is drawn.
type Kind int

// The kinds of row.
const (
	Plain Kind = iota
	Separator
	Submenu
	Window  // a plain row with a gauge
	Account // a submenu with a gauge
)

// HasGauge reports the kinds that are drawn with a picture.
func (k Kind) HasGauge() bool { return k == Window || k == Account }

// Row is a line of the menu itself.
type Row struct {
	Kind Kind
	Item
	Gauge icon.Level
	Items []Item // its submenu
}

// Item is a line of text, and what a click on it does.
type Item struct {
	Text   string
	Action Action
}

// Action is a click's effect. The zero Action has none.
type Action struct {
	Verb Verb
	// Object is the snippet to copy, the provider to turn on, the account to show, or the session to allow.
	Object string
}

// Verb names what the app can be asked to do.
type Verb int

// The verbs.
const (
	Nothing Verb = iota
	OpenDashboard
	OpenSettings
	OpenGuardSettings
	OpenAccounts
	OpenAgents
	OpenSpend
	OpenBreakdown
	OpenSettingsFile
	Copy
	Refresh
	TurnOn // with no object, every tool that was found
	FinishSetUp
	ArmGuard
	DisarmGuard
	AllowSession
	KeepForMorning
	KeepOfWeek
	KeepNothing
	Quit
)

const (
	// wrapWidth keeps a submenu about as wide as the menu.
	wrapWidth = 60
	// maxText bounds a message, which may quote a file.
	maxText = 600
)

func dotted(parts ...string) string { return text.Join(" · ", parts...) }

func plain(label string, verb Verb) Row { return Row{Item: item(label, verb)} }

func item(label string, verb Verb) Item { return Item{Text: label, Action: Action{Verb: verb}} }

func submenu(label string, items []Item) Row {
	return Row{Kind: Submenu, Item: Item{Text: label}, Items: items}
}

// leadTo gives that action to each row and item that has none, since all of them look clickable.
func leadTo(rows []Row, action Action) []Row {
	for i := range rows {
		if len(rows[i].Items) == 0 { // a panel may report the opening of a submenu as a click
			rows[i].Action = cmp.Or(rows[i].Action, action)
		}
		for j := range rows[i].Items {
			rows[i].Items[j].Action = cmp.Or(rows[i].Items[j].Action, action)
		}
	}
	return rows
}

// lines makes an item of each text that is not empty.
func lines(texts ...string) (items []Item) {
	for _, line := range texts {
		if line != "" {
			items = append(items, Item{Text: line})
		}
	}
	return items
}

// paragraph spreads a message over lines, since menus do not wrap.
func paragraph(message string) []Item {
	var items []Item
	for line := range strings.Lines(text.Wrap(text.Printable(message, maxText), wrapWidth)) {
		items = append(items, Item{Text: strings.TrimSpace(line)})
	}
	return items
}

// sections puts a separator between the groups of rows that are not empty.
func sections(groups ...[]Row) []Row {
	var rows []Row
	for _, group := range groups {
		if len(rows) > 0 && len(group) > 0 {
			rows = append(rows, Row{Kind: Separator})
		}
		rows = append(rows, group...)
	}
	return rows
}
