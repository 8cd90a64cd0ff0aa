package host

import (
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

// starvedWriter gets no time until the grace for a program's children has ended, as on a very busy machine.
type starvedWriter struct{ text strings.Builder }

func (w *starvedWriter) Write(p []byte) (int, error) {
	if w.text.Len() == 0 {
		time.Sleep(3 * childGrace)
	}
	return w.text.Write(p)
}

func TestNoOutputIsLostOnABusyMachine(t *testing.T) {
	t.Parallel()
	for name, child := range map[string]string{"alone": "", "with a child that holds the pipe": "sleep 600 &"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := exec.Command("/bin/sh", "-c", child+" echo one; echo uno >&2; sleep 0.1; echo two; echo dos >&2")
			cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			var stdout, stderr starvedWriter
			if err := runInto(cmd, &stdout, &stderr); err != nil {
				t.Fatal(err)
			}
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
			got := stdout.text.String() + stderr.text.String()
			if got != "one\ntwo\nuno\ndos\n" {
				t.Errorf("got %q", got)
			}
		})
	}
}
