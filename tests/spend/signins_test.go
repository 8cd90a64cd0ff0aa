package spend_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"brimline/app/report/spending"
	"brimline/app/usage"
	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

const unknownClaude = "claude unknown"

func TestASessionOnATokenOfItsOwnIsNotTheFoldersAccounts(t *testing.T) {
	withRealClients(t, func(t *testing.T, m *machine) {
		// Claude Code logs an organization only if its id has the form of a real one.
		const organization = "aaaaaaaa-1111-4111-8111-111111111111"
		m.SignInClaude(".claude", "ann", harness.Tomorrow())
		m.Write(".claude.json", strings.Replace(m.Read(".claude.json"), "org-ann", organization, 1))
		script := agentcli.Steps().
			When("DELEGATE", agentcli.Delegate(agentcli.Claude, nil, nil)).
			When("CHILD", agentcli.Steps()).
			When("REFUSE", claudeRefusal)
		signedIn := agentcli.New(m.Home, agentcli.Claude, script).OnPlan()
		onToken := *signedIn
		onToken.Home = signedIn.Home.With("CLAUDE_CODE_OAUTH_TOKEN=made-up")

		onToken.Run("DELEGATE")
		signedIn.Run("one")
		m.scanNow()
		onToken.Run("two", "--continue")
		onToken.Start("REFUSE").Wait(t)

		replies, spent := whose(m.scanNow())
		same(t, len(replies)+len(spent), 0)
		same(
			t,
			m.tokensBy(spending.ByAccount),
			map[string]int64{"claude " + usage.AccountID("claude", "uuid-ann", organization): 15, unknownClaude: 60},
		)
	})
}

func TestALogWithoutAnOwnerIsTheFoldersWhereThatShowsNothing(t *testing.T) {
	t.Parallel()
	const route = `{"type":"api-request-route","provider":"anthropic","credential":"login"}` + "\n"
	for _, c := range []struct{ start, entrypoint, user, want string }{
		{route, "cli", "ann", unknownClaude},
		{"", "cli", "ann", claudeAccount("ann")},
		{route, "claude-desktop", "ann", claudeAccount("ann")},
		{route, "cli", "", "claude " + usage.AccountID("claude", "~/.claude")},
	} {
		m := newMachine(t, noon)
		if c.user != "" {
			m.SignInClaude(".claude", c.user, harness.Tomorrow())
		}
		m.add(
			transcript,
			c.start+fmt.Sprintf(
				`{"version":"2.1.358","entrypoint":%q,`,
				c.entrypoint,
			)+reply{id: "a", output: 7}.String()[1:],
		)
		m.scan()
		same(t, m.tokensBy(spending.ByAccount), map[string]int64{c.want: 7})
	}
}

// Codex logs a reply's usage at once, and its limits only after the reply's tools have run.
func TestATurnsFirstReplyGoesToTheAccountThatItsLimitsShow(t *testing.T) {
	t.Parallel()
	ann := "codex " + usage.AccountID("chatgpt", "user-ann", "acct-ann")
	bob := "codex " + usage.AccountID("chatgpt", "user-bob", "acct-bob")
	const annsWeek = 1_800_000_000
	for _, scanBetween := range []bool{false, true} {
		for laterWeek, want := range map[int]map[string]int64{annsWeek: {ann: 11}, annsWeek + 5000: {ann: 1, bob: 10}} {
			m := newMachine(t, noon)
			log := func(kind, payload string) {
				m.add(
					".codex/sessions/a.jsonl",
					fmt.Sprintf(`{"timestamp":%q,"type":%q,"payload":{%s}}`+"\n", m.later(), kind, payload),
				)
			}
			ask := func(user string, tokens int) {
				m.SignInCodex(".codex", user, harness.Tomorrow())
				m.now = m.now.Add(time.Minute)
				harness.Must(t, os.Chtimes(m.Path(".codex/auth.json"), m.now, m.now))
				log("event_msg", `"type":"task_started"`)
				log(
					"token_usage_record",
					fmt.Sprintf(`"thread_id":"a","response_id":%q,"usage":{"input_tokens":%d}`, user, tokens),
				)
			}
			limits := func(week, tokens int) {
				log(
					"event_msg",
					fmt.Sprintf(
						`"type":"token_count","info":{"total_token_usage":{},"last_token_usage":{"input_tokens":%d}},`+
							`"rate_limits":{"secondary":{"used_percent":9,"window_minutes":10080,"resets_at":%d}}`,
						tokens,
						week,
					),
				)
				m.scan()
			}
			ask("ann", 1)
			limits(annsWeek, 1)
			ask("bob", 10)
			if scanBetween {
				m.scan()
				same(t, m.tokensBy(spending.ByAccount), map[string]int64{ann: 1, "codex unknown": 10})
			}
			limits(laterWeek, 10)
			same(t, m.tokensBy(spending.ByAccount), want)
		}
	}
}
