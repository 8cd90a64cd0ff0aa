package agentcli_test

import (
	"testing"

	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

func TestAgentsAndTheirSubagentsFollowTheScript(t *testing.T) {
	t.Parallel()
	for _, client := range agentcli.All {
		t.Run(client.Program(), func(t *testing.T) {
			t.Parallel()
			agentcli.Offline(t, func(t *testing.T) {
				script := agentcli.Delegate(
					client,
					[]agentcli.Reply{client.Shell("echo $((6*7))")},
					[]agentcli.Reply{client.Shell("echo child > ran")},
				)
				agent := agentcli.New(harness.NewHome(t), client, script)

				harness.Contains(t, agent.Run("PARENT"), agentcli.Finished)

				harness.Contains(t, agent.Requests()[0].Prompt, "PARENT")
				harness.Contains(t, agent.Requests()[1].Results[0], "42")
				harness.Contains(t, agent.Home.Read("project/ran"), "child")
			})
		})
	}
}

func TestCodexRunsAHookOnceItIsTrusted(t *testing.T) {
	t.Parallel()
	agentcli.Offline(t, func(t *testing.T) {
		home := harness.NewHome(t)
		home.Write(
			".codex/hooks.json",
			`{"hooks":{"UserPromptSubmit":[{"hooks":[{"type":"command","command":"cat > input"}]}]}}`,
		)
		agent := agentcli.New(home, agentcli.Codex, agentcli.Steps())
		agent.TrustHooks(".codex")
		agent.Run("hello")
		harness.Contains(t, home.Read("project/input"), `"prompt":"hello"`)
	})
}
