package agentcli

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"brimline/tests/harness"
)

// offlineTest names the test that a process was started to run without a network.
const offlineTest = "BRIMLINE_TEST_OFFLINE"

// Offline runs body in a copy of the test program whose only network is its own
// loopback. It must be all that the calling test or subtest does, after t.Parallel.
func Offline(t *testing.T, body func(t *testing.T)) {
	t.Helper()
	if os.Getenv(offlineTest) == t.Name() {
		harness.Must(t, raiseLoopback())
		body(t)
		return
	}
	harness.Slow(t, "it runs a real agent")
	programFolder(t)
	brimline := harness.Executable(t) // building may need the network

	self, err := os.Executable()
	harness.Must(t, err)
	cmd := exec.Command(self, "-test.v", "-test.run="+exactly(t.Name()))
	if deadline, ok := t.Deadline(); ok {
		cmd.Args = append(cmd.Args, fmt.Sprintf("-test.timeout=%s", time.Until(deadline)*9/10))
	}
	var output bytes.Buffer
	cmd.Env = append(os.Environ(), offlineTest+"="+t.Name(), harness.BuiltVariable+"="+brimline)
	cmd.Stdout = &output
	cmd.Stderr = &output
	cmd.WaitDelay = time.Second
	if err := startWithoutNetwork(cmd); err != nil {
		harness.Missing(
			t,
			"agents are only run without a network, and no network namespace can be made here: "+err.Error(),
		)
	}
	err = cmd.Wait()
	switch {
	case err == nil && strings.Contains(output.String(), "--- PASS: "+t.Name()+" "):
		t.Log(&output)
	case err == nil && strings.Contains(output.String(), "--- SKIP: "+t.Name()+" "):
		t.Skip(&output)
	default:
		t.Fatalf("without a network: %v\n%s", err, &output)
	}
}

// exactly is the -run pattern for one test.
func exactly(name string) string {
	levels := strings.Split(name, "/")
	for i, level := range levels {
		levels[i] = "^" + regexp.QuoteMeta(level) + "$"
	}
	return strings.Join(levels, "/")
}

// mustBeOffline ends a test that could reach anything but itself.
func mustBeOffline(t testing.TB) {
	t.Helper()
	if os.Getenv(offlineTest) == "" {
		t.Fatal("agents must be run inside agentcli.Offline")
	}
	interfaces, err := net.Interfaces()
	harness.Must(t, err)
	for _, each := range interfaces {
		if each.Flags&net.FlagUp != 0 && each.Flags&net.FlagLoopback == 0 {
			t.Fatalf("the network interface %s is up", each.Name)
		}
	}
}
