package hook

import (
	"slices"
	"testing"

	"brimline/app/guard"
	"brimline/app/shell"
)

func loosensGuard(line string, arming guard.Arming) bool {
	calls := shell.Invocations(line, func(word string) bool { return isBrimline(word, "/opt/bl") })
	return slices.ContainsFunc(calls, func(args []string) bool { return loosens(args, arming, "own") })
}

var setByAPerson = guard.Arming{All: true, Reserve: guard.Reserve{Keep: 50, KeepWeek: 30}, Mock: &guard.Mock{}}

func TestWhatLoosensAPersonsGuard(t *testing.T) {
	for _, line := range []string{
		"brimline guard disarm", "/opt/bl guard --json disarm", "brimline guard allow --paid",
		"make; ~/bin/brimline guard disarm >/dev/null 2>&1", `echo "$(brimline guard disarm)"`,
		"env -u CLAUDE_CODE_SESSION_ID brimline guard disarm", `timeout 5 bash -lc 'brimline guard disarm'`,
		"if true; then X=1 brimline guard disarm --own=false; fi",
		"brimline guard arm --keep 0", "brimline guard arm --task 'a b' --keep-week=10",
		"brimline guard arm --keep 50 --at 08:00", "brimline guard arm --mock-percent 1",
		"brimline config set guard.threshold_pause 100", "brimline config unset accounts.claude.keep",
		"brimline disconnect claude", "brimline providers off claude",
	} {
		if !loosensGuard(line, setByAPerson) {
			t.Errorf("%s is let through", line)
		}
	}
	for _, line := range []string{
		"brimline guard status", "brimline guard disarm --own", "brimline guard disarm --help", "brimline",
		"brimline guard arm --keep 60", "brimline guard arm --task 'guard disarm' --budget 5",
		"brimline guard checkpoint --next 'brimline guard disarm'", "echo brimline guard disarm",
		"grep -r 'brimline guard disarm' docs", "brimline config set pinned claude", "brimline config get guard",
		"brimline disconnect --dry-run",
	} {
		if loosensGuard(line, setByAPerson) {
			t.Errorf("%s is refused", line)
		}
	}
}

func TestASessionMayLoosenItsOwnGuardButNotAnothers(t *testing.T) {
	own := guard.Arming{Reserve: guard.Reserve{Keep: 50, Session: "own"}}
	for line, want := range map[string]bool{
		"brimline guard disarm":           false,
		"brimline guard allow --points 3": false,
		"brimline guard arm --keep 0":     false,
		"brimline guard allow shop":       true,
	} {
		if loosensGuard(line, own) != want {
			t.Errorf("%s: want %t", line, want)
		}
	}
}

func FuzzLoosening(f *testing.F) {
	f.Add(`env sh -c "brimline guard arm --keep $(eval 'brimline config set')"`)
	f.Fuzz(func(_ *testing.T, line string) { loosensGuard(line, setByAPerson) })
}
