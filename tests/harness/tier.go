package harness

import (
	"flag"
	"testing"
)

// Slow leaves a test out of the quick tier, `go test -short`. Call it in a test that takes a second or more. The
// harness calls it for any test that needs an outside program, such as an agent, a browser or a panel, and for any that
// starts a program in the background.
func Slow(t testing.TB, reason string) {
	t.Helper()
	if testing.Short() {
		t.Skip("left to the full run: " + reason)
	}
}

// SlowPackage is the body of TestMain in a package that belongs to the full run as a whole.
func SlowPackage(m *testing.M) {
	flag.Parse()
	if !testing.Short() {
		m.Run()
	}
}
