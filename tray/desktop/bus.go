package desktop

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/godbus/dbus/v5"

	"brimline/app/host"
)

// PanelService is the name that a Linux panel with a tray holds on the session bus.
const PanelService = "org.kde.StatusNotifierWatcher"

// BusAddress locates the session bus from the environment alone, or gives "".
// Left to itself, godbus would start a new bus that no panel is on.
func BusAddress(h host.Host) string {
	if address := h.Getenv("DBUS_SESSION_BUS_ADDRESS"); address != "" && address != "autolaunch:" {
		return address
	}
	if dir := h.Getenv("XDG_RUNTIME_DIR"); filepath.IsAbs(dir) {
		return "unix:path=" + dbus.EscapeBusAddressValue(filepath.Join(dir, "bus"))
	}
	return ""
}

// connect opens a connection that closes when ctx ends.
func connect(ctx context.Context, h host.Host) (*dbus.Conn, error) {
	address := BusAddress(h)
	if address == "" {
		return nil, fmt.Errorf("%w (no D-Bus session)", ErrAbsent)
	}
	bus, err := dbus.Connect(address, dbus.WithContext(ctx))
	if err != nil {
		return nil, fmt.Errorf("%w (D-Bus: %w)", ErrAbsent, err)
	}
	return bus, nil
}

// HasPanel reports whether a panel that shows tray items is on the bus.
func HasPanel(ctx context.Context, bus *dbus.Conn) bool {
	var present bool
	err := bus.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.NameHasOwner", 0, PanelService).Store(&present)
	return err == nil && present
}
