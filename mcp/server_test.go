package mcp_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/host"
	"brimline/app/service"
	"brimline/app/usage"
	"brimline/mcp"
	"brimline/providers"
	"brimline/tests/harness"
)

const modern = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28",` +
	`"io.modelcontextprotocol/clientCapabilities":{}}`

func newServer(t testing.TB) *mcp.Server {
	h := host.Host{Home: t.TempDir(), Now: time.Now}
	s := &mcp.Server{Service: service.New(h, providers.All)}
	harness.Must(t, s.Limits.SaveSnapshot(usage.Snapshot{Accounts: []usage.Account{
		{
			Identity: usage.Identity{ID: "claude:a", Provider: "claude"},
			Status:   usage.StatusOK,
			Limits: []usage.Limit{
				{Seconds: usage.OneWeek, Percent: new(42.0), ReadAt: time.Now(), Source: usage.SourceEndpoint},
			},
		},
	}}))
	return s
}

func exchange(t *testing.T, s *mcp.Server, lines ...string) []gjson.Result {
	t.Helper()
	var out strings.Builder
	harness.Must(t, s.Serve(strings.NewReader(strings.Join(lines, "\n")), &out))
	var replies []gjson.Result
	for line := range strings.Lines(out.String()) {
		replies = append(replies, gjson.Parse(line))
	}
	return replies
}

func message(method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":{%s}}`, method, params)
}

func call(tool, arguments string) string {
	return message("tools/call", fmt.Sprintf(`"name":%q,"arguments":%s`, tool, arguments))
}

func expect(t *testing.T, reply gjson.Result, want map[string]string) {
	t.Helper()
	for path, raw := range want {
		got := reply.Get(path).Raw
		if got != raw {
			t.Errorf("%s is %s, want %s, in %.300s", path, got, raw, reply.Raw)
		}
	}
}

func TestLegacyVersions(t *testing.T) {
	for asked, want := range map[string]string{
		"2025-11-25": "2025-11-25", "2025-06-18": "2025-06-18", "2025-03-26": "2025-03-26", "2024-11-05": "2024-11-05",
		"2023-01-01": "2025-11-25", "2026-07-28": "2025-11-25", "": "2025-11-25",
	} {
		replies := exchange(t, newServer(t), message("initialize", fmt.Sprintf(`"protocolVersion":%q`, asked)),
			`{"jsonrpc":"2.0","method":"notifications/initialized"}`, call("usage_status", "{}"), message("ping", ""))
		expect(
			t,
			replies[0],
			map[string]string{
				"result.protocolVersion": `"` + want + `"`,
				"result.capabilities":    `{"tools":{"listChanged":false}}`,
			},
		)
		expect(t, replies[1], map[string]string{"result.isError": "false", "result.resultType": ""})
		expect(t, replies[2], map[string]string{"result": "{}"})
		structured := replies[1].Get("result.structuredContent").Exists()
		if structured != (want >= "2025-06-18") {
			t.Errorf("%s: structured content: %v", want, structured)
		}
	}
}

func TestModernClientsNeedNoHandshake(t *testing.T) {
	replies := exchange(t, newServer(t), message("server/discover", modern), message("tools/list", modern),
		message("tools/call", modern+`,"name":"which_plan_has_room"`))
	expect(
		t,
		replies[0],
		map[string]string{
			"result.supportedVersions": `["2026-07-28","2025-11-25","2025-06-18","2025-03-26","2024-11-05"]`,
		},
	)
	expect(t, replies[1], map[string]string{"result.cacheScope": `"private"`, "result.ttlMs": "3600000"})
	expect(
		t,
		replies[2],
		map[string]string{"result.resultType": `"complete"`, "result.structuredContent.roomNow.usedPercent": "42"},
	)
	for _, tool := range replies[1].Get("result.tools").Array() {
		expect(
			t,
			tool,
			map[string]string{
				"annotations.readOnlyHint":    "true",
				"annotations.destructiveHint": "false",
				"annotations.openWorldHint":   "false",
			},
		)
		harness.Contains(t, replies[0].Get("result.instructions").Str, tool.Get("name").Str)
		if !tool.Get("inputSchema.properties").IsObject() {
			t.Errorf("strict clients need properties: %s", tool.Raw)
		}
	}
}

func TestTextAndStructuredDataAreEachComplete(t *testing.T) {
	result := exchange(t, newServer(t), call("best_account", `{"window":"week"}`))[0].Get("result")
	expect(
		t,
		result,
		map[string]string{
			"structuredContent.summary":               result.Get("content.0.text").Raw,
			"structuredContent.best.headroom_percent": "58",
		},
	)
	expect(t, gjson.Parse(result.Get("content.1.text").Str), map[string]string{"best.headroom_percent": "58"})
}

func TestEachBadLineGetsItsCodeAndTheServerGoesOn(t *testing.T) {
	for line, code := range map[string]string{
		"not json":                        "-32700",
		"[" + message("ping", "") + "]":   "-32600",
		`{"id":1,"method":"ping"}`:        "-32600",
		strings.Repeat("x", 5<<20):        "-32600",
		message("resources/list", ""):     "-32601",
		call("nonesuch", "{}"):            "-32602",
		message("tools/call", `"name":3`): "-32602",
		message("tools/list", strings.Replace(modern, "2026", "2031", 1)): "-32022",
	} {
		replies := exchange(
			t,
			newServer(t),
			line,
			"",
			"\r",
			`{"jsonrpc":"2.0","id":12345678901234567890,"method":"ping"}`,
		)
		if len(replies) != 2 {
			t.Fatalf("%.40s: %d replies", line, len(replies))
		}
		expect(t, replies[0], map[string]string{"error.code": code})
		expect(t, replies[1], map[string]string{"id": "12345678901234567890"})
		if code == "-32022" {
			expect(t, replies[0], map[string]string{"error.data.supported.0": `"2026-07-28"`})
		}
	}
}

func TestBadArgumentsAreExplainedToTheModel(t *testing.T) {
	for line, want := range map[string]string{
		call("lane_detail", `{"provider":"grok"}`):     "Grok is turned off",
		call("lane_detail", `{}`):                      "Name a provider",
		call("best_account", `{"window":"day"}`):       "choose from any, session, week",
		call("best_account", `{"flavour":"opus"}`):     `unknown field "flavour"`,
		call("get_usage", `{"include_hidden":"yes"}`):  `"include_hidden" must be a bool`,
		call("get_usage", `{"account":"x@y.example"}`): "No visible account",
	} {
		result := exchange(t, newServer(t), line)[0].Get("result")
		expect(t, result, map[string]string{"isError": "true"})
		harness.Contains(t, result.Get("content.0.text").Str, want)
	}
}

func FuzzLines(f *testing.F) {
	for _, seed := range []string{
		message("server/discover", modern), call("best_account", `{"model":"é 5"}`),
		call("lane_detail", `{"provider":":"}`), `{"id":{}}`,
	} {
		f.Add(seed)
	}
	s := newServer(f)
	f.Fuzz(func(t *testing.T, input string) {
		replies := exchange(t, s, input, `{"jsonrpc":"2.0","id":"last","method":"ping"}`)
		for _, reply := range replies {
			if reply.IsArray() {
				reply = reply.Get("0")
			}
			if !json.Valid([]byte(reply.Raw)) || reply.Get("result").Exists() == reply.Get("error").Exists() {
				t.Fatalf("not a reply: %s", reply.Raw)
			}
		}
		expect(t, replies[len(replies)-1], map[string]string{"id": `"last"`})
	})
}
