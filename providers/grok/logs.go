package grok

import (
	"bytes"
	"cmp"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"brimline/app/spend"
	"brimline/app/text"
	"brimline/app/usage"
	"brimline/providers/internal/field"
	"brimline/providers/internal/logs"
)

// Logs implements spend.Source with sessions/<working folder>/<session>/updates.jsonl.
func (p *Provider) Logs(folder usage.Folder) spend.Logs {
	dir := filepath.Join(p.host.Expand(folder.Path), "sessions")
	return logs.Follow(p.host, logs.Root{
		Dir: dir, TopDepth: 1,
		Match: func(path string) bool { return strings.HasSuffix(path, "/updates.jsonl") },
		Parser: func(path string) logs.Parser {
			below := strings.Split(strings.TrimPrefix(path, dir+"/"), "/")
			workingFolder, _ := url.PathUnescape(below[0])
			return &updates{workingFolder: workingFolder, session: below[min(1, len(below)-1)]}
		},
	})
}

// updates parses one session's file, in which a line sums up each finished turn.
type updates struct{ workingFolder, session string }

// Line implements logs.Parser.
func (u *updates) Line(line []byte, out *logs.Output) bool {
	if !bytes.Contains(line, []byte(`"turn_completed"`)) {
		j := logs.Open(line)
		return j.OK()
	}
	object, ok := field.Object(line)
	params := object.Get("params")
	turn := params.Get("update.usage")
	if !ok || params.Get("update.sessionUpdate").Str != "turn_completed" || !turn.IsObject() {
		return ok
	}
	label := spend.Label{Project: out.ProjectAt(u.workingFolder), Session: text.Name(u.session)}
	// A fork copies its parent's lines, and rewrites only the outer timestamp.
	at := cmp.Or(params.Get("_meta.agentTimestampMs").Int(), object.Get("timestamp").Int()*1000)
	turnID := cmp.Or(params.Get("_meta.eventId").Str, params.Get("update.prompt_id").Str, params.Get("_meta.agentTimestampMs").Raw, object.Get("timestamp").Raw)
	byModel := turn.Get("modelUsage").Map()
	if len(byModel) == 0 {
		byModel = map[string]gjson.Result{"": turn}
	}
	for model, used := range byModel {
		event, valid := readUsage(used)
		event.Key, event.At, label.Model = spend.Hash([]byte(id), []byte(turnID), []byte(model)), at, text.Name(model)
		ok = valid && (event.Sum() == 0 || out.Count(event, &label)) && ok
	}
	return ok
}

func readUsage(used gjson.Result) (e spend.Event, valid bool) {
	var input, cached, written, output, calls int64
	j := logs.Open([]byte(used.Raw))
	j.AddCounts([]string{"inputTokens", "cachedReadTokens", "cacheCreationTokens", "outputTokens", "modelCalls", "costUsdTicks"},
		&input, &cached, &written, &output, &calls, &e.Ticks)
	e.Tokens, e.ExtraCalls = logs.Inclusive(input, cached, written, output), max(calls-1, 0)
	return e, j.Whole()
}
