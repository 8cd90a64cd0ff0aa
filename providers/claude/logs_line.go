package claude

import (
	"encoding/binary"
	"strings"
	"time"

	"brimline/app/spend"
	"brimline/app/usage"
	"brimline/providers/internal/logs"
)

// transcript parses one session's or subagent's file.
type transcript struct {
	Owner string `json:"owner,omitempty"`
	// A reply is written as several lines, which may straddle midnight. All are dated by the first.
	Reply   uint64 `json:"reply,omitempty"`
	ReplyAt int64  `json:"reply_at,omitempty"`

	label spend.Label
}

// entry holds the parts of a line that matter.
type entry struct {
	kind, stamp, cwd, uuid, requestID []byte
	session, originalSession          []byte
	user, organization                []byte
	quota                             []byte
	messageID                         []byte
	reply                             attempt
	extras                            []attempt
}

// Line implements logs.Parser.
func (t *transcript) Line(line []byte, out *logs.Output) bool {
	var e entry
	j := logs.Open(line)
	for key := range j.Keys {
		switch string(key) {
		case "type":
			// Other types repeat usage that is counted where it arose.
			if e.kind = j.Text(); string(e.kind) != "assistant" && string(e.kind) != "session-owner" {
				return j.OK()
			}
		case "message":
			e.readMessage(&j)
		case "timestamp":
			e.stamp = j.Text()
		case "cwd":
			e.cwd = j.Text()
		case "uuid":
			e.uuid = j.Text()
		case "requestId":
			e.requestID = j.Text()
		case "sessionId":
			e.session = j.Text()
		case "requestSessionId":
			e.originalSession = j.Text()
		case "accountUuid":
			e.user = j.Text()
		case "organizationUuid":
			e.organization = j.Text()
		case "quotaLimits":
			e.quota = j.Raw()
		}
	}
	switch {
	case !j.Whole() || e.kind == nil:
		return false
	case string(e.kind) == "assistant":
		return t.count(&e, out)
	case len(e.user) > 0:
		t.Owner = usage.AccountID(id, string(e.user), string(e.organization))
	}
	return true
}

func (t *transcript) count(e *entry, out *logs.Output) bool {
	at := logs.UnixMilli(e.stamp)
	if limit, hit := limitHit(e.quota); hit {
		limit.ReadAt = time.UnixMilli(at)
		out.Limit(t.Owner, limit)
	}
	if string(e.reply.model) == "<synthetic>" || e.reply.Sum() == 0 {
		return true
	}
	key := e.key()
	if key != t.Reply || at < t.ReplyAt || at-t.ReplyAt > time.Hour.Milliseconds() {
		t.Reply, t.ReplyAt = key, at
	}
	if len(e.originalSession) > 0 { // a fork's copy
		e.session = e.originalSession
	}
	t.label.Account, t.label.Project = t.Owner, out.Project(e.cwd)
	logs.SetName(&t.label.Session, e.session)
	ok := t.countAttempt(key, &e.reply, out)
	for i, extra := range e.extras {
		if extra.model == nil {
			extra.model = e.reply.model
		}
		ok = t.countAttempt(key+uint64(i)+1, &extra, out) && ok
	}
	return ok
}

func (t *transcript) countAttempt(key uint64, a *attempt, out *logs.Output) bool {
	label := &t.label
	logs.SetName(&label.Model, a.model)
	label.Route, label.Runtime = route(label.Model)
	label.Tier, label.Region = "", ""
	if string(a.speed) == "fast" {
		label.Tier = "fast"
	}
	if string(a.region) == "us" {
		label.Region = "us"
	}
	return out.Count(spend.Event{Key: key, At: t.ReplyAt, Tokens: a.Tokens, Searches: a.searches}, label)
}

// key identifies a reply in every file. It leaves the request's id out, because a side
// question repeats a reply under a new one. Relays give no request id, and some give every reply the same
// message id, so there the size of the prompt tells replies apart.
func (e *entry) key() uint64 {
	switch {
	case len(e.messageID) == 0 && len(e.requestID) == 0:
		return spend.Hash([]byte(id), e.uuid, e.stamp)
	case len(e.messageID) == 0:
		return spend.Hash([]byte(id), e.requestID)
	case len(e.requestID) > 0:
		return spend.Hash([]byte(id), e.messageID)
	}
	prompt := make([]byte, 0, 3*binary.MaxVarintLen64)
	for _, n := range [...]int64{e.reply.Input, e.reply.CacheRead, e.reply.CacheWrite + e.reply.CacheWrite1h} {
		prompt = binary.AppendVarint(prompt, n)
	}
	return spend.Hash([]byte(id), e.messageID, prompt)
}

// route tells who served a request from the model's name, since a transcript does not say where the client was pointed.
func route(model string) (spend.Route, string) {
	switch {
	case strings.HasPrefix(model, "claude-") && !strings.ContainsAny(model, "@:"):
		return spend.RoutePlan, ""
	case strings.Contains(model, "claude-"): // as a cloud or a reseller spells it
		return spend.RouteKey, ""
	case strings.Contains(model, ":") && !strings.HasSuffix(model, ":free") && !strings.HasPrefix(model, "arn:"):
		return logs.ServedBy(logs.Ollama, model)
	}
	return spend.RouteOther, ""
}
