package harness

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"
)

// Rollout is the growing log of a made-up Codex session.
type Rollout struct {
	Path string

	home                  *Home
	session, model        string
	input, cached, output int64
}

// LoggedWindow is a limit as Codex logs it. One with no Minutes is left out.
type LoggedWindow struct {
	Window
	Minutes int
}

// CodexReply is one token_count event. One with no tokens repeats the last, as Codex does.
type CodexReply struct {
	At                    time.Time
	Model                 string
	Fresh, Cached, Output int64
	Primary, Secondary    LoggedWindow
	// Limit is the limit_id, or "" for the plan's.
	Limit string
}

// NewRollout returns a log in the default Codex home. Its file is made with the first reply.
func NewRollout(h *Home, session string) *Rollout { return &Rollout{home: h, session: session} }

// Reply appends an event.
func (r *Rollout) Reply(reply CodexReply) {
	stamp := reply.At.UTC().Format("2006-01-02T15:04:05.000Z")
	line := func(kind, payload string) string {
		return fmt.Sprintf(`{"timestamp":%q,"type":%q,"payload":%s}`+"\n", stamp, kind, payload)
	}
	if r.Path == "" {
		r.Path = r.home.Path(".codex", "sessions", reply.At.UTC().Format("2006/01/02"), "rollout-"+r.session+".jsonl")
		r.home.Write(
			r.Path,
			line("session_meta", fmt.Sprintf(`{"id":"thread-%s","cwd":"/shop","model_provider":"openai"}`, r.session)),
		)
	}
	var lines string
	model := cmp.Or(reply.Model, "gpt-5.5")
	if model != r.model {
		r.model = model
		lines = line("turn_context", fmt.Sprintf(`{"model":%q}`, model))
	}
	r.input += reply.Fresh + reply.Cached
	r.cached += reply.Cached
	r.output += reply.Output
	info := "null"
	if reply.Fresh+reply.Cached+reply.Output > 0 {
		const tokens = `{"input_tokens":%d,"cached_input_tokens":%d,"output_tokens":%d}`
		info = fmt.Sprintf(`{"total_token_usage":`+tokens+`,"last_token_usage":`+tokens+`}`,
			r.input, r.cached, r.output, reply.Fresh+reply.Cached, reply.Cached, reply.Output)
	}
	const event = `{"type":"token_count","info":%s,"rate_limits":{"limit_id":%q,"primary":%s,"secondary":%s}}`
	lines += line(
		"event_msg",
		fmt.Sprintf(event, info, cmp.Or(reply.Limit, "codex"), reply.Primary.json(), reply.Secondary.json()),
	)
	file, err := os.OpenFile(r.Path, os.O_APPEND|os.O_WRONLY, 0)
	Must(r.home.T, err)
	_, err = file.WriteString(lines)
	Must(r.home.T, errors.Join(err, file.Close()))
}

func (w LoggedWindow) json() string {
	if w.Minutes == 0 {
		return "null"
	}
	return fmt.Sprintf(
		`{"used_percent":%g,"window_minutes":%d,"resets_at":%d}`,
		w.Percent,
		w.Minutes,
		w.ResetsAt.Unix(),
	)
}
