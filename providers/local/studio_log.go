package local

import (
	"bytes"
	"time"

	"brimline/app/jsonwalk"
	"brimline/app/spend"
	"brimline/providers/internal/logs"
)

// studioLog parses LM Studio's server log, where a reply is JSON indented over
// many lines. It keeps only the reply's numbers, so the text in it is never held.
type studioLog struct {
	Reply *studioReply `json:"reply,omitempty"` // nil outside a reply
}

type studioReply struct {
	At      int64  `json:"at"`
	ID      string `json:"id"`
	Model   string `json:"model"`
	InUsage bool   `json:"in_usage"`
	Input   int64  `json:"input"`
	Cached  int64  `json:"cached"`
	Output  int64  `json:"output"`
}

// Line implements logs.Parser.
func (s *studioLog) Line(line []byte, out *logs.Output) bool {
	const stampEnd = len("[" + time.DateTime)
	if len(line) > stampEnd && line[0] == '[' && line[stampEnd] == ']' {
		head, body, _ := bytes.Cut(line, []byte(": {"))
		s.Reply = nil
		if !bytes.Contains(head, []byte("] Generated ")) {
			return true
		}
		s.Reply = &studioReply{At: localMilli(time.DateTime, string(line[1:stampEnd]), out.Zone)}
		if len(bytes.TrimSpace(body)) == 0 {
			return true
		}
		j := jsonwalk.Open(line[len(head)+len(": "):]) // all on one line
		return s.Reply.read(&j) && s.finish(out)
	}
	if s.Reply == nil {
		return true
	}
	if string(line) == "}" {
		return s.finish(out)
	}
	return s.Reply.readLine(line)
}

// readLine goes by indentation, which tells the reply's own keys from those of a tool call in it.
func (r *studioReply) readLine(line []byte) bool {
	member := bytes.TrimLeft(line, " ")
	topLevel := len(line)-len(member) == 2
	if topLevel {
		r.InUsage = bytes.HasPrefix(member, []byte(`"usage": {`))
	}
	member = bytes.TrimRight(member, ", ")
	isScalar := bytes.HasPrefix(member, []byte(`"`)) && !bytes.HasSuffix(member, []byte("{")) &&
		!bytes.HasSuffix(member, []byte("["))
	if !isScalar || (!topLevel && !r.InUsage) {
		return true
	}
	j := jsonwalk.Open(append(append([]byte("{"), member...), '}'))
	if topLevel {
		return r.read(&j)
	}
	r.readUsage(&j, true)
	return j.OK()
}

func (r *studioReply) read(j *jsonwalk.JSON) bool {
	for key := range j.Keys {
		switch string(key) {
		case "id":
			logs.SetName(&r.ID, j.Text())
		case "model":
			logs.SetName(&r.Model, j.Text())
		case "usage":
			r.readUsage(j, true)
		}
	}
	return j.OK()
}

func (r *studioReply) readUsage(j *jsonwalk.JSON, withDetails bool) {
	for key := range j.Keys {
		switch string(key) {
		case "prompt_tokens", "input_tokens":
			r.Input = j.Count()
		case "completion_tokens", "output_tokens":
			r.Output = j.Count()
		case "cached_tokens":
			r.Cached = j.Count()
		case "prompt_tokens_details", "input_tokens_details":
			if withDetails {
				r.readUsage(j, false)
			}
		}
	}
}

func (s *studioLog) finish(out *logs.Output) bool {
	r := s.Reply
	s.Reply = nil
	event := spend.Event{
		Key:    spend.Hash([]byte(logs.LMStudio), []byte(r.ID)),
		At:     r.At,
		Tokens: logs.Inclusive(r.Input, r.Cached, 0, r.Output),
	}
	label := spend.Label{Route: spend.RouteServer, Runtime: logs.LMStudio, Model: r.Model}
	return event.Sum() == 0 || (r.ID != "" && out.Count(event, &label))
}
