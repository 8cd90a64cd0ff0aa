package replay_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"brimline/app/report/breakdown"
	"brimline/tests/harness"
)

// figure is a limit as one reply gave it. The zero figure is none.
type figure struct {
	percent  float64
	length   time.Duration
	resetsAt time.Time
}

// row is one line of a log: a reply's tokens, which may be none, and the limits that came with it.
type row struct {
	at                             time.Time
	session, model                 string
	headless                       bool
	fresh, cached, written, output int64
	// limitID is "" or "codex" for the plan's limits, and else names a model's.
	limitID     string
	short, long figure
}

func (r row) hasTokens() bool { return r.fresh+r.cached+r.written+r.output > 0 }

// judged is the plan's shortest limit, by which a replay is judged.
func (r row) judged() (f figure, read bool) {
	f = r.short
	if f.length == 0 {
		f = r.long
	}
	return f, f.length > 0 && (r.limitID == "" || r.limitID == "codex")
}

// trace is one account's rows, oldest first.
type trace []row

// with returns a changed copy.
func (tr trace) with(change func(i int, r *row)) trace {
	changed := slices.Clone(tr)
	for i := range changed {
		change(i, &changed[i])
	}
	return changed
}

// windows gives, for each window of the judged limit, the indexes of the rows that read it.
func (tr trace) windows() (windows [][]int) {
	var resetsAt time.Time
	for i, r := range tr {
		f, read := r.judged()
		if !read || !r.at.Before(f.resetsAt) {
			continue
		}
		if f.resetsAt.Sub(resetsAt).Abs() > 2*time.Minute {
			resetsAt = f.resetsAt
			windows = append(windows, nil)
		}
		windows[len(windows)-1] = append(windows[len(windows)-1], i)
	}
	return windows
}

func (tr trace) percent(i int) float64 {
	f, _ := tr[i].judged()
	return f.percent
}

// install writes the rows as Codex's logs, which are the only ones that hold readings, and has a new Brimline read
// them. All times move so that the last row was logged a moment ago.
func (tr trace) install(t *testing.T) *harness.Home {
	t.Helper()
	const moment = 90 * time.Second
	shift := time.Now().Add(-moment).Sub(tr[len(tr)-1].at).Truncate(time.Second)
	home := harness.NewHome(t)
	home.SignInCodex(".codex", "dev", harness.Tomorrow())
	home.Configure(`{"read_tokens": false, "providers": {"chatgpt": true}}`)
	logs := map[string]*rollout{}
	for _, r := range tr {
		if logs[r.session] == nil {
			logs[r.session] = new(rollout)
		}
		logs[r.session].add(r, shift)
	}
	for session, log := range logs {
		home.Write(".codex/sessions/2027/01/01/rollout-"+session+".jsonl", log.text.String())
	}
	home.OK("refresh")
	return home
}

// rollout is one session's log.
type rollout struct {
	text  strings.Builder
	model string
	total row
}

func (l *rollout) add(r row, shift time.Duration) {
	line := func(kind, payload string) {
		stamp := r.at.Add(shift).UTC().Format("2006-01-02T15:04:05.000Z")
		fmt.Fprintf(&l.text, `{"timestamp":%q,"type":%q,"payload":%s}`+"\n", stamp, kind, payload)
	}
	if l.text.Len() == 0 {
		source := map[bool]string{false: "cli", true: "exec"}[r.headless]
		line("session_meta", fmt.Sprintf(`{"id":%q,"cwd":"/work/app","source":%q}`, r.session, source))
	}
	if r.model != l.model {
		l.model = r.model
		line("turn_context", fmt.Sprintf(`{"model":%q}`, r.model))
	}
	info := "null"
	if r.hasTokens() {
		l.total.fresh += r.fresh + r.written
		l.total.cached += r.cached
		l.total.output += r.output
		info = fmt.Sprintf(`{"total_token_usage":%s,"last_token_usage":%s}`, l.total.tokens(), r.tokens())
	}
	const limits = `{"limit_id":%q,"primary":%s,"secondary":%s}`
	figures := fmt.Sprintf(limits, r.limitID, r.short.logged(shift), r.long.logged(shift))
	line("event_msg", fmt.Sprintf(`{"type":"token_count","info":%s,"rate_limits":%s}`, info, figures))
}

func (r row) tokens() string {
	const format = `{"input_tokens":%d,"cached_input_tokens":%d,"cache_write_input_tokens":%d,"output_tokens":%d}`
	return fmt.Sprintf(format, r.fresh+r.cached+r.written, r.cached, r.written, r.output)
}

func (f figure) logged(shift time.Duration) string {
	if f.length == 0 {
		return "null"
	}
	const format = `{"used_percent":%g,"window_minutes":%.0f,"resets_at":%d}`
	return fmt.Sprintf(format, f.percent, f.length.Minutes(), f.resetsAt.Add(shift).Unix())
}

// breakdown installs the trace in a home that lasts only as long as the call, and asks where its last window went.
func (tr trace) breakdown(t *testing.T) (b breakdown.Breakdown) {
	t.Helper()
	t.Run("install", func(t *testing.T) {
		harness.Must(t, json.Unmarshal([]byte(tr.install(t).OK("breakdown", "codex", "--json")), &b))
	})
	return b
}
