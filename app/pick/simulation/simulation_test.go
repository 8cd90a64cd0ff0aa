package simulation_test

import (
	"flag"
	"testing"
	"time"

	"brimline/app/pick"
	"brimline/app/usage"
)

var (
	firstSeed = flag.Uint64("first", 2000, "the first seed; those under 2000 were used to tune the rule")
	runs      = flag.Uint64("runs", 200, "how many users to play")
)

func brimline(readings []usage.NamedAccount, now time.Time) int {
	if room, found := pick.Next(readings, now); found {
		return int(room.ID[0] - '0')
	}
	return -1
}

// leastUsed is the baseline, the rule of Brimline 0.1.0: the least used week under 60%, with its 5 hours under 80%.
func leastUsed(readings []usage.NamedAccount, _ time.Time) int {
	best := -1
	least := 60.0
	for i, r := range readings {
		session := *r.Limits[0].Percent
		week := *r.Limits[1].Percent
		if session < 80 && week < least {
			best = i
			least = week
		}
	}
	return best
}

func TestThePickTurnsAwayLittleWorkAndStrandsFewJobs(t *testing.T) {
	var baseline, picked outcome
	for seed := *firstSeed; seed < *firstSeed+*runs; seed++ {
		play(seed, leastUsed, &baseline)
		play(seed, brimline, &picked)
	}
	for name, o := range map[string]outcome{"least used": baseline, "the pick": picked} {
		t.Logf(
			"%s: %.1f%% of the work turned away, %.2f%% of %d jobs stranded",
			name,
			100*o.turnedAway/o.offered,
			100*float64(o.stranded)/float64(o.started),
			o.started,
		)
	}
	if picked.turnedAway > baseline.turnedAway/3 || picked.stranded*100 >= picked.started {
		t.Error("the pick must turn away at most a third of what the baseline does, and strand under 1% of the jobs")
	}
}
