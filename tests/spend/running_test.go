package spend_test

import (
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/report"
	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

func TestARunningAppShowsAnAppendedReplyToCommandsAndAgents(t *testing.T) {
	t.Parallel()
	d := newDesk(t, noon)
	stamp := time.Now().UTC().Format(time.RFC3339)
	d.add(transcript, reply{id: "a", at: stamp, output: 100_000}.String())
	d.Start("daemon")
	tokens := func(want int64) func() bool {
		return func() bool { return gjson.Get(d.Run("activity", "--json").Stdout, "totalTokens").Int() == want }
	}
	harness.Eventually(t, "the first scan", tokens(100_000))
	d.add(transcript, reply{id: "b", at: stamp, output: 82_000}.String())
	harness.Eventually(t, "the appended reply", tokens(182_000))

	replies := strings.Split(d.Pipe(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"spend_summary"}}
{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"recent_activity"}}
`, "mcp").Stdout, "\n")
	same(t, gjson.Get(replies[1], "result.structuredContent.total.apiValue.week").Num, 3.64)
	harness.Contains(t, gjson.Get(replies[1], "result.content.0.text").Str, "$3.64 API value", "does not bill")
	harness.Contains(t, gjson.Get(replies[2], "result.structuredContent.summary").Str, "Claude · shop · $3.64/h")
}

// The scripted model charges 10 input and 5 output tokens for each request.
func TestRealAgentsAreCountedAsTheirModelServedThem(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		client                agentcli.Client
		parentEnds, childEnds []agentcli.Reply
	}{
		{client: agentcli.Claude},
		{client: agentcli.Codex, parentEnds: []agentcli.Reply{agentcli.Codex.WaitForSubagent()}},
		{client: agentcli.Gemini, childEnds: []agentcli.Reply{agentcli.Gemini.CompleteTask()}},
	} {
		t.Run(c.client.Program(), func(t *testing.T) {
			t.Parallel()
			agentcli.Offline(t, func(t *testing.T) {
				home := harness.NewHome(t)
				home.Configure(allOn)
				parent := append([]agentcli.Reply{c.client.Subagent("CHILD")}, c.parentEnds...)
				agent := agentcli.New(home, c.client, agentcli.Steps(parent...).When("CHILD", agentcli.Steps(c.childEnds...)))
				agent.Run("PARENT")

				activity := harness.Decode[report.Activity](t, home.OK("activity", "--live", "--json"))
				same(t, activity.TotalTokens, 15*int64(len(agent.Requests())))
				same(t, activity.SkippedLines, 0)
				if len(activity.Sessions) != 1 || activity.Sessions[0].Place() != "project" {
					t.Errorf("want one session in the project, got %+v", activity.Sessions)
				}
			})
		})
	}
}
