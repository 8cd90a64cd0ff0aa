package spend_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/report/spending"
	"brimline/app/spend"
	"brimline/app/usage"
	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

// claudeAccount is the key that tokensBy gives a user of SignInClaude.
func claudeAccount(user string) string {
	return "claude " + usage.AccountID("claude", "uuid-"+user, "org-"+user)
}

// agents gives the ledger's tokens by "session/agent".
func (m *machine) agents() map[string]int64 {
	tokens := map[string]int64{}
	m.eachRequest(func(e spend.Event) { tokens[e.Label.Session+"/"+e.Label.Agent] += e.Sum() })
	return tokens
}

// withRealClients runs a test without a network, on the real clock.
func withRealClients(t *testing.T, test func(t *testing.T, m *machine)) {
	t.Parallel()
	agentcli.Offline(t, func(t *testing.T) { test(t, newMachine(t, time.Now().Format(time.RFC3339))) })
}

func (m *machine) scanNow() usage.LogUpdate {
	m.now = time.Now()
	return m.scan()
}

// whose names the accounts of the update's replies, and of its limits that are spent.
func whose(update usage.LogUpdate) (replies, spent []string) {
	for _, r := range update.Replies {
		provider, _, _ := strings.Cut(r.Account, ":")
		replies = append(replies, provider+" "+r.Account)
	}
	for _, r := range update.Readings {
		if *r.Limits[0].Percent == 100 {
			spent = append(spent, r.Provider+" "+r.AccountID)
		}
	}
	return replies, spent
}

func refusing(header map[string]string, body string) agentcli.Script {
	reply := agentcli.Reply{Status: http.StatusTooManyRequests, Text: body, Header: http.Header{}}
	for name, value := range header {
		reply.Header.Set(name, value)
	}
	return func(agentcli.Request) agentcli.Reply { return reply }
}

var (
	inThreeHours  = fmt.Sprint(time.Now().Add(3 * time.Hour).Unix())
	claudeRefusal = refusing(map[string]string{
		"anthropic-ratelimit-unified-status": "rejected", "anthropic-ratelimit-unified-reset": inThreeHours,
		"anthropic-ratelimit-unified-representative-claim": "five_hour", "x-should-retry": "false",
	}, `{"type":"error","error":{"type":"rate_limit_error","message":"Limit reached"}}`)
	codexRefusal = refusing(map[string]string{
		"x-codex-primary-used-percent":   "100",
		"x-codex-primary-window-minutes": "300",
		"x-codex-primary-reset-at":       inThreeHours,
	}, `{"error":{"type":"usage_limit_reached"}}`)
)

func TestASessionThatAnotherAccountContinuesIsTheirs(t *testing.T) {
	t.Parallel()
	for _, scanBetween := range []bool{true, false} {
		t.Run(fmt.Sprint("claude, scanned between: ", scanBetween), func(t *testing.T) {
			withRealClients(t, func(t *testing.T, m *machine) {
				agent := agentcli.New(m.Home, agentcli.Claude, agentcli.Steps().When("REFUSE", claudeRefusal)).OnPlan()
				m.SignInClaude(".claude", "ann", harness.Tomorrow())
				agent.Run("one")
				if scanBetween {
					m.scanNow()
				}
				m.SignInClaude(".claude", "bob", harness.Tomorrow())
				agent.Run("two", "--continue")
				agent.Start("REFUSE", "--continue").Wait(t)

				_, spent := whose(m.scanNow())
				same(t, spent, []string{claudeAccount("bob")})
				same(
					t,
					m.tokensBy(spending.ByAccount),
					map[string]int64{claudeAccount("ann"): 15, claudeAccount("bob"): 15},
				)
			})
		})
	}
	t.Run("codex", func(t *testing.T) {
		withRealClients(t, func(t *testing.T, m *machine) {
			agent := agentcli.New(m.Home, agentcli.Codex, agentcli.Steps().When("REFUSE", codexRefusal)).OnPlan()
			m.SignInCodex(".codex", "ann", harness.Tomorrow())
			thread := regexp.MustCompile(`"thread_id":"(.+?)"`).FindStringSubmatch(agent.Run("one"))[1]
			m.SignInCodex(".codex", "bob", harness.Tomorrow())
			agent.Run("two", "resume", thread)
			agent.Start("REFUSE", "resume", thread).Wait(t)

			ann := usage.AccountID("chatgpt", "user-ann", "acct-ann")
			bob := usage.AccountID("chatgpt", "user-bob", "acct-bob")
			_, spent := whose(m.scanNow())
			same(t, spent, []string{"chatgpt " + bob})
			same(t, m.tokensBy(spending.ByAccount), map[string]int64{"codex " + ann: 15, "codex " + bob: 15})
			same(t, m.activity().Sessions[0].ID, thread)

			agent.Home = agent.Home.With("CODEX_API_KEY=made-up")
			agent.Run("three")
			same(t, len(m.scanNow().Replies), 0)
			same(t, m.activity().Sessions[0].Charged, true)
		})
	})
}

