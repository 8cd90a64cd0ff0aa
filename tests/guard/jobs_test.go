package guard_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

func TestRealOpenCodeRunsAsAJob(t *testing.T) {
	for _, version := range []int{1, 2} {
		client := agentcli.OpenCode{Version: version}
		name := fmt.Sprint("opencode", version)
		t.Run(name, func(t *testing.T) {
			larger(t, name, func(t *testing.T) {
				home := zaiHome(t)
				agent := agentcli.New(home, client, agentcli.Steps(client.Shell("true"), client.Shell("true")))
				connect(home, "opencode")
				serveZai(home, harness.Used(4, time.Hour))
				line := slices.DeleteFunc(agent.Line("go"), func(word string) bool { return word == "--standalone" })
				args := slices.Concat([]string{"run", "--budget", "20", "--"}, line)
				cmd := agent.Home.Command(context.Background(), harness.Executable(t), args...)
				cmd.Dir = agent.Dir
				output, err := cmd.CombinedOutput()
				if err != nil {
					t.Errorf("%v", err)
				}
				harness.Contains(t, string(output), "brimline: ran on Z.ai and used ")
				harness.Contains(t, home.OK("jobs", "--json"), `"outcome": "finished"`, `"session": "ses_`)
			})
		})
	}
}
