package run_test

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"brimline/tests/faults/disk"
	"brimline/tests/harness"
)

const untilTold = "echo started; until [ -e end ]; do sleep 0.05; done; exit 7"

// startAnnouncedJob starts a job that ends when it is told to, and whose events are written to a file.
func startAnnouncedJob(home *harness.Home) *harness.Process {
	signIn(home, 0, 0)
	withStandIn(home)
	home.Configure(`{"on_event": {"command": ["sh", "-c", "cat >>events"]}}`)
	job := home.Start("run", "--name", "night", "claude", untilTold)
	harness.Eventually(home.T, "the job to start", func() bool { return strings.Contains(job.Output(), "started") })
	return job
}

func expectOneEnd(home *harness.Home, outcome string) {
	home.T.Helper()
	ends := func() int {
		events, _ := os.ReadFile(home.Path("events"))
		return strings.Count(string(events), `"event":"job_ended"`)
	}
	harness.Eventually(home.T, "the event", func() bool { return ends() > 0 })
	home.Run("refresh")
	harness.Contains(home.T, home.Read("events"), `"outcome":"`+outcome+`"`, "night")
	if ends() != 1 {
		home.T.Errorf("the end was told %d times:\n%s", ends(), home.Read("events"))
	}
}

func TestAJobsEndIsToldOnAFullDisk(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	small := disk.Mount(home)
	job := startAnnouncedJob(home)
	small.Fill()
	home.Write("end", "")
	code := job.Wait(t)
	if code != 7 {
		t.Errorf("exit %d:\n%s", code, job.Output())
	}
	expectOneEnd(home, "failed")
}

func TestTheEndOfAKilledRunIsToldOnce(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	job := startAnnouncedJob(home)
	job.Signal(syscall.SIGKILL)
	home.Write("end", "")
	expectOneEnd(home, "unknown")
}
