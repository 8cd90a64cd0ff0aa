package claude

import (
	"bytes"
	"encoding/binary"
	"strings"
	"time"

	"brimline/app/jsonwalk"
	"brimline/app/spend"
	"brimline/app/usage"
	"brimline/providers/internal/logs"
)

// transcript parses one session's or subagent's file.
type transcript struct {
	requester
	Reply lastReply `json:"last,omitzero"`
	Asked int64     `json:"asked,omitempty"` // when the next reply was asked for
	// CallModels has the model of the client's latest call of its own, by a hash of the call's purpose.
	CallModels map[uint64]string `json:"calls,omitempty"`

	label   spend.Label
	counted countedUsage
}

// countedUsage is that of the latest reply with a request id. A line that only repeats it is not read to its end.
type countedUsage struct{ messageID, text []byte }

func (c *countedUsage) repeatedBy(messageID []byte, usage *jsonwalk.JSON) bool {
	return c != nil && len(c.text) > 0 && bytes.Equal(c.messageID, messageID) && bytes.HasPrefix(usage.Rest(), c.text)
}

// lastReply is the reply of the latest line. Each of its content blocks has a line.
type lastReply struct {
	Key      uint64 `json:"key"`
	At       int64  `json:"at"`
	Asked    int64  `json:"asked,omitempty"`
	Output   int64  `json:"output,omitempty"`
	Finished bool   `json:"finished,omitempty"`
	// Message and Prompt identify a reply that came through a relay. They are hashes of the message's id, without and
	// with the prompt's size.
	Message uint64 `json:"message,omitempty"`
	Prompt  uint64 `json:"prompt,omitempty"`
}

// entry holds the parts of a line that matter.
type entry struct {
	kind, stamp, cwd, uuid, version []byte
	entrypoint                      []byte
	requestID, requestRef           []byte
	session, originalSession        []byte
	agentID, agentType              []byte
	user, organization              []byte
	provider, credential            []byte
	quota                           []byte
	messageID, usage                []byte
	sidechain, finished, rewritten  bool
	reply                           attempt
	extras                          []attempt
}

// Line implements logs.Parser.
func (t *transcript) Line(line []byte, out *logs.Output) bool {
	var e entry
	j := jsonwalk.Open(line)
	for key := range j.Keys {
		switch string(key) {
		case "type":
			e.rewritten = e.messageID == nil && bytes.HasPrefix(e.version, []byte("2.0."))
			e.kind = j.Text()
			if !matters(e.kind, out) {
				return j.OK()
			}
		case "message":
			counted := &t.counted
			if out.Timing() { // a reply's last line tells how long it took
				counted = nil
			}
			if e.readMessage(&j, counted) {
				return j.OK()
			}
		case "attachment":
			if !t.readAttachment(&j, &e) {
				return j.OK()
			}
		default:
			e.read(key, &j)
		}
	}
	if !j.Whole() || e.kind == nil {
		return false
	}
	switch string(e.kind) {
	case "assistant":
		return t.count(&e, out)
	case "attachment":
		return e.reply.Sum() == 0 || t.count(&e, out)
	case "user", "api-request":
		t.Asked = logs.UnixMilli(e.stamp)
	case "api-request-route":
		t.readRoute(e.provider, e.credential)
	case "session-owner":
		if len(e.user) > 0 {
			t.Owner.Account = usage.AccountID(id, string(e.user), string(e.organization))
			t.Owner.Organization = spend.Fingerprint(string(e.organization))
		}
	}
	return true
}

// matters is false for most types of line. Some of those repeat usage that is counted where it arose.
func matters(kind []byte, out *logs.Output) bool {
	switch string(kind) {
	case "assistant", "session-owner", "api-request-route", "attachment":
		return true
	case "user", "api-request":
		return out.Timing()
	}
	return false
}

func (e *entry) read(key []byte, j *jsonwalk.JSON) {
	switch string(key) {
	case "timestamp":
		e.stamp = j.Text()
	case "cwd":
		e.cwd = j.Text()
	case "uuid":
		e.uuid = j.Text()
	case "version":
		e.version = j.Text()
	case "entrypoint":
		e.entrypoint = j.Text()
	case "requestId":
		e.requestID = j.Text()
	case "requestRef":
		e.requestRef = j.Text()
	case "sessionId":
		e.session = j.Text()
	case "requestSessionId":
		e.originalSession = j.Text()
	case "isSidechain":
		e.sidechain = string(j.Raw()) == "true"
	case "agentId":
		e.agentID = j.Text()
	case "attributionAgent":
		e.agentType = j.Text()
	case "accountUuid":
		e.user = j.Text()
	case "organizationUuid":
		e.organization = j.Text()
	case "provider":
		e.provider = j.Text()
	case "credential":
		e.credential = j.Text()
	case "quotaLimits":
		e.quota = j.Raw()
	}
}

