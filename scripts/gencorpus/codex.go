package main

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Codex has written its logs in three ways.
type codexFormat int

const (
	codexOld       codexFormat = iota // token_count only
	codexLegacy                       // adds token_usage_record
	codexPaginated                    // adds ordinals; a fork points at its parent
)

// codex writes the log of one Codex thread.
type codex struct {
	session
	format         codexFormat
	rootID, turnID string
	ordinal        int
	items          []codexItem
	// counted is the running total that token_count lines give. recorded and turn are the totals for the thread and for
	// the turn that token_usage_record lines give.
	counted, recorded, turn tokens
	lastUsage               string
}

type codexItem struct{ kind, payload string }

func (i codexItem) isRecord() bool { return i.kind == "token_usage_record" }
func (i codexItem) isCount() bool  { return strings.HasPrefix(i.payload, `{"type":"token_count"`) }

var codexModels = []string{"gpt-6-sol", "gpt-6-sol", "gpt-6.1-sol", "gpt-6-astra", "gpt-5.6-terra"}

func (g *generator) codexSession(s session) {
	c := &codex{session: s, format: min(codexFormat(g.between(0, 3)), codexPaginated)}
	c.id = g.uuid7(c.clock)
	c.model = g.pick(codexModels...)
	c.window = 330_000
	c.rootID = c.id
	if g.trap("codex-priority", 10) {
		c.tier = "priority"
	}
	c.meta("", `"cli"`, "")
	c.converse()

	if len(c.log) > 4*mb || !c.hasTime() {
		return
	}
	if g.trap("codex-fork", 14) {
		c.fork()
	}
	if g.trap("codex-subagent", 14) {
		for range g.between(1, 3) {
			c.spawn()
		}
	}
}

func (c *codex) emit(kind, payload string) {
	ordinal := ""
	if c.format == codexPaginated {
		ordinal = fmt.Sprintf(`"ordinal":%d,`, c.ordinal)
		c.ordinal++
	}
	c.linef(`{"timestamp":"%s",%s"type":"%s","payload":%s}`, c.stamp(), ordinal, kind, payload)
	c.items = append(c.items, codexItem{kind, payload})
	c.clock = c.clock.Add(time.Millisecond)
}

func (c *codex) emitf(kind, format string, args ...any) { c.emit(kind, fmt.Sprintf(format, args...)) }

func (c *codex) meta(lineage, source, history string) {
	version := "0.177.4"
	mode := "legacy"
	switch c.format {
	case codexOld:
		version = "0.147.0"
	case codexPaginated:
		mode = "paginated"
	}
	c.emitf(
		"session_meta",
		`{"session_id":"%s","id":"%s",%s"timestamp":"%s","cwd":"%s","originator":"codex-tui","cli_version":"%s",`+
			`"source":%s,"model_provider":"openai","base_instructions":{"text":"%s"},"history_mode":"%s",`+
			`%s"git":{"branch":"main"}}`,
		c.rootID, c.id, lineage, c.stamp(), c.cwd(), version, source, c.text(c.prose, 17*kb), mode, history,
	)
}

// branch is a new thread with c's settings and totals, and an empty log.
func (c *codex) branch() *codex {
	b := *c
	b.session = c.child(0)
	b.items = nil
	b.pause()
	b.started = b.clock
	b.id = c.uuid7(b.clock)
	return &b
}

func (c *codex) continueAfter(replay []codexItem) {
	for _, item := range replay {
		c.emit(item.kind, item.payload)
	}
	c.budget = len(c.log) + c.cut(c.skewed(12*kb, 7))
	c.converse()
}

func (c *codex) fork() {
	f := c.branch()
	f.rootID = f.id
	lineage := `"forked_from_id":"` + c.id + `",`
	if c.format != codexPaginated {
		f.meta(lineage, `"cli"`, "")
		f.continueAfter(c.items)
		return
	}
	lineage = fmt.Sprintf(`%s"forked_from_ordinal_exclusive":%d,`, lineage, c.ordinal)
	history := fmt.Sprintf(
		`"history_base":{"thread_id":"%s","end_ordinal_exclusive":%d,"end_byte_offset":%d},`,
		c.id, c.ordinal, len(c.log),
	)
	f.meta(lineage, `"cli"`, history)
	f.continueAfter(nil)
}

// spawn writes a subagent. Its replay never has usage records; a paginated
// one has no token_count either, and counts from zero.
func (c *codex) spawn() {
	a := c.branch()
	a.ordinal = 0
	a.recorded = tokens{}
	replay := slices.DeleteFunc(slices.Clone(c.items), codexItem.isRecord)
	history := ""
	if c.format == codexPaginated {
		replay = slices.DeleteFunc(replay, codexItem.isCount)
		a.counted = tokens{}
		history = fmt.Sprintf(`"subagent_history_start_ordinal":%d,`, 1+len(replay))
	}
	a.meta(
		`"forked_from_id":"`+c.id+`","parent_thread_id":"`+c.id+`",`,
		`{"subagent":{"thread_spawn":{"parent_thread_id":"`+c.id+`","depth":1,"agent_path":"/main/child"}}},`+
			`"thread_source":"subagent"`,
		history,
	)
	a.continueAfter(replay)
}

func (c *codex) converse() {
	for ok := true; ok; ok = c.running() {
		c.pause()
		c.startTurn()
		for n := c.between(0, 24); n > 0 && c.running(); n-- {
			c.respond(true)
		}
		c.respond(false)
		c.emitf("event_msg", `{"type":"task_complete","turn_id":"%s","last_agent_message":"%s"}`, c.turnID, c.reply())
	}
	folder := c.started.Format(".codex/sessions/2006/01/02/")
	if c.trap("codex-archived", 15) {
		folder = ".codex/archived_sessions/"
	}
	c.save(folder+c.started.Format("rollout-2006-01-02T15-04-05-")+c.id+".jsonl",
		`{"timestamp":"`+c.stamp()+`","type":"event_msg","payload":{"type":"token_count","info":{"total_tok`)
}
