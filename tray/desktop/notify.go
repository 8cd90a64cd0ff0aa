package desktop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/godbus/dbus/v5"

	"brimline/app/host"
	"brimline/app/text"
)

const (
	maxNoticeLength     = 500
	notificationService = "org.freedesktop.Notifications"
)

// Notify shows a notification. It fails with ErrAbsent where nothing shows them.
func Notify(ctx context.Context, h host.Host, title, body string) error {
	title, body = text.Printable(title, maxNoticeLength), text.Printable(body, maxNoticeLength)
	if h.OS != host.MacOS {
		return notifyOnBus(ctx, h, title, body)
	}
	return run(ctx, h, host.Command{Path: "/usr/bin/osascript", Env: utf8Env(h), Args: []string{
		"-e", "on run argv",
		"-e", "display notification (item 1 of argv) with title (item 2 of argv)",
		"-e", "end run",
		"--", body, title,
	}})
}

// notifyOnBus connects afresh each time: notices are rare, and the bus may have been restarted.
func notifyOnBus(ctx context.Context, h host.Host, title, body string) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	bus, err := connect(ctx, h)
	if err != nil {
		return err
	}
	defer func() { _ = bus.Close() }()
	service := bus.Object(notificationService, "/org/freedesktop/Notifications")

	var capabilities []string
	err = service.CallWithContext(ctx, notificationService+".GetCapabilities", 0).Store(&capabilities)
	if refusal, ok := errors.AsType[dbus.Error](err); ok && refusal.Name == "org.freedesktop.DBus.Error.ServiceUnknown" {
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
