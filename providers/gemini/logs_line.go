package gemini

import (
	"bytes"
	"cmp"

	"brimline/app/jsonwalk"
	"brimline/app/spend"
	"brimline/app/text"
	"brimline/providers/internal/logs"
)

// chat parses one session's file: lines of messages or, from older versions, one document that lists them.
type chat struct {
	Session string `json:"session,omitempty"`
	Asked   int64  `json:"asked,omitempty"` // when the next reply was asked for

	projectFile, slug string
	label             spend.Label
	counted           []byte // the id of the latest reply, whose tokens do not change when it is written again
}

// message is written again, whole, each time it changes.
type message struct {
	id, stamp, kind, model []byte
	tokens                 spend.Tokens
}

// Line implements logs.Parser.
func (c *chat) Line(line []byte, out *logs.Output) bool {
	var own message
	var listed []message
	j := jsonwalk.Open(line)
	for key := range j.Keys {
		switch string(key) {
		case "sessionId":
			session := j.Text()
			if c.Session == "" {
				logs.SetName(&c.Session, session)
			}
		case "messages":
			listed = readMessages(&j)
		default:
			own.read(key, &j)
			if len(c.counted) > 0 && bytes.Equal(own.id, c.counted) {
				return j.OK()
			}
			if own.known() { // what follows can be megabytes of tool output
				return j.OK() && c.count(&own, out)
			}
		}
	}
	// A document that was cut short still gives the messages before the cut.
	ok := j.Whole() && c.count(&own, out)
	for i := range listed {
		ok = c.count(&listed[i], out) && ok
	}
	return ok
}

func readMessages(j *jsonwalk.JSON) (messages []message) {
	for range j.Items {
		var m message
		for key := range j.Keys {
			m.read(key, j)
		}
		if j.OK() && string(m.kind) == "gemini" {
			messages = append(messages, m)
		}
	}
	return messages
}

func (m *message) read(key []byte, j *jsonwalk.JSON) {
	switch string(key) {
	case "id":
		m.id = j.Text()
	case "timestamp":
		m.stamp = j.Text()
	case "type":
		m.kind = j.Text()
	case "model":
		m.model = j.Text()
	case "tokens":
		m.tokens = readTokens(j)
	}
}

// known reports whether the rest of the line can add nothing that is counted.
func (m *message) known() bool {
	return m.kind != nil &&
		(string(m.kind) != "gemini" || (m.id != nil && m.stamp != nil && m.model != nil && m.tokens.Sum() > 0))
}

// readTokens adds thoughts to the output and tool tokens to the input, which leave them out.
func readTokens(j *jsonwalk.JSON) spend.Tokens {
	var input, cached, output int64
	j.AddCounts([]string{"input", "tool", "cached", "output", "thoughts"}, &input, &input, &cached, &output, &output)
	return logs.Inclusive(input, cached, 0, output)
}

func (c *chat) count(m *message, out *logs.Output) bool {
	if string(m.kind) == "user" && out.Timing() {
		c.Asked = logs.UnixMilli(m.stamp)
	}
	if string(m.kind) != "gemini" {
		return true
	}
	if m.tokens.Sum() == 0 {
		if m.model != nil { // the client's own messages have none
			out.Unmeasured(nil)
		}
		return true
	}
	if c.label.Project == "" {
		c.label.Project = cmp.Or(out.ProjectAt(logs.ReadPath(c.projectFile)), text.Name(c.slug))
	}
	c.label.Session = c.Session
	logs.SetName(&c.label.Model, m.model)
	event := spend.Event{Key: spend.Hash([]byte(id), m.id), At: logs.UnixMilli(m.stamp), Tokens: m.tokens}
	out.Took(event.Key, c.Asked, event.At)
	c.Asked = 0
	c.counted = append(c.counted[:0], m.id...)
	return len(m.id) > 0 && out.Count(event, &c.label)
}
