package copilot

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"brimline/app/jsonwalk"
	"brimline/app/spend"
	"brimline/app/text"
	"brimline/app/usage"
	"brimline/providers/internal/field"
	"brimline/providers/internal/logs"
	"brimline/providers/internal/signin"
)

func (p *Provider) cliFolder() signin.Folder {
	return signin.NewFolder(p.host, p.host.Expand(cmp.Or(p.host.Getenv("COPILOT_HOME"), "~/.copilot")), false)
}

// Logs implements spend.Source with Copilot CLI's session-state/<session>/events.jsonl. Editors log no tokens.
func (p *Provider) Logs(folder usage.Folder) spend.Logs {
	if folder.Path != p.cliFolder().Path {
		return logs.Follow(p.host)
	}
	return logs.Follow(p.host, logs.Root{
		Dir: p.cliFolder().File("session-state"), Enter: func(depth int, _ string) bool { return depth == 1 },
		Match:  func(path string) bool { return strings.HasSuffix(path, "/events.jsonl") },
		Parser: func(path string) logs.Parser { return &events{session: text.Name(filepath.Base(filepath.Dir(path)))} },
	})
}

// events parses one session's file.
type events struct {
	session string
	Project string `json:"project,omitempty"`
	// HasRecords is set once a call was logged singly. Older versions give only Totals, by model, when they shut down.
	HasRecords bool                    `json:"has_records,omitempty"`
	Totals     map[string]runningTotal `json:"totals,omitempty"`
}

type runningTotal struct {
	spend.Tokens
	Calls int64 `json:"calls"`
}

// Line implements logs.Parser.
func (e *events) Line(line []byte, out *logs.Output) bool {
	if !bytes.Contains(line, []byte(`"session.`)) {
		j := jsonwalk.Open(line)
		return j.OK()
	}
	entry, ok := field.Object(line)
	switch entry.Get("type").Str {
	case "session.start":
		e.Project = out.ProjectAt(entry.Get("data.context.cwd").Str)
	case "session.usage_record":
		return e.countRecord(entry, out)
	case "session.shutdown":
		return e.HasRecords || e.countShutdown(entry, out)
	}
	return ok
}

func (e *events) countRecord(entry gjson.Result, out *logs.Output) bool {
	e.HasRecords = true
	used := entry.Get("data.usage")
	label := spend.Label{Model: field.Name(used.Get("model")), Agent: field.Name(entry.Get("agentId"))}
	if used.Get("isByok").Bool() { // the person's own key
		label.Route = spend.RouteOther
	}
	name := e.session + " " + entry.Get("id").Str
	source := used.Get("accounting.sourceSessionId").Str
	sequence := used.Get("accounting.sequence")
	if source != "" &&
		sequence.Exists() {
		name = source + " " + sequence.Raw
		label.Guessed = source != e.session && label.Agent == ""
	}
	tokens, ok := readTokens(used)
	return ok && e.count(spend.Event{Tokens: tokens}, name, label, entry, out)
}

// countShutdown counts the increase since the last shutdown. Still older versions start again at zero.
func (e *events) countShutdown(entry gjson.Result, out *logs.Output) bool {
	if e.Totals == nil {
		e.Totals = map[string]runningTotal{}
	}
	for name, metrics := range entry.Get("data.modelMetrics").Map() {
		model := text.Name(name)
		calls := metrics.Get("requests.count").Int()
		tokens, ok := readTokens(metrics.Get("usage"))
		before := e.Totals[model]
		e.Totals[model] = runningTotal{tokens, calls}
		if increase, grew := tokens.Minus(before.Tokens); grew {
			tokens = increase
			calls -= before.Calls
		}
		event := spend.Event{Tokens: tokens, ExtraCalls: max(calls-1, 0)}
		key := fmt.Sprint(entry.Get("id").Str, entry.Get("timestamp").Str, model)
		if !ok || !e.count(event, key, spend.Label{Model: model}, entry, out) {
			return false
		}
	}
	return true
}

func (e *events) count(event spend.Event, name string, label spend.Label, entry gjson.Result, out *logs.Output) bool {
	event.Key = spend.Hash([]byte(id), []byte(name))
	event.At = field.Time(entry.Get("timestamp")).UnixMilli()
	label.Session = e.session
	label.Project = e.Project
	return event.Sum() == 0 || out.Count(event, &label)
}

func readTokens(used gjson.Result) (spend.Tokens, bool) {
	var input, cached, written, output int64
	j := jsonwalk.Open([]byte(used.Raw))
	j.AddCounts(
		[]string{"inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens"},
		&input,
		&cached,
		&written,
		&output,
	)
	return logs.Inclusive(input, cached, written, output), j.Whole()
}
