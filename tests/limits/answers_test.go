package limits

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"

	"brimline/tests/harness"
)

func TestEverySurfaceShowsTheSameNumbers(t *testing.T) {
	h := newUser(t)
	live := h.OK("status", "--live", "--json")
	if _, err := os.Stat(h.Data("usage.json")); err == nil {
		t.Error("--live wrote usage.json")
	}
	h.OK("refresh")

	for _, status := range []string{live, h.OK("status", "--json"), callTool(h, "usage_status", "{}")} {
		expect(t, status, "lanes.#.[lane,window,usedPercent,pace]",
			`[["claude","week",62,"running_hot"],["claude:work","5h",96,"almost_spent"],["codex","week",12,"on_pace"]]`)
		expect(t, status, "verdict.mode", `"WATCH"`)
		harness.Contains(
			t,
			gjson.Get(status, "verdict.sentence").Str,
			"Claude: week running hot, empty ",
			". Codex has room, 12% used.",
		)
	}
	for _, room := range []string{h.OK("room", "--json"), callTool(h, "which_plan_has_room", "{}")} {
		expect(t, room, "[roomNow.lane,usable.#.lane]", `["codex",["codex","claude"]]`)
	}
	for _, account := range []string{
		h.OK("lane", "ChatGPT", "--json"),
		callTool(h, "lane_detail", `{"provider":"codex"}`),
	} {
		expect(t, account, "windows.#.[window,usedPercent,state]", `[["5h",4,"live"],["week",12,"live"]]`)
	}
	for _, accounts := range []string{h.OK("accounts", "--json"), callTool(h, "get_usage", "{}")} {
		expect(t, accounts, "accounts.#.[provider,source,limits.#.percent]",
			`[["claude","~/.claude",[37,62]],["claude","~/.claude-work",[96,30]],["chatgpt","~/.codex",[4,12]]]`)
	}
	for _, best := range []string{
		h.OK("best", "--window", "week", "--json"),
		callTool(h, "best_account", `{"window":"week"}`),
	} {
		expect(
			t,
			best,
			"ranking.#.[email,headroom_percent,binding_limit.kind]",
			`[["work@example.com",70,"weekly"],["dev@example.com",38,"weekly"]]`,
		)
	}
	expect(
		t,
		callTool(h, "list_accounts", "{}"),
		"accounts.1.[email,organization,plan,status,message]",
		`["work@example.com","Example Org","Max 5x","ok",null]`,
	)

	text := h.OK("status")
	harness.Contains(
		t,
		text,
		"WATCH  Claude's week runs out on ",
		" at this pace. Codex has room.",
		"there with `codex`",
		"37%",
		"62%",
		"96%",
		"30%",
	)
	harness.Lacks(t, text, "\x1b", "█")
	expect(t, h.OK("status", "--provider", "codex", "--json"), "lanes.#.lane", `["codex"]`)
	expect(
		t,
		h.Pipe(toolCall("usage_status", "{}"), "mcp", "--folder", h.Path(".claude-work")).Stdout,
		"result.structuredContent.verdict.mode",
		`"STOP"`,
	)
}

func validate(t *testing.T, schemaText, document string) error {
	t.Helper()
	schemaValue, err := jsonschema.UnmarshalJSON(strings.NewReader(schemaText))
	harness.Must(t, err)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	harness.Must(t, compiler.AddResource("schema.json", schemaValue))
	schema, err := compiler.Compile("schema.json")
	harness.Must(t, err)
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(document))
	harness.Must(t, err)
	return schema.Validate(value)
}

