package faults_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"
	"github.com/tidwall/gjson"

	"brimline/cache"
	"brimline/cache/limitstore"
	"brimline/cache/settingsstore"
	"brimline/tests/harness"
)

var kills = flag.Int("kills", 12, "how many writers to kill; the full trial is 200")

// victim is a user whose Brimline keeps being killed, and what must be true of them afterwards.
type victim struct {
	*user
	random          *rand.Rand
	round           int
	percent         float64 // as last seen
	logged, counted int64   // tokens
	done            []string
}

// killWhileWriting kills a command just after it starts on one of its first few
// files. It reports false if the command ended, or fell idle, before that.
func (v *victim) killWhileWriting(files int, args ...string) bool {
	watcher, err := fsnotify.NewWatcher()
	harness.Must(v.T, err)
	defer func() { _ = watcher.Close() }()
	harness.Must(v.T, watcher.Add(v.Data("tmp")))
	p := v.Start(args...)
	defer p.Signal(syscall.SIGKILL)
	for left, last := 1+v.random.IntN(files), time.Now(); left > 0; {
		select {
		case event := <-watcher.Events:
			last = time.Now()
			if event.Has(fsnotify.Create) {
				left--
			}
		case <-time.After(10 * time.Millisecond):
			if p.Exited() || time.Since(last) > time.Second {
				return false
			}
		}
	}
	for until := time.Now().Add(time.Duration(v.random.IntN(300)) * time.Microsecond); time.Now().Before(until); {
		continue // sleeping is too coarse
	}
	p.Signal(syscall.SIGKILL)
	return p.Cmd.ProcessState.ExitCode() < 0
}

// work gives the next reading something to store: a new figure, and replies on ten days in several logs.
func (v *victim) work() (percent float64) {
	for day := range 10 {
		var lines strings.Builder
		for range 20 {
			lines.WriteString(reply(fmt.Sprint(v.logged), time.Now().AddDate(0, 0, -day)))
			v.logged += 1000
		}
		appendTo(v.Home, fmt.Sprintf(".claude/projects/-work-shop/%d.jsonl", v.random.IntN(8)), lines.String())
	}
	percent = float64(9200+v.logged/200_000%700) / 100
	v.serve(percent)
	_ = os.Remove(v.Data("budget.json")) // or only the first ten rounds would ask
	return percent
}

func (v *victim) strike(kind string) (killed bool) {
	step := fmt.Sprint("step ", v.round)
	switch kind {
	case "refresh", "daemon":
		served := v.work()
		killed = v.killWhileWriting(24, kind)
		got := gjson.Get(v.OK("accounts", "--json"), firstPercent).Float()
		if got != v.percent && got != served {
			v.T.Errorf("%v%% is neither the old %v%% nor the new %v%%", got, v.percent, served)
		}
		v.percent = got
	case "settings":
		killed = v.killWhileWriting(1, "providers", []string{"on", "off"}[v.random.IntN(2)], "grok")
	case "arming":
		killed = v.killWhileWriting(1, "guard", "arm", "--task", "the shop")
	case "checkpoint":
		killed = v.killWhileWriting(1, "guard", "checkpoint", "--done", step)
		got := harness.Decode[struct{ Done []string }](v.T, v.OK("guard", "resume", "--json")).Done
		if !slices.Equal(got, append(v.done, step)) && (!killed || !slices.Equal(got, v.done)) {
			v.T.Errorf("the checkpoint went from %q to %q", v.done, got)
		}
		v.done = got
	}
	return killed
}

func (v *victim) expectNothingTorn() {
	for name, content := range storedFiles(v.Home) {
		if filepath.Ext(name) == ".json" && name != settingsstore.File && !json.Valid([]byte(content)) {
			v.T.Errorf("%s is torn: %q", name, content)
		}
		base := filepath.Base(name)
		if strings.HasPrefix(base, ".") || strings.HasSuffix(base, ".damaged") {
			v.T.Errorf("%s was left behind", name)
		}
	}
	harness.Contains(v.T, v.Read(v.Data(settingsstore.File)), `"refresh_minutes": 10`, "// mine")
	expectJSON(v.T, v.OK("guard", "status", "--json"), "state", "PAUSE")
	counted := gjson.Get(v.OK("spend", "--json"), monthTokens).Int()
	if counted < v.counted || counted > v.logged {
		v.T.Errorf("%d tokens are counted, after %d of %d", counted, v.counted, v.logged)
	}
	v.counted = counted
}

func (v *victim) expectARefreshCatchesUp() {
	v.percent = v.work()
	v.OK("refresh")
	v.expect(fmt.Sprint(v.percent), fmt.Sprint(v.logged))
	// More days than the summary holds are added up from the ledger itself.
	expectJSON(v.T, v.OK("spend", "--by", "account", "--days", "60", "--json"), "rows.0.output", fmt.Sprint(v.logged))
}

func TestAHardLinkedFileIsWholeWhereverItsWriterIsKilled(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	h.Configure("{}")
	path := h.Data(settingsstore.File)
	harness.Must(t, os.Link(path, h.Path("dotfile")))
	for _, value := range []string{`[1]`, `[10,20,30,40,50,60,70,80,90]`} {
		for _, call := range []string{"pwrite64:when=1", "pwrite64:when=2", "ftruncate", "fsync"} {
			harness.Must(t, os.WriteFile(path, []byte(`{"notify_at": [70, 80, 90]}`), 0o600))
			h.Exec(
				"",
				harness.Tool(t, "strace"),
				"-f",
				"-P",
				path,
				"-e",
				"inject="+call+":signal=KILL",
				harness.Executable(t),
				"config",
				"set",
				"notify_at",
				value,
			)
			left := h.Read("dotfile")
			got := gjson.Get(left, "notify_at|@ugly").Raw
			if !json.Valid([]byte(left)) ||
				(got != value && got != "[70,80,90]") {
				t.Errorf("killed at %s: %q", call, left)
			}
		}
	}
}

func TestAKilledWriterTearsAndLosesNothing(t *testing.T) {
	t.Parallel()
	v := &victim{
		user:    newUser(harness.NewHome(t)),
		random:  rand.New(rand.NewPCG(8, 2)),
		percent: 92,
		logged:  1000,
		done:    []string{"start"},
	}
	v.Configure("{\"refresh_minutes\": 10} // mine\n")
	v.pause()
	v.OK("guard", "checkpoint", "--done", "start")
	// With this role taken, `guard arm` starts no daemon that would outlive the test.
	role, err := v.folder().Take(cache.RoleGuardDaemon)
	harness.Must(t, err)
	defer role.Release()

	kinds := []string{"refresh", "settings", "daemon", "arming", "refresh", "checkpoint"}
	struck := map[string]int{}
	for landed := 0; landed < *kills && !t.Failed(); v.round++ {
		if v.round > 100**kills {
			t.Fatalf("only these kills landed: %v", struck)
		}
		kind := kinds[v.round%len(kinds)]
		if v.strike(kind) {
			landed++
			struck[kind]++
		}
		v.expectNothingTorn()
		if v.random.IntN(8) == 0 {
			v.expectARefreshCatchesUp()
		}
	}
	v.expectARefreshCatchesUp()
	unfinished, _ := os.ReadDir(v.Data("tmp"))
	t.Logf("killed %v, which left %d files unfinished; %d tokens counted once", struck, len(unfinished), v.logged)
	limitstore.New(v.folder()).Tidy(time.Now().Add(2 * time.Hour))
	left, _ := os.ReadDir(v.Data("tmp"))
	if len(left) > 0 {
		t.Errorf("never removed: %v", left)
	}
}
