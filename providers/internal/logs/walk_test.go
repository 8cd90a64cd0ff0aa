package logs

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"brimline/app/host"
	"brimline/app/spend"
)

func TestEveryWalkFindsEachLogOnceUnderTheSamePath(t *testing.T) {
	root := t.TempDir()
	outside := t.TempDir()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	must(os.WriteFile(outside+"/s.jsonl", nil, 0o600))
	want := []uint64{spend.Hash([]byte(root + "/p0/outside/s.jsonl"))}
	for i := range 9 {
		project := fmt.Sprint(root, "/p", i)
		must(os.MkdirAll(project+"/deep", 0o700))
		must(os.WriteFile(project+"/deep/s.jsonl", nil, 0o600))
		must(os.Symlink(outside, project+"/outside"))
		must(os.Symlink(root, project+"/loop"))
		must(os.Symlink(project, fmt.Sprint(root, "/alias", i)))
		want = append(want, spend.Hash([]byte(project+"/deep/s.jsonl")))
	}
	slices.Sort(want)
	isLog := func(path string) bool { return filepath.Ext(path) == ".jsonl" }
	for round := range 10 {
		var got []uint64
		Follow(host.Host{}, Root{Dir: root, Match: isLog}).Look(time.Now(), round > 0, func(id, _ uint64) bool {
			got = append(got, id)
			return false
		})
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Fatalf("walk %d found %v, want %v", round, got, want)
		}
	}
}
