// Package replay_test plays recorded readings and token counts through the executable, and measures its conclusions.
// docs/contributing/simulations.md describes the files, and gives the results.
package replay_test

import (
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"brimline/app/forecast"
	"brimline/tests/harness"
)

var (
	folder = flag.String("folder", "", "the folder of CSV files to replay")
	months = flag.Int("months", 50, "how many months to make of a file of windows")
	first  = flag.Int("first", 0, "the seed of the first month")
)

// TestFolder replays every file, and prints the results.
func TestFolder(t *testing.T) {
	if *folder == "" {
		t.Skip("no -folder was given")
	}
	paths, err := filepath.Glob(filepath.Join(*folder, "*.csv"))
	harness.Must(t, err)
	if len(paths) == 0 {
		t.Fatalf("%s has no CSV file", *folder)
	}
	for _, path := range paths {
		name := filepath.Base(path)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fmt.Printf("%s\n  %s\n", name, strings.Join(replayFile(t, readCSV(t, path)), "\n  "))
		})
	}
}

// replayFile tells a file's kind by its columns.
func replayFile(t *testing.T, records []record) (results []string) {
	has := func(column string) bool {
		_, found := records[0][column]
		return found
	}
	switch {
	case has("p_pct"):
		tr := eventTrace(t, records)
		plain := tr.withCacheAsInput().predict(t, 10, 2)
		return append(replayTrace(t, tr), "with cache reads at their price: "+plain.errorWords())
	case has("fable_b"):
		return replayTrace(t, jumpTrace(t, records))
	case has("entrypoint"):
		tr := blockTrace(t, records)
		unlabelled := tr.with(func(_ int, r *row) { r.headless = false })
		return []string{
			"rises of 2 points: " + tr.predict(t, 2, 2).String(),
			"with the client unknown: " + unlabelled.predict(t, 2, 2).errorWords(),
		}
	case has("q5h_max"):
		return replayWindows(t, windowTotals(t, records))
	}
	return []string{"no readings to replay"}
}

func replayTrace(t *testing.T, tr trace) []string {
	p := tr.predict(t, 10, 2)
	if float64(p.passed) >= 0.05*float64(len(p.errors)) && p.passed > 0 {
		t.Errorf("%d of %d rises passed the guard's allowance; the goal is under 5%%", p.passed, len(p.errors))
	}
	return []string{"rises of 10 points: " + p.String(), "elsewhere: " + tr.judgeElsewhere(t).String()}
}

func replayWindows(t *testing.T, totals []total) []string {
	changes := falseChanges(t, totals, *first, *months)
	cuts := verdicts(t, cutByAThird, *first, *months)[forecast.VerdictChanged]
	if changes > *months/50 || cuts < *months*9/10 {
		t.Error("the goal is a false change in at most 1 month of 50, and 9 of 10 cuts found")
	}
	return []string{
		fmt.Sprintf("false changes: %d of %d months of these windows in random order", changes, *months),
		fmt.Sprintf("a planted cut of a third, in made-up windows that vary by 10%%: found in %d of %d", cuts, *months),
	}
}
