package install

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"brimline/tests/harness"
)

// unpackedArchive lays out what release.sh packs, around the executable that the tests share.
func (u user) unpackedArchive(t *testing.T) string {
	dir := filepath.Join(u.outside, "archive")
	for name, source := range map[string]string{
		"bin/brimline":                        harness.Executable(t),
		"share/applications/brimline.desktop": filepath.Join(harness.Root(t), "packaging/brimline.desktop"),
		"install.sh":                          script(t, "install.sh"),
		"uninstall.sh":                        script(t, "uninstall.sh"),
		"install-common.sh":                   script(t, "install-common.sh"),
	} {
		u.must("install", "-D", source, filepath.Join(dir, name))
	}
	return dir
}

func TestUninstallUndoesInstallAndKeepsHistory(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	archive := u.unpackedArchive(t)
	const cursorFile, theirs = ".cursor/mcp.json", `{"mcpServers": {"other": {"command": "other"}}}`
	u.Write(cursorFile, theirs)
	harness.Contains(t, u.must(archive+"/install.sh", "--login"), "Your PATH lacks it", "starts at login")
	u.must(u.command(), "connect", "cursor")
	harness.Contains(t, u.Read(cursorFile), "brimline")
	u.Configure(`{"refresh_minutes": 4}`)
	daemon := harness.Background(t, u.Command(t.Context(), u.command(), "daemon"))
	anotherCopy := u.With("BRIMLINE_HOME=" + u.outside + "/data").Start("daemon")
	harness.Eventually(t, "the daemon", func() bool { return exists(u.Data("usage.json")) })
	u.must(archive + "/install.sh") // the daemon now runs a file that has been replaced

	harness.Contains(t, u.must(archive+"/uninstall.sh"), "history are kept")
	if daemon.Wait(t) != 0 || anotherCopy.Exited() {
		t.Errorf("the daemon said %q; another copy was ended: %v", daemon.Output(), anotherCopy.Exited())
	}
	if u.Read(cursorFile) != theirs || u.Read(u.Data("config.json")) != `{"refresh_minutes": 4}` {
		t.Errorf("Cursor's file is %s", u.Read(cursorFile))
	}
	u.must(archive+"/uninstall.sh", "--purge")
	left := u.files()
	if !slices.Equal(left, []string{cursorFile}) {
		t.Errorf("left behind: %q", left)
	}
}

func TestUninstallStopsAtAnAgentThatItCannotDisconnect(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	archive := u.unpackedArchive(t)
	u.must(archive + "/install.sh")
	u.must(u.command(), "connect", "cursor")
	u.Write(".cursor/mcp.json", u.Read(".cursor/mcp.json")+"}")
	result := u.Exec("", archive+"/uninstall.sh", "--purge")
	if result.Code == 0 || !exists(u.command()) ||
		!strings.Contains(result.Stderr, "mcp.json") {
		t.Errorf("%+v", result)
	}
}

func TestAnUpgradeRestartsTheAppAndSparesAgentsServers(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	archive := u.unpackedArchive(t)
	u.SignInClaude(".claude", "solo", harness.Tomorrow())
	u.ServeClaude(
		map[string]http.HandlerFunc{
			"solo": harness.ClaudeReply(harness.Used(5, time.Hour), harness.Used(41, 72*time.Hour)),
		},
	)
	u.Write(u.outside+"/bus.conf", `<busconfig><listen>unix:tmpdir=/tmp</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`)
	bus := harness.Background(
		t,
		u.Command(
			t.Context(),
			harness.Tool(t, "dbus-daemon"),
			"--config-file",
			u.outside+"/bus.conf",
			"--nofork",
			"--print-address",
		),
	)
	harness.Eventually(t, "the bus", func() bool { return strings.Contains(bus.Output(), "guid=") })
	u.Home = u.With("DISPLAY=:stand-in", "DBUS_SESSION_BUS_ADDRESS="+strings.TrimSpace(bus.Output()))
	t.Cleanup(func() { u.Exec("", archive+"/uninstall.sh") })

	u.must(archive+"/install.sh", "--no-open")
	old := harness.Background(t, u.Command(t.Context(), u.command()))
	mcp := u.Command(t.Context(), u.command(), "mcp")
	requests, err := mcp.StdinPipe()
	harness.Must(t, err)
	server := harness.Background(t, mcp)
	harness.Eventually(
		t,
		"a reading",
		func() bool { return strings.Contains(u.Exec("", u.command(), "status").Stdout, "41%") },
	)

	harness.Must(t, os.Remove(u.Data("usage.json")))
	harness.Contains(t, u.must(archive+"/install.sh"), "in your menu bar")
	code := old.Wait(t)
	if code != 0 {
		t.Errorf("the old app ended with %d: %s", code, old.Output())
	}
	harness.Eventually(
		t,
		"the new app's reading",
		func() bool { return strings.Contains(u.Exec("", u.command(), "status").Stdout, "41%") },
	)
	_, err = requests.Write([]byte(askStatus))
	harness.Must(t, err)
	harness.Eventually(
		t,
		"the old server's answer",
		func() bool { return strings.Contains(server.Output(), `"usedPercent":41`) },
	)
}

