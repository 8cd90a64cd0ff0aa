package limits

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"brimline/tests/harness"
)

func TestNothingWaitsForEverOnAStoppedDaemon(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	h.SignInClaude(".claude", "dev", harness.Tomorrow())
	h.Providers.Handle(
		harness.ClaudeUsage,
		harness.ClaudeReply(harness.Used(10, time.Hour), harness.Used(47, 72*time.Hour)),
	)
	daemon := h.Start("daemon").Cmd.Process
	harness.Eventually(t, "the first reading", func() bool { return strings.Contains(h.Run("status").Stdout, "47%") })
	h.OK("refresh") // after which the daemon is idle, and holds no other lock
	harness.Must(t, daemon.Signal(syscall.SIGSTOP))
	for _, command := range []*harness.Process{
		h.Start("refresh"), h.Start("setup", "--yes"), h.Start("guard", "poll"), h.Start("doctor"),
	} {
		if command.Wait(t) == 0 {
			t.Errorf("%q succeeded", command.Cmd.Args)
		}
		harness.Contains(
			t,
			strings.Join(strings.Fields(command.Output()), " "),
			fmt.Sprintf("(pid %d) does not answer", daemon.Pid),
		)
	}
	harness.Must(t, daemon.Signal(syscall.SIGCONT))
	h.OK("refresh")
	harness.Contains(t, h.Run("doctor").Stdout, "The app or the daemon is running.")
}
