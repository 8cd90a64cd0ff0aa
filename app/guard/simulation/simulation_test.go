package simulation_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
)

var (
	windows = flag.Int("windows", 50, "how many five-hour windows to simulate")
	first   = flag.Int("first", 0, "the number of the first window, which is also its seed")
)

// score is how one guard did on some windows.
type score struct {
	windows, full int
	pauses        []float64 // the true figure at each window's first pause
}

func (s *score) add(w *world) {
	s.windows++
	if w.used >= 100 {
		s.full++
	}
	if w.firstPause > 0 {
		s.pauses = append(s.pauses, w.firstPause)
	}
}

// pauseAt is the figure under which that share of the pauses came.
func (s *score) pauseAt(share float64) float64 {
	if len(s.pauses) == 0 {
		return 0
	}
	slices.Sort(s.pauses)
	return s.pauses[int(share*float64(len(s.pauses)))]
}

type row struct{ fed, unfed, usageGuard score }

func (r *row) line(name string) string {
	return fmt.Sprintf("| %s | %d | %d | %.0f%% / %.0f%% | %d | %.0f%% / %.0f%% | %d |\n", name, r.fed.windows,
		r.fed.full, r.fed.pauseAt(0.5), r.fed.pauseAt(0.1), r.unfed.full, r.unfed.pauseAt(0.5), r.unfed.pauseAt(0.1), r.usageGuard.full)
}

func TestFewWindowsFillAndPausesComeLate(t *testing.T) {
	byClass := make([]row, len(classes))
	var all, blind row
	for n := *first; n < *first+*windows; n++ {
		s := newScenario(n)
		fed, unfed, usageGuard := playBrimline(t, s, true), playBrimline(t, s, false), playUsageGuard(s)
		rows := []*row{&byClass[n%len(classes)], &all}
		if unfed.blindFor > 15*minute {
			rows = []*row{&blind}
		}
		for _, r := range rows {
			r.fed.add(fed)
			r.unfed.add(unfed)
			r.usageGuard.add(usageGuard)
		}
		if fed.used >= 100 {
			t.Errorf("window %d (%s) reached 100%% with the status line", n, s.class.name)
		}
	}

	var table strings.Builder
	table.WriteString("| Work | Windows | With status line: full | First pause | Without: full | First pause | usage-guard: full |\n|---|--:|--:|--:|--:|--:|--:|\n")
	for i, c := range classes {
		table.WriteString(byClass[i].line(c.name))
	}
	t.Logf("first pause: median / tenth percentile\n%s%s%s", &table, all.line("All of these"), blind.line("No reading for over 15 minutes"))

	if full := all.unfed.full; 100*full >= all.unfed.windows || 10*full > all.usageGuard.full {
		t.Errorf("without the status line %d of %d windows reached 100%%, and %d under usage-guard", full, all.unfed.windows, all.usageGuard.full)
	}
	for _, s := range []*score{&all.fed, &all.unfed} {
		if s.pauseAt(0.5) < 85 || s.pauseAt(0.1) < 70 {
			t.Errorf("pauses come early: half by %.1f%%, a tenth by %.1f%%", s.pauseAt(0.5), s.pauseAt(0.1))
		}
	}
}
