package guard_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"brimline/tests/harness"
)

// BenchmarkAgainstAnEmptyProgram runs each command in turn with an empty Go program, and reports the median ratio of
// their times.
func BenchmarkAgainstAnEmptyProgram(b *testing.B) {
	home := newHome(b)
	brimline := harness.Executable(b)
	home.Write("empty.go", "package main\n\nfunc main() {}\n")
	harness.Must(b, exec.Command("go", "build", "-o", home.Path("empty"), home.Path("empty.go")).Run())
	serve(home, harness.Used(40, time.Hour))
	inSession(home, "armed").OK("guard", "arm")
	timed := func(input, program string, args ...string) (wall, cpu float64) {
		cmd := home.Command(b.Context(), program, args...)
		cmd.Stdin = strings.NewReader(input)
		cmd.Stdout = new(bytes.Buffer)
		started := time.Now()
		harness.Must(b, cmd.Run())
		return time.Since(started).Seconds(), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
	}
	for _, c := range []struct {
		name  string
		input func(run int) string
		args  []string
	}{
		{"hook unarmed", func(int) string { return shellCall("unarmed", "make") }, []string{"hook", "claude"}},
		{"hook armed", func(int) string { return shellCall("armed", "make") }, []string{"hook", "claude"}},
		{"statusline idle", func(int) string { return statusInput(b, 42, 0) }, []string{"statusline"}},
		{"statusline new reply", func(run int) string { return statusInput(b, 42, run) }, []string{"statusline"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			var wallRatios, cpuRatios []float64
			for run := 0; b.Loop(); run++ {
				input := c.input(run)
				emptyWall, emptyCPU := timed(input, home.Path("empty"))
				wall, cpu := timed(input, brimline, c.args...)
				wallRatios = append(wallRatios, wall/emptyWall)
				cpuRatios = append(cpuRatios, cpu/emptyCPU)
			}
			b.ReportMetric(median(wallRatios), "x-empty-wall")
			b.ReportMetric(median(cpuRatios), "x-empty-cpu")
		})
	}
}

// BenchmarkFiftyHeldHooks reports the share of one core that they use together.
func BenchmarkFiftyHeldHooks(b *testing.B) {
	home := pausedHome(b)
	var hooks []*harness.Process
	for i := range 50 {
		hooks = append(hooks, startHook(home, shellCall(strconv.Itoa(i), "make")))
	}
	awaitHeld(home, len(hooks))
	used := func() (total time.Duration) {
		for _, hook := range hooks {
			threads, _ := filepath.Glob("/proc/" + strconv.Itoa(hook.Cmd.Process.Pid) + "/task/*/schedstat")
			for _, thread := range threads {
				stat, _ := os.ReadFile(thread)
				nanoseconds, _, _ := strings.Cut(string(stat), " ")
				d, _ := time.ParseDuration(nanoseconds + "ns")
				total += d
			}
		}
		return total
	}
	before := used()
	if before == 0 {
		b.Skip("skipped: this needs Linux's scheduler statistics")
	}
	for b.Loop() {
		time.Sleep(30 * time.Second)
	}
	b.ReportMetric(100*(used()-before).Seconds()/b.Elapsed().Seconds(), "%core")
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
