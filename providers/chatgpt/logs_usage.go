package chatgpt

import (
	"cmp"
	"strconv"
	"time"

	"brimline/app/jsonwalk"
	"brimline/app/spend"
	"brimline/app/usage"
	"brimline/providers/internal/logs"
)

// readTokens reads a usage object. Its total is ignored: after a compaction that holds a context size.
func readTokens(j *jsonwalk.JSON) spend.Tokens {
	var input, cached, written, output int64
	j.AddCounts(
		[]string{"input_tokens", "cached_input_tokens", "cache_write_input_tokens", "output_tokens"},
		&input,
		&cached,
		&written,
		&output,
	)
	return logs.Inclusive(input, cached, written, output)
}

// record is what it takes to count a reply again.
type record struct {
	Key    uint64       `json:"key"`
	Stamp  string       `json:"stamp"`
	Model  string       `json:"model,omitempty"`
	Tokens spend.Tokens `json:"tokens"`
}

const maxUnsettled = 8

func (r *rollout) countRecord(stamp []byte, j *jsonwalk.JSON, out *logs.Output) bool {
	var thread, response, model []byte
	var tokens spend.Tokens
	for key := range j.Keys {
		switch string(key) {
		case "thread_id":
			thread = j.Text()
		case "response_id":
			response = j.Text()
		case "model":
			model = j.Text()
		case "usage":
			tokens = readTokens(j)
		}
		if thread != nil && response != nil && model != nil && tokens.Sum() > 0 {
			break // only running sums follow
		}
	}
	// Where the first line is damaged, the records say whose file this is.
	if j.OK() && r.Thread == "" {
		logs.SetName(&r.Thread, thread)
		r.Label.Session = r.Thread
	}
	if !j.OK() || string(thread) != r.Thread {
		return j.OK()
	}
	r.HasRecords = r.HasRecords || tokens.Sum() > 0
	r.Replaying = false
	if len(response) == 0 {
		response = stamp
	}
	key := spend.Hash([]byte(id), thread, response)
	if r.ResetTurn != 0 && r.ResetTurn != r.Turn && len(r.Unsettled) < maxUnsettled {
		out.Requester.OrAt = r.ResetTurn
		r.Unsettled = append(r.Unsettled, record{key, string(stamp), string(model), tokens})
	}
	return r.count(key, stamp, model, tokens, out)
}

func (r *rollout) count(key uint64, stamp, model []byte, tokens spend.Tokens, out *logs.Output) bool {
	r.label = r.Label
	if len(model) > 0 {
		logs.SetName(&r.label.Model, model)
	}
	r.label.Route, r.label.Runtime = r.route(r.label.Model)
	if r.label.Route == spend.RouteOther {
		r.label.Service = r.Service
	}
	if tokens.Sum() == 0 {
		return true
	}
	out.Took(key, r.Began, r.Answered)
	r.Began = 0
	return out.Count(spend.Event{Key: key, At: logs.UnixMilli(stamp), Tokens: tokens}, &r.label)
}

// tokenCount is a token_count event.
type tokenCount struct {
	runningSum []byte // nil without info
	last       spend.Tokens
	limits     *loggedLimits // nil without any
}

func (c *tokenCount) readInfo(j *jsonwalk.JSON) {
	for key := range j.Keys {
		switch string(key) {
		case "total_token_usage":
			c.runningSum = j.Raw()
		case "last_token_usage":
			c.last = readTokens(j)
		}
	}
}

func (r *rollout) countEvent(stamp []byte, c *tokenCount, out *logs.Output) bool {
	// The event after a compaction has no tokens, and repeats older limits under a new timestamp.
	fresh := !r.Replaying && (c.runningSum == nil || c.last.Sum() > 0)
	// A gateway sends the same headers as ChatGPT does, but they describe its own pool of accounts.
	route, _ := r.route(r.Label.Model)
	if c.limits != nil && fresh && route == spend.RoutePlan {
		r.keepSignIn(c.limits, out)
		c.limits.record(stamp, out)
	}
	if c.last.Sum() > 0 {
		for _, reply := range r.Unsettled {
			r.count(reply.Key, []byte(reply.Stamp), []byte(reply.Model), reply.Tokens, out)
		}
		r.Unsettled = r.Unsettled[:0]
	}
	if c.runningSum == nil {
		return true
	}
	counts := !r.HasRecords && !r.repeats(c.runningSum)
	r.Total = append(r.Total[:0], c.runningSum...)
	r.InheritsTotal = false
	if !counts {
		return true
	}
	key := spend.Hash([]byte(id), []byte(r.Thread), stamp, c.runningSum)
	if r.Replaying {
		out.Retire(key, logs.UnixMilli(stamp)) // rules 0 counted a replay without the parent's header
		return true
	}
	return r.count(key, stamp, nil, c.last, out)
}

// keepSignIn dates a turn's sign-in back if the plan's week is still the same one: Codex was left open, not resumed by
// another account.
func (r *rollout) keepSignIn(limits *loggedLimits, out *logs.Output) {
	for _, window := range limits.windows {
		if limits.ofPlan() && !window.Short() && !window.ResetsAt.IsZero() {
			if window.ResetsAt.Unix() == r.Reset {
				r.Turn = r.ResetTurn
				out.SignedInAt = r.ResetTurn
			}
			r.Reset = window.ResetsAt.Unix()
			r.ResetTurn = r.Turn
		}
	}
}

// repeats reports whether a total_token_usage shows no new request. Versions write equal totals differently.
func (r *rollout) repeats(total []byte) bool {
	now := jsonwalk.Open(total)
	before := jsonwalk.Open(r.Total)
	return readTokens(&now) == readTokens(&before) || (r.InheritsTotal && r.Waiting && r.Answered == 0)
}

// loggedLimits are the rate_limits of an event: the plan's, or one model's.
type loggedLimits struct {
	id, name []byte
	windows  [2]usage.Limit // with no Percent where the reply had no such header
}

func (l *loggedLimits) read(j *jsonwalk.JSON) {
	for key := range j.Keys {
		switch string(key) {
		case "limit_id":
			l.id = j.Text()
		case "limit_name":
			l.name = j.Text()
		case "primary":
			l.windows[0] = readLoggedWindow(j)
		case "secondary":
			l.windows[1] = readLoggedWindow(j)
		}
	}
}

func readLoggedWindow(j *jsonwalk.JSON) (window usage.Limit) {
	for key := range j.Keys {
		n, err := strconv.ParseFloat(string(j.Raw()), 64)
		switch {
		case err != nil:
		case string(key) == "used_percent" && usage.PlausiblePercent(n):
			window.Percent = new(n)
		case string(key) == "window_minutes":
			window.Seconds = int64(n) * 60
		case string(key) == "resets_at" && n > 0:
			window.ResetsAt = time.Unix(int64(n), 0)
		}
	}
	return window
}

func (l *loggedLimits) ofPlan() bool { return len(l.id) == 0 || string(l.id) == "codex" }

func (l *loggedLimits) record(stamp []byte, out *logs.Output) {
	var scope, fallback string
	if !l.ofPlan() {
		logs.SetName(&scope, l.name)
		logs.SetName(&fallback, l.id)
	}
	at := time.UnixMilli(logs.UnixMilli(stamp))
	for _, window := range l.windows {
		// A figure with no reset time would never lapse.
		if window.Percent != nil && !window.ResetsAt.IsZero() {
			window.Scope = cmp.Or(scope, fallback)
			window.ReadAt = at
			out.Limit(window)
		}
	}
}
