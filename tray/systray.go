//go:build linux || (darwin && cgo)

package tray

import (
	"runtime"
	"strings"
	"time"

	"fyne.io/systray"

	"brimline/tray/icon"
	"brimline/tray/menu"
)

// panelCatchUp is how long a Linux panel is given to fetch new rows before their submenus are added.
const panelCatchUp = 300 * time.Millisecond

// errUnsupported says why this build has no menu.
var errUnsupported error

// drawing is the menu as systray has it. One goroutine owns it, because systray's items have no lock.
type drawing struct {
	shown   menu.Menu
	rows    []*slot
	kinds   []menu.Kind // the kind of each slot in rows
	clicked chan *slot
	// retire has a function for each native item, which stops listening for its clicks.
	retire []func()
}

// slot is a native menu item that is reused for different rows of the same kind. For a separator, native is nil.
type slot struct {
	native *systray.MenuItem
	item   menu.Item
	gauge  *icon.Level
	hidden bool
	items  []*slot
}

func newDrawing() *drawing { return &drawing{clicked: make(chan *slot, 16)} }

// show changes what differs, in place, so that an open menu stays open.
func (d *drawing) show(next menu.Menu) {
	if !d.update(next, false) {
		d.rebuild(next)
	}
}

func (d *drawing) rebuild(next menu.Menu) {
	for _, retire := range d.retire {
		retire()
	}
	systray.ResetMenu()
	d.rows = nil
	d.retire = nil
	d.kinds = menu.Slots(next.Rows)
	places, _ := menu.Place(next.Rows, d.kinds)
	for i, kind := range d.kinds {
		s := &slot{}
		row := places[i]
		switch {
		case kind == menu.Separator:
			systray.AddSeparator()
		case row == nil:
			s = d.newSlot(systray.AddMenuItem("", ""), menu.Item{})
			s.hide()
		default:
			s = d.newSlot(systray.AddMenuItem(label(row.Text), ""), row.Item)
		}
		d.rows = append(d.rows, s)
	}
	// GTK panels leave a submenu blank when they hear of it together with its row.
	if runtime.GOOS == "linux" {
		time.Sleep(panelCatchUp)
	}
	d.update(next, true)
}

// update reports false, and changes nothing, if the slots cannot hold the rows.
func (d *drawing) update(next menu.Menu, all bool) bool {
	places, fits := menu.Place(next.Rows, d.kinds)
	if !fits {
		return false
	}
	for i, s := range d.rows {
		row := places[i]
		switch {
		case s.native == nil:
		case row == nil:
			s.hide()
		default:
			s.set(row.Item)
			if row.Kind.HasGauge() && (s.gauge == nil || *s.gauge != row.Gauge) {
				s.native.SetIcon(row.Gauge.Gauge())
				s.gauge = new(row.Gauge)
			}
			d.fill(s, row.Items)
		}
	}
	if all || next.Icon != d.shown.Icon {
		setIcon(next.Icon)
	}
	if all || next.Title != d.shown.Title {
		systray.SetTitle(next.Title)
	}
	if all || next.Tooltip != d.shown.Tooltip {
		systray.SetTooltip(next.Tooltip)
	}
	d.shown = next
	return true
}

// fill grows a submenu as needed, and hides the slots that it has to spare.
func (d *drawing) fill(parent *slot, items []menu.Item) {
	for _, item := range items[min(len(parent.items), len(items)):] {
		parent.items = append(parent.items, d.newSlot(parent.native.AddSubMenuItem(label(item.Text), ""), item))
	}
	for i, s := range parent.items {
		if i < len(items) {
			s.set(items[i])
		} else {
			s.hide()
		}
	}
}

func (d *drawing) newSlot(native *systray.MenuItem, item menu.Item) *slot {
	s := &slot{native: native, item: item}
	clicks := native.ClickedCh
	retired := make(chan struct{})
	d.retire = append(d.retire, func() {
		native.ClickedCh = nil // else ResetMenu closes it, and a click at that instant panics
		close(retired)
	})
	// systray drops a click that nobody waits for.
	go func() {
		for {
			select {
			case <-clicks:
				d.clicked <- s
			case <-retired:
				return
			}
		}
	}()
	return s
}

func (s *slot) set(item menu.Item) {
	if item.Text != s.item.Text {
		s.native.SetTitle(label(item.Text))
	}
	if s.hidden {
		s.native.Show()
	}
	s.item = item
	s.hidden = false
}

func (s *slot) hide() {
	if !s.hidden {
		s.native.Hide()
		s.hidden = true
		s.item.Action = menu.Action{}
	}
}

func setIcon(bars icon.Bars) {
	// On Linux systray panics here if the bus has just gone. The icon is set again when it returns.
	defer func() { _ = recover() }()
	if bars.InTrouble() {
		systray.SetIcon(bars.Coloured())
		return
	}
	systray.SetTemplateIcon(bars.Template(), bars.Coloured())
}

// label escapes underscores on Linux, where menus would take them for keyboard shortcuts.
func label(text string) string {
	if runtime.GOOS == "linux" {
		return strings.ReplaceAll(text, "_", "__")
	}
	return text
}
