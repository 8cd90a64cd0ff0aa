package agent

import (
	"bufio"
	"bytes"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// EndingKind is how a session's last turn ended.
type EndingKind int

// The kinds of ending. Exit codes cannot tell them apart: both clients exit 0 after refused calls, and Claude Code
// does after Ctrl-C too.
const (
	// EndedUnseen means that the log is missing, or holds no reply.
	EndedUnseen EndingKind = iota
	EndedWithAnswer
	// EndedMidTurn means that the log stops between a tool call and the answer.
	EndedMidTurn
	EndedByInterrupt
	EndedAtLimit
	EndedAtMaxTurns
	EndedInError
)

// Ending is what a session's log says about its end.
type Ending struct {
	Kind EndingKind
	// ResetsAt is when the limit that ended it resets, if the log says so.
	ResetsAt time.Time
	// Denied counts the tool calls that were refused.
	Denied int
}

// maxEndingLine is the longest line that is looked at. Only a tool's large output makes a longer one.
const maxEndingLine = 8 << 20

// EndingOf reads a session's log from an offset to its end.
func (a Agent) EndingOf(log string, offset int64) (ending Ending) {
	info, err := os.Stat(log)
	if err != nil || !info.Mode().IsRegular() || a.Launch.ReadEnding == nil {
		return ending
	}
	file, err := os.Open(log)
	if err != nil {
		return ending
	}
	defer func() { _ = file.Close() }()
	size := int(min(info.Size()+1, maxEndingLine))
	reader := bufio.NewReaderSize(io.NewSectionReader(file, offset, math.MaxInt64-max(offset, 0)), size)
	for whole := true; ; {
		line, err := reader.ReadSlice('\n')
		if whole && err == nil {
			a.Launch.ReadEnding(&ending, line)
		}
		whole = err == nil
		if err != nil && err != bufio.ErrBufferFull { //nolint:errorlint // ReadSlice returns it unwrapped.
			return ending
		}
	}
}

// unixTime is zero for a number that cannot be a time in seconds.
func unixTime(seconds gjson.Result) time.Time {
	if seconds.Num <= 0 || seconds.Num > math.MaxUint32 {
		return time.Time{}
	}
	return time.Unix(seconds.Int(), 0).UTC()
}

func claudeEnding(ending *Ending, line []byte) {
	if !bytes.Contains(line, []byte(`"uuid"`)) || !gjson.ValidBytes(line) {
		return
	}
	entry := gjson.ParseBytes(line)
	switch entry.Get("type").Str {
	case "assistant":
		ending.Kind = claudeReplyKind(entry)
		ending.ResetsAt = unixTime(entry.Get("quotaLimits.resetsAt"))
	case "attachment":
		if entry.Get("attachment.type").Str == "max_turns_reached" {
			ending.Kind = EndedAtMaxTurns
		}
	case "user":
		switch {
		case entry.Get("interruptedByCancel").Bool():
			ending.Kind = EndedByInterrupt
		case entry.Get("toolDenialKind").Exists() && !entry.Get("toolCallEnded").Exists():
			ending.Denied++
		}
	}
}

func claudeReplyKind(reply gjson.Result) EndingKind {
	// With --json-schema, the answer is a call of this tool.
	const answerTool = "StructuredOutput"
	tool := reply.Get(`message.content.#(type=="tool_use").name`).Str
	switch {
	case reply.Get("apiError").Str == "usage_limit_reached":
		return EndedAtLimit
	case reply.Get("isApiErrorMessage").Bool():
		return EndedInError
	case tool != "" && tool != answerTool:
		return EndedMidTurn
	}
	return EndedWithAnswer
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
	case "task_started":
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
