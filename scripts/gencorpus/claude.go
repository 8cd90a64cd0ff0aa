package main

import (
	"bytes"
	"fmt"
	"strings"
)

// claude writes the log of one Claude Code session or subagent.
type claude struct {
	session
	version, agentID, lastUUID, promptID string
	gateway                              bool
	lastReply                            []byte // the lines of the newest message
	lastUsage, spent                     tokens
	mirror                               *claude // the parent, if it wants progress lines
}

// claudeTorn is a line that stops in mid-write, for the torn-line trap.
const claudeTorn = `{"parentUuid":null,"isSidechain":false,"message":{"model":"claude-opus-5-5","id":"msg_torn",` +
	`"content":[{"type":"text","text":"cut o`

func (g *generator) claudeSession(s session) {
	c := &claude{session: s, version: "2.1.358", gateway: g.trap("claude-gateway", 25)}
	c.id = g.uuid()
	c.window = 400_000
	c.model = g.pick(
		"claude-opus-5-6",
		"claude-opus-5-5",
		"claude-opus-5-5",
		"claude-opus-5",
		"claude-sonnet-5",
		"claude-sonnet-5-5",
	)
	if c.model == "claude-opus-5-5" && !c.gateway && g.trap("claude-fast", 8) {
		c.tier = "fast"
	}
	c.converse()
	c.save(c.folder()+".jsonl", claudeTorn)

	if len(c.log) < 4*mb && c.hasTime() && g.trap("claude-fork", 10) {
		parent := c.id
		c.id = g.uuid()
		c.log = bytes.ReplaceAll(c.log, []byte(parent), []byte(c.id))
		c.budget = len(c.log) + g.cut(g.skewed(4*kb, 8))
		c.converse()
		c.save(c.folder()+".jsonl", claudeTorn)
	}
}

// folder is the session's path without its extension.
func (c *claude) folder() string {
	slug := strings.Map(func(r rune) rune {
		if strings.ContainsRune(idChars, r) {
			return r
		}
		return '-'
	}, c.cwd())
	return ".claude/projects/" + slug + "/" + c.id
}

// entry writes a line: the common head, body, the id and time, extra, and the common tail.
func (c *claude) entry(body, extra string) {
	parent := "null"
	chain := "false"
	if c.lastUUID != "" {
		parent = `"` + c.lastUUID + `"`
	}
	if c.agentID != "" {
		chain = `true,"agentId":"` + c.agentID + `"`
	}
	c.lastUUID = c.uuid()
	c.linef(
		`{"parentUuid":%s,"isSidechain":%s,%s,"uuid":"%s","timestamp":"%s",%s"userType":"external",`+
			`"entrypoint":"cli","cwd":"%s","sessionId":"%s","version":"%s","gitBranch":"main"}`,
		parent, chain, body, c.lastUUID, c.stamp(), extra, c.cwd(), c.id, c.version,
	)
}

func (c *claude) user(content, extra string) {
	body := fmt.Sprintf(`"promptId":"%s","type":"user","message":{"role":"user","content":%s}`, c.promptID, content)
	c.entry(body, extra)
}

func (c *claude) converse() {
	for ok := true; ok; ok = c.running() {
		c.pause()
		c.promptID = c.uuid()
		prompt := c.prompt()
		c.user(`"`+prompt+`"`, `"permissionMode":"default",`)
		attachment := fmt.Sprintf(
			`"attachment":{"type":"edited_text_file","filename":"%s/main.go","snippet":"%s"},"type":"attachment"`,
			c.cwd(), c.text(c.code, 600),
		)
		c.entry(attachment, "")
		for n := c.between(0, 24); n > 0 && c.running(); n-- {
			c.toolCall()
		}
		if c.trap("claude-synthetic", 40) {
			c.entry(
				`"type":"assistant"`,
				`"message":{"id":"`+c.uuid()+`","container":null,"model":"<synthetic>","role":"assistant",`+
					`"stop_reason":"stop_sequence","stop_sequence":"","type":"message","usage":{"input_tokens":0,`+
					`"output_tokens":0,"cache_creation_input_tokens":0,"cache_read_input_tokens":0,`+
					`"service_tier":null,"iterations":null,"speed":null},"content":[{"type":"text",`+
					`"text":"API Error: 529 Overloaded"}]},"isApiErrorMessage":true,`,
			)
		}
		c.respond(`{"type":"text","text":"`+c.reply()+`"}`, "end_turn", "")
		if c.agentID != "" {
			continue
		}
		c.linef(`{"type":"last-prompt","lastPrompt":"%s","leafUuid":"%s","sessionId":"%s"}`, prompt, c.lastUUID, c.id)
		if !c.gateway && c.hasTime() && c.trap("claude-aside", 150) {
			c.aside()
		}
	}
	t := c.spent
	if c.agentID == "" {
		c.linef(
			`{"type":"cost-state","sessionId":"%s","modelUsage":{"%s":{"inputTokens":%d,"outputTokens":%d,`+
				`"cacheReadInputTokens":%d,"cacheCreationInputTokens":%d}}}`,
			c.id, c.model, t.Input, t.Output, t.CacheRead, t.writes(),
		)
	}
}

