package spend_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/report/spending"
	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

func TestARunningAppShowsAnAppendedReplyToCommandsAndAgents(t *testing.T) {
	t.Parallel()
	m := newMachine(t, noon)
	stamp := time.Now().UTC().Format(time.RFC3339)
	m.add(transcript, reply{id: "a", at: stamp, output: 100_000}.String())
	m.Start("daemon")
	tokens := func(want int64) func() bool {
		return func() bool { return gjson.Get(m.Run("activity", "--json").Stdout, "totalTokens").Int() == want }
	}
	harness.Eventually(t, "the first scan", tokens(100_000))
	m.add(transcript, reply{id: "b", at: stamp, output: 82_000}.String())
	harness.Eventually(t, "the appended reply", tokens(182_000))

	replies := strings.Split(
		m.Pipe(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"spend_summary"}}
{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"recent_activity"}}
`, "mcp").Stdout,
		"\n",
	)
	same(t, gjson.Get(replies[1], "result.structuredContent.total.apiValue.week").Num, 3.64)
	harness.Contains(t, gjson.Get(replies[1], "result.content.0.text").Str, "$3.64 API value", "does not bill")
	harness.Contains(t, gjson.Get(replies[2], "result.structuredContent.summary").Str, "Claude · shop · $3.64/h")
}

// The scripted model charges 10 input and 5 output tokens for each request.
func TestRealAgentsAreCountedAsTheirModelServedThem(t *testing.T) {
	t.Parallel()
	for _, client := range agentcli.All {
		t.Run(client.Program(), func(t *testing.T) {
			t.Parallel()
			agentcli.Offline(t, func(t *testing.T) {
				home := harness.NewHome(t)
				home.Configure(allOn)
				agent := agentcli.New(home, client, agentcli.Delegate(client, nil, nil))
				agent.Run("PARENT")

				activity := harness.Decode[spending.Activity](t, home.OK("activity", "--live", "--json"))
				same(t, activity.TotalTokens, 15*int64(len(agent.Requests())))
				same(t, activity.SkippedLines, 0)
				if len(activity.Sessions) != 1 || activity.Sessions[0].Place() != "project" {
					t.Errorf("want one session in the project, got %+v", activity.Sessions)
				}
			})
		})
	}
}

func TestASessionThatIsResumedAfterMonthsShowsAtTheNextLook(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		client agentcli.Client
		logs   string
		resume []string
	}{
		{agentcli.Claude, ".claude/projects", []string{"--continue"}},
		{agentcli.Codex, ".codex/sessions", []string{"resume", "--last"}},
		{agentcli.Gemini, ".gemini/tmp", []string{"--resume", "latest"}},
	} {
		t.Run(c.client.Program(), func(t *testing.T) {
			t.Parallel()
			agentcli.Offline(t, func(t *testing.T) {
				m := newMachine(t, time.Now().Format(time.RFC3339))
				agent := agentcli.New(m.Home, c.client, agentcli.Steps())
				agent.Run("one")
				m.bury(c.logs)
				m.scan()

				agent.Run("two", c.resume...)
				m.now = m.now.Add(5 * time.Second)
				_, err := m.tryScan(false)
				harness.Must(t, err)
				m.now = time.Now()
				same(t, m.activity().TotalTokens, 15*int64(len(agent.Requests())))
			})
		})
	}
}

// bury makes all that is in a folder of logs old, and adds more newer logs than a quick look covers.
func (m *machine) bury(folder string) {
	old := m.now.AddDate(0, -3, 0)
	harness.Must(m.T, filepath.WalkDir(m.Path(folder), func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Chtimes(path, old, old))
	}))
	for n := range 300 {
		m.add(fmt.Sprintf("%s/other/chats/%d.jsonl", folder, n), "")
	}
}
