package formats_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"brimline/app/host"
	"brimline/cache"
	"brimline/cache/guardstore"
	"brimline/tests/harness"
)

func TestTheRunsOfVersion1(t *testing.T) {
	run := read(guardstore.New(cache.Open(host.Host{Environ: []string{"BRIMLINE_HOME=testdata/v0.2.0"}})).Runs())[0]
	same(
		t,
		[]any{run.Account, run.Project.ID, run.Window, run.Budget, run.Guarded},
		[]any{"claude:c7bf0755e9d3", "2ba8b9bf8ff6", "5h", 3.0, true},
	)
}

func TestARunOfRelease020GetsItsOutcome(t *testing.T) {
	h := harness.NewHome(t)
	stored := string(read(os.ReadFile("testdata/v0.2.0/guard/runs.json")))
	stored = strings.ReplaceAll(stored, "2027-01-02T14:58:34", time.Now().UTC().Format("2006-01-02T15:04:05"))
	h.Write(h.Data("guard", "runs.json"), strings.Replace(stored, `"guarded"`, `"budget_spent":true,"guarded"`, 1))
	harness.Contains(t, h.OK("jobs", "--json"), `"outcome": "budget"`, `"exitCode": 5`)
}
