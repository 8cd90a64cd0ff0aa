package spend_test

import (
	"fmt"
	"github.com/tidwall/gjson"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

const (
	piAuth     = ".pi/agent/auth.json"
	piChatGPT  = `{"openai": {"type": "oauth", "access": "made-up", "refresh": "made-up", "expires": 4000000000000}}`
	piRecorded = "tests/spend/testdata/plans/pi-recorded.jsonl"
	// piCall is what the scripted model charges for each request. pi warms only a cache that is worth keeping.
	piCall = 200_100
)

func TestRealPi(t *testing.T) {
	if os.Getenv("BRIMLINE_TEST_CLIENT") != "pi" {
		t.Skip("skipped: run scripts/test-more-agents.sh")
	}
	withRealClients(t, func(t *testing.T, m *machine) {
		var served atomic.Int64
		model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			answerPi(w, served.Add(1))
		}))
		defer model.Close()
		m.Configure(plansOn)
		m.SignInCodex(".codex", "solo", harness.Tomorrow())
		m.Write(piAuth, piChatGPT)
		m.Write(".pi/agent/settings.json", `{"sessionDir": "~/moved", "compaction": {"keepRecentTokens": 1}}`)
		m.Write(".pi/agent/models.json", `{"providers": {"openai": {"baseUrl": "`+model.URL+`/v1",
			"modelOverrides": {"gpt-5.5": {"promptCache": {"short": 16}, "cost": {"input": 50}}}}}}`)

		program := filepath.Join(os.Getenv("BRIMLINE_TEST_AGENTS"), "node_modules/.bin/pi")
		cmd := agentcli.WithPrograms(m.Home).With("PI_OFFLINE=1").
			Command(t.Context(), program, "--mode", "rpc", "--provider", "openai", "--model", "gpt-5.5")
		input, err := cmd.StdinPipe()
		harness.Must(t, err)
		pi := harness.Background(t, cmd)
		defer func() { t.Log(pi.Output()) }()
		var session string
		step := func(command, entry string) {
			_, err := io.WriteString(input, command+"\n")
			harness.Must(t, err)
			harness.Eventually(t, entry, func() bool {
				files, _ := filepath.Glob(m.Path("moved/*.jsonl"))
				for _, file := range files {
					session = m.Read(file)
				}
				return strings.Contains(session, entry)
			})
		}
		step(`{"type": "prompt", "message": "hello"}`, `"kind":"cache_warm"`)
		step(`{"type": "compact"}`, `"type":"compaction"`)
		harness.Must(t, input.Close())
		pi.Wait(t)

		m.scanNow()
		m.expectTokens(map[string]int64{"codex gpt-5.5": served.Load() * piCall})
		if os.Getenv("BRIMLINE_TEST_RECORD") != "" {
			m.Write(
				filepath.Join(harness.Root(t), piRecorded),
				withoutPrompt(strings.ReplaceAll(session, m.Dir, "/home")),
			)
		}
	})
}

// withoutPrompt leaves out pi's system prompt, which is long and names this machine's paths.
func withoutPrompt(session string) (kept string) {
	for line := range strings.Lines(session) {
		if gjson.Get(line, "message.role").Str != "system" {
			kept += strings.Replace(line, `,"systemMessage":`+gjson.Get(line, "systemMessage").Raw, "", 1)
		}
	}
	return kept
}

func answerPi(w http.ResponseWriter, n int64) {
	w.Header().Set("Content-Type", "text/event-stream")
	item := fmt.Sprintf(`{"type":"message","role":"assistant","id":"msg_%d",`+
		`"content":[{"type":"output_text","text":"Done."}]}`, n)
	for _, event := range []string{
		`{"type":"response.output_item.added","output_index":0,"item":` + item + `}`,
		`{"type":"response.output_item.done","output_index":0,"item":` + item + `}`,
		`{"type":"response.completed","response":{"status":"completed","usage":{"input_tokens":200000,` +
			`"input_tokens_details":{"cached_tokens":190000},"output_tokens":100,"total_tokens":200100}}}`,
	} {
		fmt.Fprintf(w, "data: %s\n\n", event)
	}
}

// TestRealPi recorded the session: a reply, a cache warming and a compaction.
func TestPisWholeUseCountsForThePlanThatItIsSignedInTo(t *testing.T) {
	for name, c := range map[string]struct{ auth, settings, want string }{
		"a ChatGPT sign-in": {piChatGPT, plansOn, "codex"},
		"an API key":        {`{"openai": {"type": "api_key", "key": "sk-made-up"}}`, plansOn, "other"},
		"read_tokens off":   {piChatGPT, `{"read_tokens": false, ` + plansOn[1:], "other"},
	} {
		t.Run(name, func(t *testing.T) {
			session := fileText(t, piRecorded)
			m := newMachine(t, gjson.Get(session, "timestamp").Str)
			m.now = m.now.Add(time.Minute)
			m.Configure(c.settings)
			m.SignInCodex(".codex", "solo", m.now.AddDate(0, 0, 1))
			m.Write(piAuth, c.auth)
			m.Write(".pi/agent/sessions/--home--/a.jsonl", session)
			m.expectTokens(map[string]int64{c.want + " gpt-5.5": 3 * piCall})
		})
	}
}

// The entries are those of pi's docs/session-format.md.
func TestPisSummariesAndToolsCountForTheSessionsModel(t *testing.T) {
	m := plansMachine(t)
	entry := func(id int, fields string) string {
		return fmt.Sprintf(`{"id":"e%d","timestamp":"2026-11-10T11:00:0%[1]dZ",%s}`+"\n", id, fields)
	}
	m.Write(".pi/agent/sessions/--shop--/a.jsonl", entry(0, `"type":"session"`)+
		entry(1, `"type":"model_change","provider":"anthropic","modelId":"claude-opus-5"`)+
		entry(2, `"type":"branch_summary","usage":{"cacheWrite":700,"cacheWrite1h":500}`)+
		entry(3, `"type":"usage","kind":"subagent","provider":"google","model":"gemini-2.5-pro","usage":{"input":9}`)+
		entry(4, `"type":"message","message":{"role":"toolResult","usage":{"output":30,"reasoning":20}}`))
	m.expectTokens(map[string]int64{"other claude-opus-5": 730, "other gemini-2.5-pro": 9})
	total := m.total("other")
	same(t, []int64{total.CacheWrite, total.CacheWrite1h}, []int64{200, 500})
}
