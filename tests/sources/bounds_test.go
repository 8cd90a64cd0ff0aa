package sources_test

import (
	"runtime"
	"strings"
	"syscall"
	"testing"

	"brimline/tests/harness"
)

// hangUntilReleased is a source that prints nothing until the file "released" exists. It counts its runs.
const hangUntilReleased = `#!/bin/sh
echo run >> runs
while [ ! -e released ]; do sleep 0.2; done
echo 'no route to host' >&2
exit 255
`

func TestASourceThatHangsDoesNotDelayTheGuard(t *testing.T) {
	t.Parallel()
	h := signedIn(t, "dev", 10)
	install(h, "hangs", hangUntilReleased)
	h.Configure(`{"sources": {"box": {"command": ["hangs"]}}}`)
	// Had a poll waited for the source, the source would have run out of time, and that would be listed.
	h.Run("guard", "poll")
	harness.Contains(t, h.OK("lane", "claude"), "10%")
	harness.Contains(t, h.OK("sources", "list"), "Not run yet")

	h.Write("runs", "")
	h.StartDaemon()
	harness.Eventually(t, "the daemon to run the source", func() bool { return h.Read("runs") != "" })
	refresh := h.Start("refresh")
	h.Run("guard", "poll")
	harness.Contains(t, h.OK("sources", "list"), "Not run yet")
	if refresh.Exited() {
		t.Errorf("refresh did not wait for the source:\n%s", refresh.Output())
	}
	h.Write("released", "")
	refresh.Wait(t)
	harness.Contains(t, refresh.Output(), "no route to host")
	if h.Read("runs") != "run\n" {
		t.Errorf("the source was run again straight after it failed: %q", h.Read("runs"))
	}
}

func TestASourceThatAlwaysHasMoreIsStopped(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	install(h, "more", `#!/bin/sh
echo run >> runs
echo "{\"accounts\":[],\"more\":true,\"cursor\":\"c$$\"}"
`)
	h.Configure(`{"sources": {"box": {"command": ["more"]}}}`)
	h.Run("refresh")
	harness.Contains(t, h.OK("sources", "list"), `keeps saying "more"`)
	if h.Read("runs") != "run\nrun\n" {
		t.Errorf("the source was run %d times, want 2", strings.Count(h.Read("runs"), "run"))
	}
}

func TestAHugeDocumentIsRefusedBeforeItIsDecoded(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	for why, around := range map[string][2]string{
		"over 100 accounts": {`{"accounts":[],"Accounts":[`, `]}`},
		"over 64 limits":    {`{"accounts":[{"limits":[`, `]}]}`},
		"50000 groups":      {`{"accounts":[],"requests":[`, `]}`},
		"100000 requests":   {`{"accounts":[],"requests":[{"rows":[`, `]}]}`},
	} {
		// The shell makes the 15 MB, because a child's peak memory starts from its parent's.
		script := "printf '%s' '" + around[0] + "'; yes '{},' | head -c 15000000; echo '{}" + around[1] + "'"
		cmd := h.Command(t.Context(), harness.Executable(t), "sources", "add", "box", "sh", "-c", script)
		output, _ := cmd.CombinedOutput()
		harness.Contains(t, string(output), "box was not added", why)
		peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
		if runtime.GOOS == "darwin" { // which counts bytes, not kilobytes
			peak >>= 10
		}
		t.Logf("%s: %d MB", why, peak)
		if peak > 150 {
			t.Errorf("%s: the peak of memory was %d MB", why, peak)
		}
	}
}