func TestACodexThatWasLeftOpenStaysOnItsAccount(t *testing.T) {
	t.Parallel()
	ann := "codex " + usage.AccountID("chatgpt", "user-ann", "acct-ann")
	bob := "codex " + usage.AccountID("chatgpt", "user-bob", "acct-bob")
	annsWeek := time.Now().Add(80 * time.Hour).Unix()
	for laterWeek, want := range map[int64]map[string]int64{annsWeek: {ann: 11}, annsWeek + 5000: {ann: 1, bob: 10}} {
		m := newMachine(t, time.Now().Format(time.RFC3339))
		turn := func(week, tokens, total int64) {
			time.Sleep(20 * time.Millisecond) // a file's date is coarser than the clock
			m.add(
				".codex/sessions/a.jsonl",
				fmt.Sprintf(`{"timestamp":%[1]q,"type":"event_msg","payload":{"type":"task_started"}}
{"timestamp":%[1]q,"type":"event_msg","payload":{"type":"token_count",`+
					`"info":{"total_token_usage":{"input_tokens":%d},"last_token_usage":{"input_tokens":%d}},`+
					`"rate_limits":{"secondary":{"used_percent":9,"window_minutes":10080,`+
					`"resets_at":%d}}}}`+"\n", time.Now().Format(time.RFC3339Nano), total, tokens, week),
			)
			m.scanNow()
		}
		m.SignInCodex(".codex", "ann", harness.Tomorrow())
		turn(annsWeek, 1, 1)
		time.Sleep(20 * time.Millisecond)
		m.SignInCodex(".codex", "bob", harness.Tomorrow())
		turn(laterWeek, 10, 11)
		same(t, m.tokensBy(spending.ByAccount), want)
	}
}

func TestASubagentsRefusalInSharedLogsIsItsOwnAccounts(t *testing.T) {
	withRealClients(t, func(t *testing.T, m *machine) {
		m.SignInClaude(".claude", "ann", harness.Tomorrow())
		m.SignInClaude(".claude-work", "bob", harness.Tomorrow())
		m.add(transcript, reply{id: "by an older client", at: time.Now().Format(time.RFC3339), output: 7}.String())
		harness.Must(t, os.Symlink(m.Path(".claude/projects"), m.Path(".claude-work/projects")))
		script := agentcli.Steps(agentcli.Claude.Subagent("REFUSE")).When("REFUSE", claudeRefusal)
		agentcli.New(m.With("CLAUDE_CONFIG_DIR="+m.Path(".claude-work")), agentcli.Claude, script).OnPlan().Run("one")

		bob := claudeAccount("bob")
		replies, spent := whose(m.scanNow())
		same(t, replies, []string{bob, bob})
		same(t, slices.Compact(spent), []string{bob})
		same(t, m.tokensBy(spending.ByAccount), map[string]int64{bob: 30, "claude unknown": 7})
	})
}

func TestASubagentFirstReadAfterAChangeOfAccountIsTheEarlierOnes(t *testing.T) {
	withRealClients(t, func(t *testing.T, m *machine) {
		m.SignInClaude(".claude", "ann", harness.Tomorrow())
		session := gjson.Get(
			agentcli.New(m.Home, agentcli.Claude, agentcli.Delegate(agentcli.Claude, nil, nil)).OnPlan().Run("one"),
			"session_id",
		).Str
		m.SignInClaude(".claude", "bob", harness.Tomorrow())
		m.scanNow()
		same(t, m.tokensBy(spending.ByAccount), map[string]int64{claudeAccount("ann"): 45})
		same(t, m.agents(), map[string]int64{session + "/": 30, session + "/general-purpose": 15})
	})
}

