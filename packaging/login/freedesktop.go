package login

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"brimline/app/host"
)

// autostartEntry starts the app on a Linux desktop.
type autostartEntry struct{ host.Host }

func (e autostartEntry) file() string {
	return filepath.Join(e.ConfigHome(), "autostart", "brimline.desktop")
}

// enabled is false if the entry is missing, or the desktop's own settings switched it off.
func (e autostartEntry) enabled() bool {
	data, err := os.ReadFile(e.file())
	for line := range strings.Lines(string(data)) {
		switch strings.Join(strings.Fields(line), "") {
		case "Hidden=true", "X-GNOME-Autostart-enabled=false":
			return false
		}
	}
	return err == nil
}

func (e autostartEntry) enable(_ context.Context, program string) error {
	// The format unescapes twice: once as a string, and once as a command line.
	escape := strings.NewReplacer(`\`, `\\\\`, `"`, `\\"`, "`", "\\\\`", `$`, `\\$`, `%`, `%%`)
	command, err := commandLine(e.Host, program, escape)
	if err != nil {
		return err
	}
	return write(e.file(), `[Desktop Entry]
Type=Application
Name=Brimline
Comment=See which AI coding plan has room
Icon=brimline
Exec=`+command+"\n")
}

func (e autostartEntry) disable(context.Context) error { return remove(e.file()) }

const unitName = "brimline.service"

// userUnit starts the daemon under systemd.
type userUnit struct{ host.Host }

func (u userUnit) file() string { return filepath.Join(u.ConfigHome(), "systemd", "user", unitName) }

// link is how systemd records that the unit is enabled.
func (u userUnit) link() string {
	return filepath.Join(filepath.Dir(u.file()), "default.target.wants", unitName)
}

func (u userUnit) enabled() bool { return host.Exists(u.link()) }

func (u userUnit) enable(ctx context.Context, program string) error {
	command, err := commandLine(u.Host, program, strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `$$`, `%`, `%%`))
	if err != nil {
		return err
	}
	wasThere := host.Exists(u.file())
	err = write(u.file(), `[Unit]
Description=Brimline: readings of AI coding plans

[Service]
ExecStart=`+command+` daemon
Restart=on-failure
RestartSec=30

[Install]
WantedBy=default.target
`)
	if err != nil {
		return err
	}
	if err = u.systemctl(ctx, "enable", "--now", unitName); err == nil {
		return nil
	}
	const hint = "the service needs a systemd user session: run `loginctl enable-linger` and log in again. " +
		"Without systemd, start `brimline daemon` yourself"
	err = fmt.Errorf("%w\nhint: %s", err, hint)
	if wasThere {
		return err
	}
	return errors.Join(err, remove(u.link()), remove(u.file()))
}

func (u userUnit) disable(ctx context.Context) error {
	if host.Exists(u.file()) {
		// Where systemd cannot be reached nothing is running, and removing the files is enough.
		_ = u.systemctl(ctx, "disable", "--now", unitName)
	}
	return errors.Join(remove(u.link()), remove(u.file()))
}

func (u userUnit) systemctl(ctx context.Context, args ...string) error {
	path, found := u.FindProgram("systemctl")
	if !found {
		return errors.New("systemctl was not found; have this system's own service manager run `brimline daemon`")
	}
	return run(ctx, u.Host, path, append([]string{"--user"}, args...)...)
}

// commandLine builds the command of a desktop entry or a systemd unit. It starts the program through env, because both
// formats allow fewer characters in a program's path than in an argument.
func commandLine(h host.Host, program string, escape *strings.Replacer) (string, error) {
	if strings.Contains(program, "=") {
		return "", fmt.Errorf("a login item cannot name the path %q, which holds an equals sign", program)
	}
	line := "/usr/bin/env"
	folder := dataFolder(h)
	if folder != "" {
		line += ` "` + folderVariable + "=" + escape.Replace(folder) + `"`
	}
	return line + ` "` + escape.Replace(program) + `"`, nil
}