func (c *claude) toolCall() {
	id := "toolu_01" + c.chars(idChars, 22)
	call := func(name, input string) {
		c.respond(fmt.Sprintf(`{"type":"tool_use","id":"%s","name":"%s","input":%s}`, id, name, input),
			"tool_use", fmt.Sprintf(`"wireToolInputs":{"%s":%s},`, id, input))
	}
	result := func(content, detail string) {
		c.clock = c.clock.Add(c.millis(20, 4_000))
		c.user(fmt.Sprintf(`[{"tool_use_id":"%s","type":"tool_result","content":%s}]`, id, content),
			fmt.Sprintf(`"toolUseResult":%s,"sourceToolAssistantUUID":"%s",`, detail, c.lastUUID))
	}
	switch {
	case c.agentID == "" && c.trap("claude-subagent", 70):
		call("Agent", `{"description":"Look around","prompt":"`+c.prompt()+`","subagent_type":"Explore"}`)
		agentID, last := c.subagent()
		result(`"done"`, fmt.Sprintf(`{"status":"completed","agentId":"%s","totalTokens":%d,"usage":%s}`,
			agentID, last.prompt()+last.Output, c.usage(last, "")))
	case c.trap("claude-tool-usage", 300):
		call(
			"mcp__db__insert",
			`{"type":"assistant","id":"msg_decoy","model":"decoy","timestamp":"2020-01-01T00:00:00.000Z",`+
				`"usage":{"input_tokens":999999,"output_tokens":999999}}`,
		)
		result(`"ok"`, `"ok"`)
	case c.trap("claude-tool-null", 300):
		call("mcp__db__upsert", `{"table":"devices","row":{"id":null,"model":null}}`)
		result(`"ok"`, `"ok"`)
	case c.budget > 256*kb && c.trap("huge-line", 2500):
		call("Read", `{"file_path":"`+c.cwd()+`/screen.png"}`)
		image := c.base64(c.between(mb/2, 3*mb))
		result(`[{"type":"image","source":{"type":"base64","data":"`+image+`","media_type":"image/png"}}]`,
			`{"type":"image","file":{"base64":"`+image+`","type":"image/png"}}`)
	case c.oneIn(6):
		file := `"` + c.cwd() + `/main.go"`
		content := c.text(c.code, c.skewed(100, 7))
		call("Write", `{"file_path":`+file+`,"content":"`+content+`"}`)
		result(`"File written"`, `{"type":"create","filePath":`+file+`,"content":"`+content+`"}`)
	default:
		call("Bash", `{"command":"go test ./... 2>&1 | tail -n 200","description":"Run the tests"}`)
		out := c.toolOutput()
		result(`"`+out+`"`, `{"stdout":"`+out+`","stderr":"","interrupted":false,"isImage":false}`)
	}
}

func (c *claude) sideChain(agentID string, budget int) *claude {
	return &claude{session: c.child(budget), version: c.version, agentID: agentID, gateway: c.gateway}
}

// subagent writes a subagent's file and returns its id and its last request.
func (c *claude) subagent() (string, tokens) {
	a := c.sideChain("a"+c.chars(hexChars, 16), c.skewed(12*kb, 6))
	a.model = c.pick("claude-haiku-4-5-20251001", "claude-sonnet-5", c.model)
	a.tier = "standard"
	a.context = 0
	a.window = 160_000
	if c.trap("claude-progress", 8) {
		a.mirror = c
	}
	a.converse()
	name := c.folder() + "/subagents/" + c.pick("", "", "", "workflows/wf_1/") + "agent-" + a.agentID
	a.save(name+".jsonl", "")
	c.writeFile(name+".meta.json", []byte(`{"agentType":"Explore","description":"Look around"}`), a.started)
	c.clock = a.clock
	return a.agentID, a.lastUsage
}

// aside writes a side question: the parent's last message again, then one new request.
func (c *claude) aside() {
	a := c.sideChain("aside_question-"+c.chars(hexChars, 16), 0)
	a.log = []byte(strings.NewReplacer(`"isSidechain":false`, `"isSidechain":true`,
		`"requestId":"req_01`, `"requestId":"req_02`).Replace(string(c.lastReply)))
	a.converse()
	a.save(c.folder()+"/subagents/agent-"+a.agentID+".jsonl", "")
}