func TestAKeyInAFolderWithAPlanIsChargedAndNoPartOfIt(t *testing.T) {
	withRealClients(t, func(t *testing.T, m *machine) {
		m.SignInClaude(".claude", "ann", harness.Tomorrow())
		agent := agentcli.New(m.Home, agentcli.Claude, agentcli.Delegate(agentcli.Claude, nil, nil))
		agent.Run("on the key, with a subagent")
		agent.OnPlan().Run("on the plan", "--continue", "--fork-session")

		same(t, len(m.scanNow().Replies), 1)
		claude := providerNamed(t, m.spend(), "claude")
		same(
			t,
			[]float64{*claude.APIValue.Month, *claude.Charged.Month},
			[]float64{0.00056, 0.00042},
		) // $0.00014 a request
	})
}

func TestACloudsRepliesAreShownApartAsCharged(t *testing.T) {
	t.Parallel()
	m := newMachine(t, noon)
	m.signInClaude(".claude", "ann")
	m.add(
		transcript,
		reply{
			id:     "msg_01",
			output: 1e6,
		}.String()+reply{
			id:     "msg_bdrk_01",
			output: 2e6,
		}.String()+reply{
			id:     "msg_vrtx_01",
			output: 3e6,
		}.String(),
	)
	same(t, len(m.scan().Replies), 1)

	answer := m.spend("--by", "model")
	same(
		t,
		[]float64{*answer.Total.Charged.Today, answer.Rows[0].ChargedUSD, *answer.Total.ValueMultipleMonth},
		[]float64{100, 100, 0.2},
	)
	text := m.run(0, "spend").Stdout
	harness.Contains(t, text, "$120 API value ($100 charged)", "of which charged")
	harness.Contains(t, m.run(0, "activity").Stdout, "$100 charged")
	harness.Lacks(t, text, "does not bill")

	server := m.Start("settings", "--no-open")
	address := regexp.MustCompile(`http://[^/]+/\w+/`)
	m.add(
		transcript,
		reply{id: "msg_bdrk_now", at: time.Now().Format(time.RFC3339), output: 1}.String(),
	) // the page is on the real clock
	harness.Eventually(t, "the page", func() bool {
		response, err := http.Get(address.FindString(server.Output()) + "spend")
		if err != nil {
			return false
		}
		defer func() { _ = response.Body.Close() }()
		page, _ := io.ReadAll(response.Body)
		return strings.Contains(string(page), "Of which charged") && !strings.Contains(string(page), "Not billed")
	})
}

func TestMembersOfOneTeamAreToldApart(t *testing.T) {
	t.Parallel()
	m := newMachine(t, noon)
	signIn := func(user string) {
		m.write(
			".claude.json",
			fmt.Sprintf(
				`{"oauthAccount":{"accountUuid":%q,"emailAddress":"%[1]s@example.com","organizationUuid":"team"}}`,
				user,
			),
		)
		m.scan()
	}
	signIn("ann")
	m.add(
		transcript,
		`{"type":"session-owner","accountUuid":"ann","organizationUuid":"team"}`+"\n"+reply{
			id:     "a",
			at:     m.later(),
			output: 1,
		}.String(),
	)
	signIn("bob")
	m.add(transcript, reply{id: "b", at: m.later(), output: 10}.String())
	signIn("ann")
	m.add(transcript, reply{id: "c", at: m.later(), output: 100}.String())
	same(t, m.tokensBy(spending.ByAccount, "--live"), map[string]int64{
		"claude " + usage.AccountID("claude", "ann", "team"): 101,
		"claude " + usage.AccountID("claude", "bob", "team"): 10,
	})
}

func TestAnotherPersonInGeminisFolderIsANewAccount(t *testing.T) {
	t.Parallel()
	for name, signIn := range map[string]func(h *harness.Home, address string){
		"Gemini CLI": func(h *harness.Home, address string) {
			h.Write(".gemini/google_accounts.json", `{"active":"`+address+`"}`)
		},
		"Antigravity": func(h *harness.Home, address string) {
			h.Write(".gemini/antigravity-cli/settings.json", "{}")
			h.Pipe(
				fmt.Sprintf(
					`{"email":%q,"session_id":"%d","quota":{"gemini-weekly":{"remaining_fraction":0.5}}}`,
					address,
					time.Now().UnixNano(),
				),
				"statusline",
				"antigravity",
			)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := harness.NewHome(t)
			first := usage.AccountID("gemini", "~/.gemini")
			h.Configure(
				fmt.Sprintf(`{"providers":{"claude":false,"gemini":true},"accounts":{%q:{"label":"Ann"}}}`, first),
			)
			var names []string
			for i, address := range []string{"ann@example.com", "bob@example.com", "ann@example.com"} {
				signIn(h, address)
				h.Run("refresh")
				h.Write(fmt.Sprintf(".gemini/tmp/a/chats/%d.jsonl", i), fmt.Sprintf(
					`{"id":"%d","timestamp":%q,"type":"gemini","tokens":{"output":%d},"model":"m"}`+"\n",
					i,
					time.Now().Format(time.RFC3339Nano),
					1<<i,
				))
				h.Run("refresh")
				names = append(
					names,
					gjson.Get(h.OK("spend", "--json", "--by", "account"), "rows.#.[accountName,output]").Raw,
				)
			}
			same(t, names, []string{
				`[["Gemini (Ann)",1]]`,
				`[["Gemini",2],["Gemini (earlier sign-in)",1]]`,
				`[["Gemini (Ann)",5],["Gemini (earlier sign-in)",2]]`,
			})
		})
	}
}

