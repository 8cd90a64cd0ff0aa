package speed

import (
	"flag"
	"net/http"
	"strings"
	"testing"
	"time"

	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

// TestWhatAModelReads measures, in real clients' requests, what connecting adds to a session and what an answer about
// seven plans does.
func TestWhatAModelReads(t *testing.T) {
	if !strings.Contains(flag.Lookup("test.run").Value.String(), t.Name()) {
		t.Skip("a measurement; name it with -run")
	}
	for _, client := range []agentcli.Client{agentcli.Claude, agentcli.Codex, agentcli.Gemini} {
		t.Run(client.Program(), func(t *testing.T) {
			agentcli.Offline(t, func(t *testing.T) {
				h := harness.NewHome(t)
				replies := map[string]http.HandlerFunc{}
				for i := range 7 {
					h.SignInClaude(folderOf(i), userOf(i), harness.Tomorrow())
					replies[userOf(i)] = harness.ClaudeReply(
						harness.Used(7, 3*time.Hour),
						harness.Used(float64(10+i), 90*time.Hour),
					)
				}
				h.ServeClaude(replies)
				h.OK("refresh")
				bare := agentcli.New(h, client, agentcli.Steps())
				bare.Run("go")
				h.OK("connect", client.Program())
				connected := agentcli.New(h, client, agentcli.Steps(client.MCP("which_plan_has_room", "{}")))
				connected.Run("go")
				requests := connected.Requests()
				answer := strings.Join(requests[len(requests)-1].Results, "")
				harness.Contains(t, answer, userOf(6))
				t.Logf(
					"%s: %d bytes more in each request, and %d in the answer",
					client.Program(),
					len(requests[len(requests)-2].Body)-len(bare.Requests()[len(bare.Requests())-1].Body),
					len(answer),
				)
			})
		})
	}
}
