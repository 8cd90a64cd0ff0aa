package agent

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// codexLog looks under the local day on which the thread began. Its id starts with that time.
func codexLog(folder, session string) string {
	digits := strings.ReplaceAll(session, "-", "")
	milli, _ := strconv.ParseInt(digits[:min(len(digits), 12)], 16, 64)
	for days := -1; days <= 1; days++ {
		day := time.UnixMilli(milli).UTC().AddDate(0, 0, days).Format("sessions/2006/01/02")
		found, _ := fs.Glob(os.DirFS(folder), day+"/*-"+session+".jsonl")
		if len(found) > 0 {
			return filepath.Join(folder, found[0])
		}
	}
	return ""
}

func codexUnattended(r RunningSession) bool {
	for header := range r.lines {
		return gjson.GetBytes(header, "payload.source").Str == "exec"
	}
	return false
}

// codexProvider is the model provider that the log named last, which also shows what was chosen on the command line.
func codexProvider(r RunningSession) (name string) {
	for line := range r.lines {
		if name == "" && hasType(line, "session_meta") {
			name = gjson.GetBytes(line, "payload.model_provider").Str
		} else if hasType(line, "thread_settings_applied") {
			name = cmp.Or(gjson.GetBytes(line, "payload.thread_settings.model_provider_id").Str, name)
		}
	}
	return name
}

// codexRefusals are what Codex tells the model in place of a tool's output. It logs no other sign of most refusals.
var codexRefusals = []string{
	"approval request failed", "blocked by PreToolUse hook", "rejected by user", "` rejected: ", "approval policy is",
}

func codexEnding(ending *Ending, line []byte) {
	if !gjson.ValidBytes(line) {
		return
	}
	payload := gjson.GetBytes(line, "payload")
	switch payload.Get("type").Str {
	case "task_started", "function_call", "custom_tool_call":
		ending.Kind = EndedMidTurn
	case "turn_aborted":
		ending.Kind = EndedByInterrupt
	case "task_complete":
		ending.Kind = codexTurnKind(payload.Get("error"))
	case "token_count":
		ending.ResetsAt = codexSpentUntil(payload.Get("rate_limits"))
	case "function_call_output", "custom_tool_call_output":
		// The output of a command that did run starts with a line of Codex's own, so it is never taken for a refusal.
		first, _, _ := strings.Cut(payload.Get("output").Str, "\n")
		if slices.ContainsFunc(codexRefusals, func(words string) bool { return strings.Contains(first, words) }) {
			ending.Denied++
		}
	}
}

func codexTurnKind(failure gjson.Result) EndingKind {
	switch {
	case !failure.IsObject():
		return EndedWithAnswer
	case failure.Get("codex_error_info").Str == "usage_limit_exceeded":
		return EndedAtLimit
	}
	return EndedInError
}

// codexSpentUntil is the last reset among the limits that are spent.
func codexSpentUntil(limits gjson.Result) (until time.Time) {
	for _, name := range []string{"primary", "secondary"} {
		resetsAt := unixTime(limits.Get(name + ".resets_at"))
		if limits.Get(name+".used_percent").Num >= 100 && resetsAt.After(until) {
			until = resetsAt
		}
	}
	return until
}
