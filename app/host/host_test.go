package host

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestProgramsAreFoundWithABarePath(t *testing.T) {
	h := Host{Home: t.TempDir(), Environ: []string{"PATH=/nonexistent:."}}
	want := h.Expand("~/.nvm/versions/node/v22.1.0/bin/made-up-agent")
	if err := errors.Join(os.MkdirAll(filepath.Dir(want), 0o700), os.WriteFile(want, nil, 0o700)); err != nil {
		t.Fatal(err)
	}
	got, _ := h.FindProgram("made-up-agent")
	if got != want {
		t.Errorf("found %q, want %q", got, want)
	}
}

func TestAbbreviateLeavesASiblingOfHomeAlone(t *testing.T) {
	h := Host{Home: "/home/dev"}
	got := h.Abbreviate("/home/dev2/.claude") + " " + h.Abbreviate("/home/dev/.claude")
	if got != "/home/dev2/.claude ~/.claude" {
		t.Errorf("got %q", got)
	}
}

func TestExecInheritsNothingAndReportsTheExitCode(t *testing.T) {
	t.Setenv("MADE_UP", "leak")
	out, err := Exec(
		t.Context(),
		Command{
			Path:  "/bin/sh",
			Args:  []string{"-c", `read line; echo "$line$MADE_UP"; exit 44`},
			Stdin: []byte("in\n"),
		},
	)
	if err != nil || string(out.Stdout) != "in\n" || out.ExitCode != 44 {
		t.Errorf("got %+v, %v", out, err)
	}
}

func TestExecEndsAProgramThatHangs(t *testing.T) {
	_, err := Exec(
		t.Context(),
		Command{Path: "/bin/sh", Args: []string{"-c", "/bin/sleep 600; :"}, Timeout: 50 * time.Millisecond},
	)
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestClockFollowsAChangeOfZone(t *testing.T) {
	// The smallest TZif file: one rule, with the given hours east of UTC.
	zone := func(hours byte) []byte {
		seconds := int(hours) * 3600
		header := append([]byte("TZif"), make([]byte, 32)...)
		return append(header, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, byte(seconds>>8), byte(seconds), 0, 0, 'Z', 0)
	}
	clock := &wallClock{zoneFile: filepath.Join(t.TempDir(), "localtime")}
	for _, hours := range []byte{1, 9} {
		if err := os.WriteFile(clock.zoneFile, zone(hours), 0o600); err != nil {
			t.Fatal(err)
		}
		clock.checked = clock.checked.Add(-2 * zoneCheckInterval)
		if _, offset := clock.now().Zone(); offset != int(hours)*3600 {
			t.Errorf("offset %d s, want %d h", offset, hours)
		}
	}
}
