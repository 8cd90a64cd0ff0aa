// Package shares_test runs `breakdown`, `report` and limit_breakdown as users and agents do.
package shares_test

import (
	"fmt"
	"math"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

// meter is a provider's true accounting, by a price that Brimline is not told.
type meter struct {
	mu     sync.Mutex
	points map[string]float64
}

func (m *meter) charging(job string, tokens int, script agentcli.Script) agentcli.Script {
	return func(request agentcli.Request) agentcli.Reply {
		reply := script(request)
		payer := job
		reply.Input = tokens + 3000*len(request.Results)
		if strings.Contains(request.Prompt, "CHILD") {
			payer += " subagent"
		}
		m.mu.Lock()
		defer m.mu.Unlock()
		m.points[payer] += 0.15 + float64(reply.Input)/13_700
		return reply
	}
}

func (m *meter) serve(reply func(fiveHour, week harness.Window) http.HandlerFunc) http.HandlerFunc {
	window := harness.Used(0, 4*time.Hour)
	week := harness.Used(30, 80*time.Hour)
	return func(w http.ResponseWriter, r *http.Request) {
		m.mu.Lock()
		defer m.mu.Unlock()
		used := 0.0
		for _, points := range m.points {
			used += points
		}
		reply(harness.Window{Percent: math.Floor(used), ResetsAt: window.ResetsAt}, week)(w, r)
	}
}

func TestRealSessionsGetTheirTrueShare(t *testing.T) {
	t.Parallel()
	agentcli.Offline(t, func(t *testing.T) {
		home := harness.NewHome(t)
		home.Configure(`{"providers": {"claude": true, "chatgpt": true}}`)
		home.SignInClaude(".claude", "dev", harness.Tomorrow())
		home.SignInCodex(".codex", "dev", harness.Tomorrow())
		meters := map[string]*meter{"claude": {points: map[string]float64{}}, "codex": {points: map[string]float64{}}}
		home.Providers.Handle(harness.ClaudeUsage, meters["claude"].serve(harness.ClaudeReply))
		home.Providers.Handle(harness.ChatGPTUsage, meters["codex"].serve(harness.ChatGPTReply))
		home.OK("connect", "claude")

		type job struct {
			client        agentcli.Client
			steps, tokens int
		}
		jobs := []job{
			{agentcli.Claude, 3, 60_000},
			{agentcli.Claude, 2, 35_000},
			{agentcli.Claude, 1, 15_000},
			{agentcli.Codex, 2, 50_000},
			{agentcli.Codex, 1, 20_000},
		}
		var running []*harness.Process
		for i, j := range jobs {
			var steps []agentcli.Reply
			for range j.steps {
				steps = append(steps, j.client.Shell("true"))
			}
			project := fmt.Sprint("project-", i)
			agent := agentcli.New(
				home,
				j.client,
				meters[j.client.Program()].charging(project, j.tokens, agentcli.Delegate(j.client, steps, steps)),
			).
				OnPlan()
			home.Write(project+"/.keep", "")
			agent.Dir = home.Path(project)
			running = append(running, agent.Start("PARENT secret-prompt"))
		}
		for _, process := range running {
			if process.Wait(t) != 0 {
				t.Fatal(process.Output())
			}
		}
		home.OK("refresh")

		for plan, m := range meters {
			found := map[string]float64{}
			for _, row := range gjson.Get(
				home.OK("breakdown", plan, "--by", "session,agent", "--json"),
				"rows",
			).Array() {
				payer := row.Get("project").Str
				if row.Get("agent").Str != "main" {
					payer += " subagent"
				}
				found[payer] += row.Get("percent").Num
			}
			for _, who := range [][]string{{""}, {" subagent"}, {"", " subagent"}} {
				for i := range jobs {
					var got, want float64
					for _, suffix := range who {
						got += found[fmt.Sprint("project-", i, suffix)]
						want += m.points[fmt.Sprint("project-", i, suffix)]
					}
					if math.Abs(got-want) > 2 || (got > 0) != (want > 0) {
						t.Errorf("%s, job %d %q: %.1f points, but it was charged %.1f", plan, i, who, got, want)
					} else if want > 0 {
						t.Logf("%s, job %d %q: %.1f points for %.1f", plan, i, who, got, want)
					}
				}
			}
		}

		// The id resumes the session, which is then told its own share.
		largest := gjson.Get(home.OK("breakdown", "claude", "--json"), "rows.0")
		asker := agentcli.New(home, agentcli.Claude, func(request agentcli.Request) agentcli.Reply {
			if strings.Contains(request.Results[len(request.Results)-1], "ownSession") || len(request.Results) > 8 {
				return agentcli.Reply{Text: agentcli.Finished}
			}
			return agentcli.Claude.MCP("limit_breakdown", `{}`)
		}).OnPlan()
		asker.Dir = home.Path(largest.Get("project").Str)
		asker.Run("How much have I used?", "--resume", largest.Get("session").Str)
		results := asker.Requests()[len(asker.Requests())-1].Results
		harness.Contains(
			t,
			results[len(results)-1],
			fmt.Sprintf("This session, with its subagents, used ~%.0f%%", math.Round(largest.Get("percent").Num)),
		)
		harness.Lacks(t, home.Exec("", "grep", "-rl", "secret-prompt", home.Data()).Stdout, home.Data())
	})
}
