package pi

import (
	"bytes"
	"cmp"

	"github.com/tidwall/gjson"

	"brimline/app/jsonwalk"
	"brimline/app/spend"
	"brimline/providers/internal/field"
	"brimline/providers/internal/logs"
)

// session parses one session's file.
type session struct {
	ID      string `json:"id"`
	Project string `json:"project"`
	Opened  int64  `json:"opened"`
	// Service and Model are the session's present ones. Summaries and tools' results do not name their own.
	Service string `json:"service,omitempty"`
	Model   string `json:"model,omitempty"`

	planOf func(service string) string
}

// Line implements logs.Parser.
func (s *session) Line(line []byte, out *logs.Output) bool {
	if s.ID != "" && !bytes.Contains(line, []byte(`"usage"`)) && !bytes.Contains(line, []byte(`"model_change"`)) {
		j := jsonwalk.Open(line)
		return j.OK()
	}
	entry, ok := field.Object(line)
	switch entry.Get("type").Str {
	case "session":
		s.ID = field.Name(entry.Get("id"))
		s.Project = out.ProjectAt(entry.Get("cwd").Str)
		s.Opened = field.Time(entry.Get("timestamp")).UnixMilli()
	case "model_change":
		s.Service = field.Name(entry.Get("provider"))
		s.Model = field.Name(entry.Get("modelId"))
	case "message":
		message := entry.Get("message")
		if message.Get("role").Str == "assistant" {
			s.Service = field.Name(message.Get("provider"))
			s.Model = field.Name(message.Get("model"))
		}
		return s.count(entry, message, out)
	case "usage", "compaction", "branch_summary": // cache warming is a "usage"
		return s.count(entry, entry, out)
	}
	return ok
}

// count takes the usage in call, which is the entry itself or its message.
func (s *session) count(entry, call gjson.Result, out *logs.Output) bool {
	if !call.Get("usage").IsObject() {
		return true
	}
	e := spend.Event{
		Key: spend.Hash([]byte(id), []byte(entry.Get("id").Str), []byte(entry.Get("timestamp").Str)),
		At:  field.Time(entry.Get("timestamp")).UnixMilli(),
	}
	used := jsonwalk.Open([]byte(call.Get("usage").Raw))
	used.AddCounts(
		[]string{"input", "output", "cacheRead", "cacheWrite", "cacheWrite1h"},
		&e.Input, &e.Output, &e.CacheRead, &e.CacheWrite, &e.CacheWrite1h,
	)
	e.CacheWrite = max(e.CacheWrite-e.CacheWrite1h, 0) // pi's figure includes the writes for an hour
	service := cmp.Or(field.Name(call.Get("provider")), s.Service)
	label := logs.SentTo(service, cmp.Or(field.Name(call.Get("model")), s.Model))
	label.Plan = s.planOf(service)
	label.Session = s.ID
	label.Project = s.Project
	label.Guessed = e.At < s.Opened // a fork repeats its parent's lines, which are older than the fork
	return used.Whole() && (e.Sum() == 0 || out.Count(e, &label))
}