func (t *transcript) count(e *entry, out *logs.Output) bool {
	at := logs.UnixMilli(e.stamp)
	who := t.stretchAt(at, t.onToken(e))
	out.Requester = who.Requester
	// A fork copies its parent's replies below its own header, which may name another account or key than theirs.
	copied := len(e.originalSession) > 0 && !bytes.Equal(e.originalSession, e.session)
	if limit, hit := limitHit(e.quota); hit && !copied && !who.Charged {
		limit.ReadAt = time.UnixMilli(at)
		out.Limit(limit)
	}
	if string(e.reply.model) == "<synthetic>" {
		return true
	}
	if e.reply.Sum() == 0 {
		out.Unmeasured(e.version)
		return true
	}
	if copied {
		e.session = e.originalSession
	}
	if e.rewritten && len(e.requestID) == 0 {
		// Early 2.0 releases give a fork's copies a new time and no request id. Only those have their type before their
		// message.
		out.Retire(e.promptKey(), at)
		return true
	}
	t.follow(e, at, out)
	t.label.Project = out.Project(e.cwd)
	t.label.Guessed = copied
	t.label.Headless = bytes.HasPrefix(e.entrypoint, []byte("sdk-"))
	logs.SetName(&t.label.Session, e.session)
	logs.SetName(&t.label.Agent, e.agent())

	// A cloud's replies can have the plain name of the model.
	charged := who.Charged || bytes.HasPrefix(e.messageID, []byte("msg_bdrk_")) ||
		bytes.HasPrefix(e.messageID, []byte("msg_vrtx_"))
	ok := true
	for i := range e.extras {
		if e.extras[i].model == nil {
			e.extras[i].model = e.reply.model
		}
		ok = t.countAttempt(t.Reply.Key+uint64(i)+1, &e.extras[i], charged, out) && ok
	}
	out.Took(t.Reply.Key, t.Reply.Asked, at)
	return t.countAttempt(t.Reply.Key, &e.reply, charged, out) && ok
}

func (e *entry) agent() []byte {
	switch {
	case !e.sidechain:
		return nil
	case len(e.agentType) > 0:
		return e.agentType
	case len(e.agentID) > 0:
		return e.agentID
	}
	return []byte("subagent")
}

func (t *transcript) countAttempt(key uint64, a *attempt, charged bool, out *logs.Output) bool {
	label := &t.label
	logs.SetName(&label.Model, a.model)
	label.Route, label.Runtime = route(label.Model)
	if charged && label.Route == spend.RoutePlan {
		label.Route = spend.RouteKey
	}
	label.Tier = ""
	label.Region = ""
	if string(a.speed) == "fast" {
		label.Tier = "fast"
	}
	if string(a.region) == "us" {
		label.Region = "us"
	}
	return out.Count(spend.Event{Key: key, At: t.Reply.At, Tokens: a.Tokens, Searches: a.searches}, label)
}

// follow sets t.Reply to the reply that the line belongs to. Its key is the same in every file. The request's id is
// left out of that, because a side question repeats a reply under a new one.
func (t *transcript) follow(e *entry, at int64, out *logs.Output) {
	next := lastReply{At: at, Asked: t.Asked, Output: e.reply.Output, Finished: e.finished}
	switch {
	case len(e.messageID) == 0 && len(e.requestID) == 0:
		next.Key = spend.Hash([]byte(id), e.uuid, e.stamp)
	case len(e.messageID) == 0:
		next.Key = spend.Hash([]byte(id), e.requestID)
	case len(e.requestID) > 0:
		next.Key = spend.Hash([]byte(id), e.messageID)
		t.counted = countedUsage{
			append(t.counted.messageID[:0], e.messageID...),
			append(t.counted.text[:0], e.usage...),
		}
	default:
		t.keyRelayed(e, &next, out)
	}
	if next.Key == t.Reply.Key && at >= t.Reply.At && at-t.Reply.At <= spend.LongestReply {
		next.At = t.Reply.At
		next.Asked = t.Reply.Asked
	} else {
		t.Asked = 0
	}
	t.Reply = next
}

func (e *entry) promptKey() uint64 {
	sizes := make([]byte, 0, 3*binary.MaxVarintLen64)
	for _, n := range [...]int64{e.reply.Input, e.reply.CacheRead, e.reply.CacheWrite + e.reply.CacheWrite1h} {
		sizes = binary.AppendVarint(sizes, n)
	}
	return spend.Hash([]byte(id), e.messageID, sizes)
}

// keyRelayed is for replies without a request id. Some relays give every reply the same
// message id, and some begin a reply with an estimate that differs in every count.
func (t *transcript) keyRelayed(e *entry, next *lastReply, out *logs.Output) {
	next.Message = spend.Hash(e.messageID)
	next.Prompt = e.promptKey()
	last := t.Reply
	switch {
	case len(e.requestRef) > 0: // newer clients give each request an id of their own
		next.Key = spend.Hash([]byte(id), e.messageID, e.requestRef)
		for i := range uint64(1 + len(e.extras)) {
			out.Retire(next.Prompt+i, next.At) // as rules 0 counted it
		}
	case next.Prompt == last.Prompt && last.Finished && next.Output != last.Output:
		next.Key = spend.Hash([]byte(id), e.messageID, e.stamp)
	case next.Prompt == last.Prompt:
		next.Key = last.Key
	default:
		next.Key = next.Prompt
		if next.Message == last.Message && !last.Finished && last.Output <= 1 {
			out.Discard(last.Key, last.At) // it was an estimate
			next.Asked = last.Asked
		}
	}
}

// route tells who served a request from the model's name.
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
