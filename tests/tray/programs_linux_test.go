package tray

import (
	"strings"
	"syscall"
	"testing"

	"brimline/app/host"
	"brimline/tests/harness"
	"brimline/tray/desktop"
)

func TestRealDesktopProgramsGetTextAsText(t *testing.T) {
	t.Parallel()
	const awkward = `R&D <b>"bold"</b> $(date) &amp; naïve`
	dunst := harness.Tool(t, "dunst")
	xclip := harness.Tool(t, "xclip")
	s := newBareSession(t)
	screen := harness.Background(
		t,
		s.Command(
			t.Context(),
			harness.Tool(t, "Xvfb"),
			"-displayfd",
			"1",
			"-nolisten",
			"tcp",
			"-noreset",
			"-screen",
			"0",
			"640x480x24",
		),
	)
	defer screen.Signal(syscall.SIGTERM)
	var display string
	harness.Eventually(t, "the screen", func() bool {
		for line := range strings.Lines(screen.Output()) {
			if strings.Trim(line, "0123456789") == "\n" {
				display = ":" + strings.TrimSpace(line)
			}
		}
		return display != ""
	})
	s.Home = s.With("DISPLAY=" + display)
	s.Lend("xclip")
	machine := host.Host{OS: "linux", Home: s.Dir, Environ: s.Env, Run: host.Exec}

	harness.Must(t, desktop.Copy(t.Context(), machine, awkward+"\nline two"))
	harness.Eventually(t, "the text to be pasted", func() bool {
		return s.Exec("", xclip, "-selection", "clipboard", "-out").Stdout == awkward+"\nline two"
	})

	s.Write("dunstrc", "[global]\nmarkup = full\nformat = \"%s|%b\"\n")
	service := harness.Background(t, s.Command(t.Context(), dunst, "-print", "-config", s.Path("dunstrc")))
	harness.Eventually(t, "dunst", func() bool { return desktop.Notify(t.Context(), machine, awkward, awkward) == nil })
	harness.Eventually(t, "the notice", func() bool { return strings.Contains(service.Output(), "formatted:") })
	harness.Contains(
		t,
		service.Output(),
		"summary: '"+awkward+"'",
		`|R&amp;D &lt;b&gt;"bold"&lt;/b&gt; $(date) &amp;amp; naïve'`,
	)
}
