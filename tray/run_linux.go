package tray

import (
	"context"
	"io"
	"log"
	"os"
	"time"

	"fyne.io/systray"
	"github.com/godbus/dbus/v5"

	"brimline/app/host"
	"brimline/tray/desktop"
)

const (
	reconnectInterval = time.Second
	// panelGrace lets a panel start, or restart, before the user is told that there is none.
	panelGrace = 8 * time.Second
	// itemID is the name under which panels remember the item's place.
	itemID = "Brimline"
)

// run shows the menu until ctx ends, and again whenever the session bus comes back.
// It never calls systray's Quit, which panics without a bus; closing the connection removes the item.
func (ui display) run(ctx context.Context) {
	log.SetOutput(io.Discard) // systray logs a line for each item while the bus is away
	_ = os.Setenv("DBUS_SESSION_BUS_ADDRESS", desktop.BusAddress(ui.desktop))
	// With no callbacks, start can be called for each new connection.
	start, _ := systray.RunWithExternalLoop(nil, nil)
	d := newDrawing()
	select {
	case d.shown = <-ui.menus:
	case <-ctx.Done():
	}
	for ctx.Err() == nil {
		// This is the shared connection, which systray uses too.
		if bus, err := dbus.SessionBus(); err == nil {
			d.rebuild(d.shown)
			systray.SetTitle(itemID) // start takes the id from the title
			start()
			systray.SetTitle(d.shown.Title)
			ui.follow(ctx, bus, d)
		}
		host.Sleep(ctx, reconnectInterval)
	}
}

// follow returns when ctx or the connection ends.
func (ui display) follow(ctx context.Context, bus *dbus.Conn, d *drawing) {
	// A bus that hangs would otherwise hold up a write, and with it Quit.
	defer context.AfterFunc(ctx, func() { _ = bus.Close() })()
	// systray subscribes to the panel's coming and going, and every channel hears of it.
	signals := make(chan *dbus.Signal, 16)
	bus.Signal(signals)
	checkPanel := time.After(panelGrace)
	for {
		select {
		case <-bus.Context().Done():
			return
		case next := <-ui.menus:
			d.show(next)
		case s := <-d.clicked:
			ui.clicked(s.item.Action)
		case signal, open := <-signals:
			if !open {
				return
			}
			if len(signal.Body) == 3 && signal.Body[0] == desktop.PanelService {
				checkPanel = time.After(panelGrace)
				d.rebuild(d.shown) // a new panel, too, must get the rows before their submenus
			}
		case <-checkPanel:
			if !desktop.HasPanel(ctx, bus) && bus.Connected() {
				ui.unseen()
			}
		}
	}
}
