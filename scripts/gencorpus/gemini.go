package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// gemini writes the log of one Gemini CLI session.
type gemini struct {
	session
	messages []string // the newest version of each message
}

func (g *generator) geminiSession(s session) {
	m := &gemini{session: s}
	m.id = g.uuid()
	m.window = 400_000
	m.model = g.pick("gemini-3.1-pro-preview", "gemini-3.5-flash", "gemini-3.8-flash")
	folder := ".gemini/tmp/" + strings.NewReplacer(" ", "-", ".", "-", "_", "-", "é", "", "ü", "").Replace(m.project)
	g.writeFile(folder+"/.project_root", []byte(m.cwd()), g.now.Add(-time.Duration(g.days)*day))
	name := folder + "/chats/session-" + m.started.Format("2006-01-02T15-04-") + m.id[:8]

	switch {
	case g.trap("gemini-legacy", 10):
		m.writeLegacy(name)
		return
	case g.trap("gemini-migrated", 25):
		m.writeLegacy(name)
		m.log = nil
		m.linef("{%s}", m.header("main"))
		for _, message := range m.messages {
			m.linef("%s", message)
		}
		m.budget = len(m.log) + g.cut(g.skewed(4*kb, 8))
	default:
		m.linef("{%s}", m.header("main"))
	}
	m.converse(true)
	m.save(name+".jsonl", `{"id":"torn","timestamp":"`+m.stamp()+`","type":"gemini","content":"cut o`)

	if m.hasTime() && g.trap("gemini-subagent", 6) {
		a := &gemini{session: m.child(g.skewed(8*kb, 5))}
		a.id = g.uuid()
		a.context = 0
		a.linef("{%s}", a.header("subagent"))
		a.converse(false)
		a.save(folder+"/chats/"+m.id+"/"+a.id+".jsonl", "")
	}
}

func (m *gemini) header(kind string) string {
	return fmt.Sprintf(`"sessionId":"%s","projectHash":"%x","startTime":"%s","lastUpdated":"%s","kind":"%s"`,
		m.id, sha256.Sum256([]byte(m.cwd())), m.started.Format("2006-01-02T15:04:05.000Z"), m.stamp(), kind)
}

func (m *gemini) writeLegacy(name string) {
	m.converse(false)
	var doc bytes.Buffer
	compact := fmt.Appendf(nil, `{%s,"messages":[%s]}`, m.header("main"), strings.Join(m.messages, ","))
	check(json.Indent(&doc, compact, "", "  "))
	m.log = doc.Bytes()
	m.save(name+".json", "")
}

func (m *gemini) add(message string) {
	m.messages = append(m.messages, message)
	m.linef("%s", message)
	m.linef(`{"$set":{"lastUpdated":"%s"}}`, m.stamp())
}

func (m *gemini) converse(canRewind bool) {
	for ok := true; ok; ok = m.running() {
		m.pause()
		promptID := m.uuid()
		const userMessage = `{"id":"%s","timestamp":"%s","type":"user","content":[{"text":"%s"}]}`
		m.add(fmt.Sprintf(userMessage, promptID, m.stamp(), m.prompt()))
		for n := m.between(0, 16); n > 0 && m.running(); n-- {
			m.respond(true)
		}
		m.respond(false)
		if canRewind && m.trap("gemini-rewind", 25) {
			m.linef(`{"$rewindTo":"%s"}`, promptID)
		}
	}
}

// respond writes a message, and writes it again, whole, at each step of its tool call.
func (m *gemini) respond(callsTool bool) {
	t := m.request()
	tool := 0
	if m.trap("gemini-tool", 50) {
		tool = m.between(20, 2_000)
		t.Input += tool
	}
	m.addToTruth("gemini", m.model, m.tier, m.clock, t)
	fields := fmt.Sprintf(
		`"id":"%s","timestamp":"%s","type":"gemini","content":"%s","thoughts":[{"subject":"Planning",`+
			`"description":"%s","timestamp":"%s"}],"tokens":{"input":%d,"output":%d,"cached":%d,"thoughts":%d,`+
			`"tool":%d,"total":%d},"model":"%s"`,
		m.uuid(),
		m.stamp(),
		m.reply(),
		m.text(m.prose, 200),
		m.stamp(),
		t.prompt()-tool,
		t.Output-t.Reasoning,
		t.CacheRead,
		t.Reasoning,
		tool,
		t.prompt()+t.Output,
		m.model,
	)
	m.add("{" + fields + "}")
	if !callsTool {
		return
	}
	callID := "read_file_" + m.chars(hexChars, 12)
	update := func(status, result string) {
		message := fmt.Sprintf(
			`{%s,"toolCalls":[{"id":"%s","name":"read_file","args":{"file_path":"%s/main.go"},"status":"%s",`+
				`"timestamp":"%s","displayName":"ReadFile"%s}]}`,
			fields, callID, m.cwd(), status, m.stamp(), result,
		)
		m.messages[len(m.messages)-1] = message
		m.linef("%s", message)
	}
	update("scheduled", "")
	m.clock = m.clock.Add(m.millis(20, 4_000))
	response := fmt.Sprintf(
		`[{"functionResponse":{"id":"%s","name":"read_file","response":{"output":"%s"}}}]`,
		callID, m.toolOutput(),
	)
	update("success", `,"result":`+response)
	m.add(fmt.Sprintf(`{"id":"%s","timestamp":"%s","type":"user","content":%s}`, m.uuid(), m.stamp(), response))
}