func TestACallerOnASignInThatWasNotReadMustCheck(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	low := harness.Used(5, time.Hour)
	h.Configure(allOn)
	h.SignInClaude(".claude", "ann", harness.Tomorrow())
	h.SignInCodex(".codex", "ann", harness.Tomorrow())
	h.Providers.Handle(harness.ClaudeUsage, harness.ClaudeReply(low, low))
	h.Providers.Handle(harness.ChatGPTUsage, harness.ChatGPTReply(low, low))
	h.OK("refresh")
	verdicts := func(h *harness.Home) string {
		mode := func(session string) string {
			return gjson.Get(h.With(session).Run("status", "--json").Stdout, "verdict.mode").Str
		}
		return mode("CLAUDE_CODE_SESSION_ID=s") + " " + mode("CODEX_SESSION_ID=s")
	}
	same(t, verdicts(h), "GO GO")
	same(t, verdicts(h.With("CLAUDE_CODE_OAUTH_TOKEN=made-up")), "CHECK GO")

	container := harness.NewHome(t).With("BRIMLINE_HOME=" + h.Data())
	same(t, verdicts(container), "CHECK CHECK")
	for user, want := range map[string]string{"bob": "CHECK CHECK", "ann": "GO GO"} {
		container.SignInClaude(".claude", user, harness.Tomorrow())
		container.SignInCodex(".codex", user, harness.Tomorrow())
		container.Write(".codex/sessions/2027/01/02/rollout-a.jsonl", fmt.Sprintf(
			`{"payload":{"timestamp":%q,"creator_user_id":"user-%[2]s","creator_account_id":"acct-%[2]s"}}`,
			time.Now().Add(time.Second).Format(time.RFC3339),
			user,
		))
		same(t, verdicts(container), want)
	}
}

func TestUseThatFallsWithinAWindowIsBelievedAtTheSecondReply(t *testing.T) {
	t.Parallel()
	for name, report := range map[string]func(h *harness.Home, n int, percent float64){
		"status line": func(h *harness.Home, n int, percent float64) {
			h.Pipe(fmt.Sprintf(`{"session_id":"s","cost":{"total_api_duration_ms":%d},`+
				`"rate_limits":{"five_hour":{"used_percentage":%g,"resets_at":%s}}}`,
				n, percent, inThreeHours), "statusline")
		},
		"Codex's log": func(h *harness.Home, _ int, percent float64) {
			(&machine{Home: h}).add(".codex/sessions/a.jsonl", fmt.Sprintf(`{"timestamp":%q,"type":"event_msg",`+
				`"payload":{"type":"token_count","rate_limits":`+
				`{"primary":{"used_percent":%g,"window_minutes":300,`+
				`"resets_at":%s}}}}`+"\n", time.Now().Format(time.RFC3339Nano), percent, inThreeHours))
			time.Sleep(2 * time.Millisecond)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := harness.NewHome(t)
			n := 0
			h.Configure(`{"read_tokens":false,"providers":{"chatgpt":true}}`)
			after := func(percents ...float64) float64 {
				for _, percent := range percents {
					n++
					report(h, n, percent)
				}
				h.Run("refresh")
				return gjson.Get(h.Read(h.Data("usage.json")), "accounts.#.limits.#.percent|@flatten|0").Num
			}
			same(t, []float64{after(96), after(0), after(1), after(2)}, []float64{96, 96, 1, 2})
			same(t, []float64{after(96), after(90, 91), after(0, 96), after(0, 1, 2)}, []float64{96, 96, 96, 2})
		})
	}
}