func TestAnswersFitTheirSchemas(t *testing.T) {
	h := newUser(t)
	schema := h.OK("schema")
	harness.Must(t, validate(t, schema, h.Expect(3, "status", "--json").Stdout))
	serveWork(h, harness.Reply(401, "{}"))
	status := h.OK("refresh", "--json")
	harness.Must(t, validate(t, schema, status))
	harness.Must(t, validate(t, schema, strings.Replace(status, "{", `{"newField": 1,`, 1)))
	for _, wrong := range []string{
		strings.Replace(status, `"stale"`, `"old"`, 1),
		strings.Replace(status, `"WATCH"`, `"MAYBE"`, 1),
	} {
		if validate(t, schema, wrong) == nil {
			t.Error("the schema accepts a wrong document")
		}
	}

	tools := gjson.Get(h.Pipe(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`, "mcp").Stdout, "result.tools")
	for name, arguments := range map[string]string{
		"usage_status":        "{}",
		"which_plan_has_room": "{}",
		"lane_detail":         `{"provider":"claude:work"}`,
	} {
		harness.Must(t, validate(t, tools.Get(`#(name=="`+name+`").outputSchema`).Raw, callTool(h, name, arguments)))
	}
}

func TestExitCodes(t *testing.T) {
	h := newUser(t)
	for _, command := range [][]string{{"status"}, {"room"}, {"lane", "claude"}, {"accounts"}, {"best"}} {
		plain := h.Expect(3, command...)
		harness.Contains(t, plain.Stderr, "no readings yet", "brimline setup")
		document := h.Expect(3, append(command, "--json")...).Stdout
		if plain.Stdout != "" || !gjson.Valid(document) {
			t.Errorf("%s printed %q, and with --json %q", command, plain.Stdout, document)
		}
	}
	for _, command := range [][]string{
		{"nonesuch"},
		{"status", "--nonesuch"},
		{"status", "extra"},
		{"lane"},
		{"lane", "nonesuch"},
		{"best", "--window", "month"},
		{"status", "--provider", "nonesuch"},
		{"room", "--timeout", "1m"},
		{"providers", "on"},
		{"status", "--live", "--watch"},
		{"completion", "nonesuch"},
	} {
		harness.Contains(t, h.Expect(2, command...).Stderr, "brimline: ")
	}
	serveCodex(h, 70)
	h.OK("refresh")
	harness.Contains(
		t,
		h.Expect(1, "room").Stdout,
		"No plan has room for long work now.",
		"Claude (work) will have room in ",
	)
	expect(t, h.Expect(1, "room", "--json").Stdout, "roomNow", "null")
	expect(t, h.Expect(1, "best", "--provider", "grok", "--json").Stdout, "best", "null")
}

func TestBestEnvSelectsTheAccountInARealShell(t *testing.T) {
	h := newUser(t)
	const folder = ".claude-it's $(work)"
	harness.Must(t, os.Rename(h.Path(".claude-work"), h.Path(folder)))
	selected := func() string {
		h.OK("refresh")
		return h.With("CLAUDE_CONFIG_DIR=/before").
			Exec("", "sh", "-c", h.OK("best", "--env")+`printf %s "${CLAUDE_CONFIG_DIR-unset}"`).
			Stdout
	}
	got := selected()
	if got != "unset" {
		t.Errorf("with the other account almost spent, selected %q", got)
	}
	serveWork(h, harness.ClaudeReply(harness.Used(5, time.Hour), harness.Used(30, 3*day)))
	got = selected()
	if got != h.Path(folder) {
		t.Errorf("selected %q", got)
	}
	h.Write("bin/claude", "#!/bin/sh\nprintf %s \"$CLAUDE_CONFIG_DIR\"")
	harness.Must(t, os.Chmod(h.Path("bin/claude"), 0o700))
	command := gjson.Get(h.OK("room", "--provider", "claude", "--json"), "roomNow.command").Str
	got = h.With("PATH="+h.Path("bin")).Exec("", "sh", "-c", command).Stdout
	if got != h.Path(folder) {
		t.Errorf("%s selected %q", command, got)
	}
}

func TestLabelsAndHidingNeedNoNewReading(t *testing.T) {
	h := newUser(t)
	h.OK("refresh")
	ids := gjson.Get(h.OK("accounts", "--json"), "accounts.#.id").Array()
	h.Configure(`{"accounts": {` + ids[0].Raw + `: {"hidden": true}, ` + ids[1].Raw + `: {"label": "Día \u001b[31m"}}}`)
	expect(t, h.OK("status", "--json"), "lanes.#.name", `["Claude (Día [31m)"]`)
	expect(t, callTool(h, "get_usage", `{"include_hidden":true}`), "accounts.#.hidden", "[true,false]")
}

func TestSetupTurnsOnWhatItFinds(t *testing.T) {
	h := newUser(t)
	h.Configure("{} // mine\n")
	harness.Lacks(t, h.Pipe("n\n", "setup").Stdout, "12%")
	harness.Contains(t, h.OK("setup", "--yes"), "Found Codex: turned on.", "12%")
	harness.Contains(t, h.Read(h.Data("config.json")), "// mine")
	expect(t, h.OK("providers", "off", "Claude Code", "--json"), "providers.#(enabled==true)#.id", `["chatgpt"]`)
}

func TestVersionHelpAndCompletion(t *testing.T) {
	h := newUser(t)
	harness.Contains(t, h.OK("--version"), "schema 1", "2026-07-28", "2024-11-05")
	harness.Contains(t, h.OK("help"), "status", "room", "mcp")
	harness.Contains(t, h.OK("completion", "zsh"), "#compdef brimline")
	harness.Contains(t, h.OK("__complete", "lane", "cl"), "claude")
}
