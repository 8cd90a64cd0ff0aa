package agents

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

func TestEachClientGetsItsOwnAdviceWithNoExtraFlag(t *testing.T) {
	eachClient(t, func(h *harness.Home, client agentcli.Client) {
		h.SignInClaude(".claude", "dev", harness.Tomorrow())
		h.SignInClaude(".claude-work", "work", harness.Tomorrow())
		h.SignInCodex(".codex", "dev", harness.Tomorrow())
		h.ServeClaude(map[string]http.HandlerFunc{
			"dev":  harness.ClaudeReply(harness.Used(94, time.Hour), harness.Used(20, 72*time.Hour)),
			"work": harness.ClaudeReply(harness.Used(5, time.Hour), harness.Used(50, 2*time.Hour)),
		})
		h.Providers.Handle(
			harness.ChatGPTUsage,
			harness.ChatGPTReply(harness.Used(4, time.Hour), harness.Used(40, 144*time.Hour)),
		)
		h.OK("setup", "--yes")
		h.OK("connect")

		agent := agentcli.New(h, client, agentcli.Steps(client.MCP("which_plan_has_room", "{}"))).OnPlan()
		verdict := []string{"WATCH", "Codex: week running hot"}
		if client == agentcli.Claude {
			verdict = []string{"STOP", "Claude: 5h window almost spent"}
			harness.Must(h.T, agent.Command("-p", "Which plan has room?").Run())
		} else {
			agent.Run("Which plan has room?")
		}
		requests := agent.Requests()
		harness.Contains(
			h.T,
			requests[len(requests)-1].Results[0],
			slices.Concat(verdict, []string{"CLAUDE_CONFIG_DIR=~/.claude-work claude"})...)
	}, agentcli.Claude, agentcli.Codex)
}
