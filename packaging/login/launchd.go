package login

import (
	"context"
	"errors"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"brimline/app/host"
)

// BundleID names Brimline.app. It claims no internet domain.
const BundleID = "local.brimline"

// launchAgent starts either item on macOS.
type launchAgent struct {
	host.Host
	item Item
}

func (l launchAgent) launchctl() string { return l.SystemPath("/bin/launchctl") }

func (l launchAgent) label() string { return BundleID + "." + string(l.item) }

func (l launchAgent) file() string {
	return filepath.Join(l.Home, "Library", "LaunchAgents", l.label()+".plist")
}

func (l launchAgent) enabled() bool {
	return host.Exists(l.file()) && !l.switchedOff(context.Background())
}

// switchedOff reports whether the item was turned off in System Settings, which leaves its file in place.
func (l launchAgent) switchedOff(ctx context.Context) bool {
	out, _ := l.Run(ctx, host.Command{
		Path:    l.launchctl(),
		Args:    []string{"print-disabled", userDomain()},
		Env:     l.Environ,
		Timeout: 5 * time.Second,
	})
	entry := `"` + l.label() + `" => `
	return strings.Contains(string(out.Stdout), entry+"disabled") ||
		strings.Contains(string(out.Stdout), entry+"true") // as macOS 12 prints it
}

func (l launchAgent) enable(ctx context.Context, program string) error {
	if err := write(l.file(), l.plist(insideBundle(program))); err != nil {
		return err
	}
	if l.switchedOff(ctx) {
		err := run(ctx, l.Host, l.launchctl(), "enable", l.service())
		if err != nil || l.switchedOff(ctx) {
			const problem = "macOS has it switched off; turn Brimline on under System Settings > General > Login Items"
			return errors.New(problem)
		}
	}
	if l.item == App || run(ctx, l.Host, l.launchctl(), "print", l.service()) == nil {
		return nil
	}
	if err := run(ctx, l.Host, l.launchctl(), "bootstrap", userDomain(), l.file()); err != nil {
		return errors.Join(err, remove(l.file()))
	}
	return nil
}

// disable leaves the app loaded: unloading it would end the very menu that was clicked.
func (l launchAgent) disable(ctx context.Context) error {
	if l.item == Daemon && host.Exists(l.file()) {
		_ = run(ctx, l.Host, l.launchctl(), "bootout", l.service()) // fails when it is not loaded
	}
	return remove(l.file())
}

func (l launchAgent) service() string { return userDomain() + "/" + l.label() }

func userDomain() string { return fmt.Sprintf("gui/%d", os.Getuid()) }

// homebrewKeg is the folder of one version, which an upgrade deletes. Homebrew links opt/brimline to the newest.
const homebrewKeg = `/Cellar/brimline/[^/]+/`

// insideBundle follows a link into Brimline.app, since macOS finds Info.plist from the path that was run.
func insideBundle(program string) string {
	target, err := filepath.EvalSymlinks(program)
	if err != nil || host.BundleOf(target) == "" {
		return program
	}
	return regexp.MustCompile(homebrewKeg).ReplaceAllString(target, "/opt/brimline/")
}

func (l launchAgent) plist(program string) string {
	str := func(s string) string { return "<string>" + html.EscapeString(s) + "</string>" }
	arguments := str(program)
	// Programs that the app opens, such as the browser, outlive it.
	behaviour := "<key>LimitLoadToSessionType</key>" + str("Aqua") + "\n\t<key>AbandonProcessGroup</key><true/>"
	if l.item == Daemon {
		arguments += str("daemon")
		behaviour = "<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>"
	}
	folder := dataFolder(l.Host)
	if folder != "" {
		variable := "<key>" + folderVariable + "</key>" + str(folder)
		behaviour += "\n\t<key>EnvironmentVariables</key><dict>" + variable + "</dict>"
	}
	return fmt.Sprintf(`<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
	<key>Label</key>%s
	<key>AssociatedBundleIdentifiers</key><array>%s</array>
	<key>ProgramArguments</key><array>%s</array>
	<key>RunAtLoad</key><true/>
	<key>ProcessType</key><string>Interactive</string>
	%s
</dict>
</plist>
`, str(l.label()), str(BundleID), arguments, behaviour)
}