const askStatus = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18",` +
	`"capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"usage_status","arguments":{}}}
`

func TestAServerGetsAServiceThatUpgradesRestart(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	archive := u.unpackedArchive(t)
	u.standIn("systemctl", `cd "$HOME/.config/systemd/user" && mkdir -p default.target.wants
[ "$2" != enable ] || ln -s ../brimline.service default.target.wants/`)
	harness.Contains(t, u.must(archive+"/install.sh", "--daemon"), "The daemon starts at login", "enable-linger")
	u.must(archive + "/install.sh")
	u.must(archive+"/uninstall.sh", "--purge")
	const want = "systemctl --user enable --now brimline.service\nsystemctl --user try-restart brimline.service\n" +
		"systemctl --user disable --now brimline.service\n"
	if u.calls() != want || len(u.files()) > 0 {
		t.Errorf("ran:\n%sand left %q", u.calls(), u.files())
	}
}

func TestTheDesktopEntryStartsTheInstalledCopy(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	gio := harness.Tool(t, "gio")
	validate := harness.Tool(t, "desktop-file-validate")
	u.must(u.unpackedArchive(t) + "/install.sh")
	entry := u.Path(".local/share/applications/brimline.desktop")
	u.must(validate, entry, filepath.Join(harness.Root(t), "packaging/brimline.desktop"))
	harness.Contains(t, u.must(gio, "launch", entry), "brimline: cannot show the menu")
}

func TestAnExecutableThatDoesNotRunReplacesNothing(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	archive := u.unpackedArchive(t)
	u.must(archive + "/install.sh")
	u.Write(archive+"/bin/brimline", "\x7fELF for another machine\x00")
	result := u.Exec("", archive+"/install.sh")
	if result.Code == 0 ||
		!strings.Contains(result.Stderr, "nothing was changed") {
		t.Errorf("%+v", result)
	}
	u.must(u.command(), "--version")
}

func TestTheVersionAndRepositoryComeFromTheCheckout(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	git := func(args ...string) {
		u.must(
			harness.Tool(t, "git"),
			append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	}
	flags := func() string {
		return u.must("/bin/sh", "-c", `. "$0" && link_flags "$(source_version)"`, script(t, "install-common.sh"))
	}
	git("init", "-q")
	git("commit", "--allow-empty", "-m", "one")
	git("tag", "v1.2.3")
	harness.Contains(t, flags(), "Version=1.2.3 ", "Repository=\n")
	git("commit", "--allow-empty", "-m", "two")
	harness.Contains(t, flags(), "Version=1.2.3+1.g")
	for origin, want := range map[string]string{
		"https://github.com/owner/name":               "owner/name",
		"https://user:made-up@github.com/o/n.js.git/": "o/n.js",
		"git@github.com:owner/name.git":               "owner/name",
		"ssh://git@github.com/owner/name":             "owner/name",
		"https://example.com/github.com/owner/name":   "",
		"file:///somewhere/brimline":                  "",
	} {
		git("config", "remote.origin.url", origin)
		harness.Contains(t, flags(), "Repository="+want+"\n")
	}
}

func TestTheWorkflowsPassActionlint(t *testing.T) {
	t.Parallel()
	workflows, err := filepath.Glob(filepath.Join(harness.Root(t), ".github/workflows/*.yml"))
	if err != nil || len(workflows) == 0 {
		t.Fatal("no workflows", err)
	}
	newUser(t).must(harness.Tool(t, "actionlint"), workflows...)
}
