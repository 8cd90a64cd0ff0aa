package desktop

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/godbus/dbus/v5"

	"brimline/app/host"
	"brimline/app/text"
)

// PanelService is the name that a Linux panel with a tray holds on the session bus.
const PanelService = "org.kde.StatusNotifierWatcher"

// BusAddress locates the session bus from the environment alone, or gives "".
// Left to itself, godbus would start a new bus that no panel is on.
func BusAddress(h host.Host) string {
	address := h.Getenv("DBUS_SESSION_BUS_ADDRESS")
	if address != "" && address != "autolaunch:" {
		return address
	}
	dir := h.Getenv("XDG_RUNTIME_DIR")
	if filepath.IsAbs(dir) {
		return "unix:path=" + dbus.EscapeBusAddressValue(filepath.Join(dir, "bus"))
	}
	return ""
}

// onBus runs use on a new connection to the session bus, within callTimeout.
func onBus(ctx context.Context, h host.Host, use func(context.Context, *dbus.Conn) error) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	address := BusAddress(h)
	if address == "" {
		return fmt.Errorf("%w (no D-Bus session)", ErrAbsent)
	}
	bus, err := dbus.Connect(address, dbus.WithContext(ctx))
	if err != nil {
		return fmt.Errorf("%w (D-Bus: %w)", ErrAbsent, err)
	}
	defer func() { _ = bus.Close() }()
	return use(ctx, bus)
}

// HasPanel reports whether a panel that shows tray items is on the bus.
func HasPanel(ctx context.Context, bus *dbus.Conn) bool {
	var present bool
	err := bus.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.NameHasOwner", 0, PanelService).Store(&present)
	return err == nil && present
}

const (
	maxNoticeLength     = 500
	notificationService = "org.freedesktop.Notifications"
)

// Notify shows a notification. It fails with ErrAbsent where nothing shows them.
func Notify(ctx context.Context, h host.Host, title, body string) error {
	title = text.Printable(title, maxNoticeLength)
	body = text.Printable(body, maxNoticeLength)
	if h.OS != host.MacOS {
		// Each notice connects afresh: they are rare, and the bus may have been restarted.
		notify := func(ctx context.Context, bus *dbus.Conn) error { return notifyOnBus(ctx, bus, title, body) }
		return onBus(ctx, h, notify)
	}
	return run(ctx, h, host.Command{Path: h.SystemPath("/usr/bin/osascript"), Env: utf8Env(h), Args: []string{
		"-e", "on run argv",
		"-e", "display notification (item 1 of argv) with title (item 2 of argv)",
		"-e", "end run",
		"--", body, title,
	}})
}

func notifyOnBus(ctx context.Context, bus *dbus.Conn, title, body string) error {
	service := bus.Object(notificationService, "/org/freedesktop/Notifications")

	var capabilities []string
	err := service.CallWithContext(ctx, notificationService+".GetCapabilities", 0).Store(&capabilities)
	refusal, ok := errors.AsType[dbus.Error](err)
	if ok && refusal.Name == "org.freedesktop.DBus.Error.ServiceUnknown" {
		return fmt.Errorf("%w (no notification service)", ErrAbsent)
	}
	if err != nil {
		return err
	}
	if slices.Contains(capabilities, "body-markup") {
		body = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(body)
	}
	const replacesNone, usualTimeout = uint32(0), int32(-1)
	hints := map[string]dbus.Variant{"desktop-entry": dbus.MakeVariant("brimline")}
	return service.CallWithContext(ctx, notificationService+".Notify", 0,
		"Brimline", replacesNone, "brimline", title, body, []string{}, hints, usualTimeout).Err
}
