package harness

import (
	"os"
	"os/exec"
	"testing"
)

// Tool returns the path of an outside program that the test needs.
func Tool(t testing.TB, name string) string {
	t.Helper()
	Slow(t, "it needs "+name)
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name+" is not installed")
	}
	return path
}

// Missing skips a test that this machine cannot run. CI provides everything, so there it fails.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("BRIMLINE_TEST_REQUIRE_TOOLS") == "1" {
		t.Fatal(reason)
	}
	t.Skip("skipped: " + reason)
}
