package formats_test

import (
	"testing"

	"brimline/app/host"
	"brimline/cache"
	"brimline/cache/guardstore"
)

func TestTheRunsOfVersion1(t *testing.T) {
	run := read(guardstore.New(cache.Open(host.Host{Environ: []string{"BRIMLINE_HOME=testdata/v0.2.0"}})).Runs())[0]
	same(
		t,
		[]any{run.Account, run.Project.ID, run.Window, run.Budget, run.Guarded},
		[]any{"claude:c7bf0755e9d3", "2ba8b9bf8ff6", "5h", 3.0, true},
	)
}
