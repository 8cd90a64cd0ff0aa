package guard_test

import (
	"strings"
	"testing"

	"brimline/tests/harness"
)

func TestTheGuardTellsPeopleWhatIsLeftAndPausesByWhatIsUsed(t *testing.T) {
	t.Parallel()
	harness.Slow(t, "it starts the guard's daemon")
	home := newHome(t)
	home.OK("config", "set", "show", "left")
	home.OK("guard", "arm", "--mock-percent", "95")
	wantState(home, "PAUSE")

	shown := strings.Join(strings.Fields(home.OK("guard", "status")), " ")
	harness.Contains(t, shown, "5% left")
	harness.Lacks(t, shown, "95%")
	harness.Lacks(t, home.OK("guard", "status", "--json"), "% left")
}
