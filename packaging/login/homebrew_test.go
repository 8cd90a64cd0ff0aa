package login_test

import (
	"os"
	"testing"

	"brimline/app/host"
	"brimline/packaging/login"
	"brimline/tests/harness"
)

func TestALoginItemOutlivesAHomebrewUpgrade(t *testing.T) {
	const inside = "Brimline.app/Contents/MacOS/brimline"
	m := newMachine(t, host.MacOS, "homebrew/Cellar/brimline/1.2.3/"+inside)
	harness.Must(t, login.App.Set(t.Context(), m.Host, true))
	plist, err := os.ReadFile(login.App.File(m.Host))
	harness.Must(t, err)
	harness.Contains(t, string(plist), "/homebrew/opt/brimline/"+inside)
	harness.Lacks(t, string(plist), "1.2.3")
}
