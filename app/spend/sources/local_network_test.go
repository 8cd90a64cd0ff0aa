package sources

import (
	"context"
	"testing"

	"brimline/app/host"
	"brimline/tests/harness"
)

func TestAnSSHSourceThatAMacBlocksNamesTheSetting(t *testing.T) {
	refuse := func(context.Context, host.Command) (host.Output, error) {
		stderr := []byte("ssh: connect to host devbox.local port 22: No route to host\r\n")
		return host.Output{ExitCode: 255, Stderr: stderr}, nil
	}
	runner := Runner{Host: host.Host{OS: host.MacOS, Run: refuse}}
	_, err := runner.run(t.Context(), []string{"/ssh", "devbox.local"}, "")
	if err == nil {
		t.Fatal("it did not fail")
	}
	harness.Contains(t, err.Error(), "No route to host", "Privacy & Security > Local Network")
}
