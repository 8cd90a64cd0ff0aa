package simulation_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
)

var (
	windows = flag.Int("windows", 15, "the least number of five-hour windows with readings and logged use to simulate")
	first   = flag.Int("first", 20, "the number of the first night, which is also its seed")
)

// score is how one guard did on some windows.
type score struct {
	windows, full int
	needless      int // windows paused for over 2 minutes while truly under 60%
	// The true figure at each window's first pause, and at its first of over 2 minutes.
	pauses, longPauses []float64
}

func (s *score) add(w *world, window int) {
	s.windows++
	if window >= len(w.outcomes) {
		return
	}
	o := w.outcomes[window]
	if o.full {
		s.full++
	}
	if o.needless > 2*minute {
		s.needless++
	}
	if o.firstPause > 0 {
		s.pauses = append(s.pauses, o.firstPause)
	}
	if o.longPause > 0 {
		s.longPauses = append(s.longPauses, o.longPause)
	}
}

func median(figures []float64) float64 {
	if len(figures) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(figures))[len(figures)/2]
}

func (s *score) cells() string {
	return fmt.Sprintf("%d | %d | %.0f%% / %.0f%%", s.full, s.needless, median(s.pauses), median(s.longPauses))
}

type row struct{ fed, unfed, allSeeing, usageGuard score }

func (r *row) line(name string) string {
	return fmt.Sprintf(
		"| %s | %d | %s | %s | %d | %d |\n",
		name,
		r.fed.windows,
		r.fed.cells(),
		r.unfed.cells(),
		r.allSeeing.full,
		r.usageGuard.full,
	)
}

// night is one scenario as each guard played it.
type night struct{ fed, unfed, allSeeing, usageGuard *world }

func play(t *testing.T, s scenario) night {
	return night{playBrimline(t, s, true), playBrimline(t, s, false), playAllSeeing(s), playUsageGuard(s)}
}

// count adds each window to the rows or, if it had no reading for over 15 minutes, to blind.
func (n night) count(blind *row, rows ...*row) {
	for window, o := range n.unfed.outcomes[:min(len(n.unfed.outcomes), 2)] {
		counted := rows
		if !o.worked {
			continue
		} else if o.blindFor > 15*minute {
			counted = []*row{blind}
		}
		for _, r := range counted {
			r.fed.add(n.fed, window)
			r.unfed.add(n.unfed, window)
			r.allSeeing.add(n.allSeeing, window)
			r.usageGuard.add(n.usageGuard, window)
		}
	}
}

func TestFewWindowsFillAndPausesComeLate(t *testing.T) {
	byClass := make([]row, len(classes))
	var all, blind, unlogged row
	const batch = 10 // nights, of which the first is also played with unlogged bursts
	for from := *first; all.fed.windows < *windows; from += batch {
		var nights [batch + 1]night
		var playing sync.WaitGroup
		for i := range batch {
			playing.Go(func() { nights[i] = play(t, newScenario(from+i, classes[i%len(classes)])) })
		}
		nights[batch] = play(t, newScenario(from, unloggedBursts))
		playing.Wait()
		for i := range batch {
			nights[i].count(&blind, &byClass[i%len(classes)], &all)
		}
		nights[batch].count(&unlogged, &unlogged)
	}

	var table strings.Builder
	table.WriteString("| Work | Windows | With status line: full | Needless | First pause ")
	table.WriteString("| Without: full | Needless | First pause | All-seeing: full | usage-guard: full |\n")
	for i, c := range classes {
		table.WriteString(byClass[i].line(c.name))
	}
	t.Logf(
		"median first pause: of any length / of over 2 minutes\n%s%s%s%s",
		&table,
		all.line("All of these"),
		blind.line("No reading for over 15 minutes"),
		unlogged.line(unloggedBursts.name),
	)

	// The shares are rounded down, so a short run is allowed no such window at all. The default nights have none.
	most := func(share float64) int { return int(share * float64(all.fed.windows)) }
	if all.fed.full > most(0.005) || all.unfed.full > most(0.015) {
		t.Errorf("%d windows reached 100%% with the status line, and %d without", all.fed.full, all.unfed.full)
	}
	if all.usageGuard.full <= most(0.1) {
		t.Errorf("a guard that only polls let just %d windows fill, so these nights prove little", all.usageGuard.full)
	}
	if all.fed.needless > most(0.005) || all.unfed.needless > most(0.005) {
		t.Errorf("%d and %d windows were paused for nothing", all.fed.needless, all.unfed.needless)
	}
	// Each kind of work has its own goal, so that none depends on how many fleets a run happens to hold.
	for i, c := range classes {
		for _, s := range []score{byClass[i].fed, byClass[i].unfed} {
			if len(s.longPauses) > 0 && median(s.longPauses) < c.lateEnough {
				t.Errorf("%s: half of the pauses came by %.1f%%, not %g%%", c.name, median(s.longPauses), c.lateEnough)
			}
		}
	}
	if all.fed.windows >= 500 && min(median(all.fed.longPauses), median(all.unfed.longPauses)) < latePause {
		t.Errorf("over all the work, half of the pauses came before %d%%", latePause)
	}
}
