package agent

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"brimline/app/host"
)

func claudeLog(folder, session string) string {
	projects, _ := os.ReadDir(filepath.Join(folder, "projects"))
	for _, project := range projects {
		path := filepath.Join(folder, "projects", project.Name(), session+".jsonl")
		if host.Exists(path) {
			return path
		}
	}
	return ""
}

// ClaudeIsOwnClient reports whether Claude Code was started from its own command line or an SDK. Other apps, such as
// Claude Desktop, may hand it the folder's own sign-in as a token.
func ClaudeIsOwnClient(entrypoint string) bool {
	return entrypoint == "cli" || strings.HasPrefix(entrypoint, "sdk-")
}

// claudeOnToken reports whether the session uses a token of another account than the folder's. It is false if nobody
// is signed in, since the folder's account then stands for the token's.
func claudeOnToken(r RunningSession) bool {
	organization := ""
	unowned := r.Host.Getenv(claudeTokenVariable) != ""
	if !unowned { // all but early releases keep the variable from what they start
		organization, unowned = claudeUnowned(r)
	}
	if !unowned {
		return false
	}
	signedIn := gjson.GetBytes(claudeState(r), "oauthAccount.organizationUuid").Str
	return signedIn != "" && signedIn != organization
}

// claudeUnowned reports whether the session's log shows that it does not use the folder's sign-in: it records requests
// but no session owner, or a later change of credentials. It also returns the organization that the log names, if any.
func claudeUnowned(r RunningSession) (organization string, unowned bool) {
	if !ClaudeIsOwnClient(r.Host.Getenv("CLAUDE_CODE_ENTRYPOINT")) {
		return "", false
	}
	var began, owned, onKey, left bool
	for line := range r.lines {
		switch {
		case hasType(line, "session-owner"):
			owned = true
		case hasType(line, "api-request-route"):
			began = true
			onKey = gjson.GetBytes(line, "credential").Str != "login"
		case hasType(line, "credential_org"):
			organization = gjson.GetBytes(line, "attachment.organizationUuid").Str
			left = !onKey && gjson.GetBytes(line, "attachment.thenUnnamed").Bool()
		}
	}
	if left {
		return "", true
	}
	return organization, began && !owned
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
