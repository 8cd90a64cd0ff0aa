package grok

import (
	"bytes"
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"brimline/app/host"
	"brimline/app/jsonwalk"
	"brimline/app/spend"
	"brimline/app/text"
	"brimline/app/usage"
	"brimline/providers/internal/field"
	"brimline/providers/internal/logs"
)

const (
	logName      = "updates.jsonl"
	maxSubagents = 256
	maxNesting   = 4
)

// Logs implements spend.Source with sessions/<working directory>/<session>/updates.jsonl.
func (p *Provider) Logs(folder usage.Folder) spend.Logs {
	dir := filepath.Join(p.host.Expand(folder.Path), "sessions")
	return logs.Follow(p.host, logs.Root{
		Dir: dir, TopDepth: 1,
		Match: func(path string) bool { return strings.HasSuffix(path, "/"+logName) },
		Parser: func(path string) logs.Parser {
			below := strings.Split(strings.TrimPrefix(path, dir+"/"), "/")
			return &updates{root: dir, project: below[0], session: text.Name(below[min(1, len(below)-1)])}
		},
	})
}

// updates parses one session's file, in which a line sums up each finished turn.
type updates struct {
	Subagents []subagent `json:"subagents,omitempty"` // those not yet counted with a turn

	root, project, session string
	// These are set when a parent reads its subagent's file.
	agent       string
	depth       int
	from, until int64
	turns       []modelUse
}

type subagent struct {
	Session  string `json:"session"`
	Prompt   string `json:"prompt"` // the parent's turn that started it
	Started  int64  `json:"started"`
	Finished bool   `json:"finished,omitempty"`
}

// modelUse is one model's part of a turn.
type modelUse struct {
	model string
	spend.Event
}

// Line implements logs.Parser.
func (u *updates) Line(line []byte, out *logs.Output) bool {
	if !bytes.Contains(line, []byte(`"turn_completed"`)) && !bytes.Contains(line, []byte(`"subagent_`)) {
		j := jsonwalk.Open(line)
		return j.OK()
	}
	object, ok := field.Object(line)
	params := object.Get("params")
	update := params.Get("update")
	// A fork copies its parent's lines, and rewrites only the outer timestamp.
	at := cmp.Or(params.Get("_meta.agentTimestampMs").Int(), object.Get("timestamp").Int()*1000)
	if u.agent != "" && (at < u.from || at > u.until) {
		return ok
	}
	child := text.Name(cmp.Or(update.Get("child_session_id").Str, update.Get("subagent_id").Str))
	switch update.Get("sessionUpdate").Str {
	case "subagent_spawned":
		u.Subagents = append(u.Subagents[max(len(u.Subagents)+1-maxSubagents, 0):],
			subagent{Session: child, Prompt: field.Name(update.Get("parent_prompt_id")), Started: at})
	case "subagent_finished":
		i := slices.IndexFunc(
			u.Subagents,
			func(s subagent) bool { return s.Session == child && !s.Finished },
		)
		if i >= 0 {
			u.Subagents[i].Finished = true
		}
	case "turn_completed":
		turnID := cmp.Or(
			params.Get("_meta.eventId").Str,
			update.Get("prompt_id").Str,
			params.Get("_meta.agentTimestampMs").Raw,
			object.Get("timestamp").Raw,
		)
		return u.countTurn(update, turnID, at, out)
	}
	return ok
}

// countTurn leaves out the subagents that ended within the turn: Grok adds those to it, and their own logs have them
// too.
func (u *updates) countTurn(update gjson.Result, turnID string, at int64, out *logs.Output) (ok bool) {
	included := u.countSubagents(field.Name(update.Get("prompt_id")), at, out)
	byModel := update.Get("usage.modelUsage").Map()
	if len(byModel) == 0 && update.Get("usage").IsObject() {
		byModel = map[string]gjson.Result{"": update.Get("usage")}
	}
	if update.Get("stop_reason").Str == "end_turn" {
		out.Unmeasured(nil) // until Count is called
	}
	workDir, _ := url.PathUnescape(u.project)
	label := spend.Label{Project: out.ProjectAt(workDir), Session: u.session, Agent: u.agent}
	ok = true
	for model, used := range byModel {
		event, valid := readUsage(used)
		u.turns = append(u.turns, modelUse{model, event})
		for _, part := range included {
			if rest, fits := event.Minus(part.Tokens); fits &&
				(model == "" || part.model == "" || model == part.model) {
				event.Tokens = rest
				event.Ticks = max(event.Ticks-part.Ticks, 0)
				event.ExtraCalls = max(event.ExtraCalls-part.ExtraCalls-1, 0)
			}
		}
		event.Key = spend.Hash([]byte(id), []byte(turnID), []byte(model))
		event.At = at
		label.Model = text.Name(model)
		if event.Sum() == 0 {
			out.Retire(event.Key, at) // as rules 0 counted a model that only subagents used
		}
		ok = valid && (event.Sum() == 0 || out.Count(event, &label)) && ok
	}
	return ok
}

// countSubagents counts the finished ones under this session, and returns the turns of those that the prompt started.
func (u *updates) countSubagents(prompt string, at int64, out *logs.Output) (included []modelUse) {
	u.Subagents = slices.DeleteFunc(u.Subagents, func(s subagent) bool {
		if !s.Finished || u.depth == maxNesting || s.Session != filepath.Base(s.Session) {
			return s.Finished
		}
		child := &updates{
			root:    u.root,
			project: u.projectOf(s.Session),
			session: u.session,
			agent:   s.Session,
			depth:   u.depth + 1,
			from:    s.Started,
			until:   at,
		}
		out.Include(filepath.Join(u.root, child.project, s.Session, logName), child)
		if s.Prompt == prompt {
			included = append(included, child.turns...)
		}
		return true
	})
	return included
}

// projectOf finds a subagent's directory, which is its parent's unless it had a worktree.
func (u *updates) projectOf(session string) string {
	if !host.Exists(filepath.Join(u.root, u.project, session)) {
		projects, _ := os.ReadDir(u.root)
		for _, project := range projects {
			if host.Exists(filepath.Join(u.root, project.Name(), session)) {
				return project.Name()
			}
		}
	}
	return u.project
}

func readUsage(used gjson.Result) (e spend.Event, valid bool) {
	var input, cached, written, output, calls int64
	j := jsonwalk.Open([]byte(used.Raw))
	keys := []string{
		"inputTokens", "cachedReadTokens", "cacheCreationTokens", "outputTokens", "modelCalls", "costUsdTicks",
	}
	j.AddCounts(keys, &input, &cached, &written, &output, &calls, &e.Ticks)
	e.Tokens = logs.Inclusive(input, cached, written, output)
	e.ExtraCalls = max(calls-1, 0)
	return e, j.Whole()
}
