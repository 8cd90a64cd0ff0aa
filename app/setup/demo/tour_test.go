package demo_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"brimline/app/host"
	"brimline/cli"
	"brimline/providers"
	"brimline/tests/harness"
)

// demoAt runs `brimline demo` with the clock standing at now.
func demoAt(t *testing.T, now time.Time, args ...string) string {
	t.Helper()
	machine := host.Host{
		OS:      "linux",
		Home:    t.TempDir(),
		Environ: []string{"TMPDIR=" + t.TempDir()},
		Now:     func() time.Time { return now },
	}
	var printed strings.Builder
	app := cli.New(machine, providers.All, cli.Streams{In: strings.NewReader(""), Out: &printed, Err: &printed})
	code := app.Execute(append([]string{"demo"}, args...))
	if code != 0 {
		t.Fatalf("exit code %d:\n%s", code, printed.String())
	}
	return printed.String()
}

// The samples depend on when the demo starts, so the two runs can only be compared on one clock.
func TestTheTourAgreesWithTheDemosCommand(t *testing.T) {
	t.Parallel()
	now := time.Date(2027, time.January, 5, 16, 55, 30, 0, time.UTC)
	fits := regexp.MustCompile(`A job of up to \d+ points`).FindString(demoAt(t, now, "best"))
	if fits == "" {
		t.Fatal("`demo best` names no job that fits")
	}
	harness.Contains(t, demoAt(t, now), fits)
}
