package chatgpt

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"brimline/app/jsonwalk"
	"brimline/app/spend"
	"brimline/providers/internal/field"
	"brimline/providers/internal/logs"
)

const (
	maxReplaySeconds    = 3
	firstMinorWithTurns = 100
)

// rollout parses one thread's file. A fork or subagent may begin with a replay
// of its parent under new timestamps, which counts for nothing here.
type rollout struct {
	Thread  string      `json:"thread,omitempty"`
	Service string      `json:"service,omitempty"` // the model provider's id
	Label   spend.Label `json:"label"`
	Version string      `json:"version,omitempty"`
	// Creator is who began the thread. A running Codex keeps the sign-in that it has, so a new sign-in in its folder
	// counts only from the next Turn.
	Creator spend.Requester `json:"creator,omitzero"`
	Turn    int64           `json:"turn,omitempty"` // when it began, in Unix milliseconds
	// Reset is when the plan's longest window ends, in Unix seconds, as last logged in the Turn that is ResetTurn.
	Reset     int64 `json:"reset,omitempty"`
	ResetTurn int64 `json:"reset_turn,omitempty"`
	// Unsettled are the turn's replies from before its first limits. Only those limits tell whose plan is in use, so
	// the replies are counted again when they come.
	Unsettled []record `json:"unsettled,omitempty"`
	// HasRecords means that this turn's token_count lines only repeat its usage records.
	HasRecords bool   `json:"records,omitempty"`
	Replaying  bool   `json:"replaying,omitempty"`
	Total      []byte `json:"total,omitempty"` // the last total_token_usage
	// InheritsTotal marks a fork that starts from its parent's total, which its own file does not give.
	InheritsTotal bool `json:"inherits,omitempty"`
	// Waiting means that the model has not answered the latest input, which came at Asked.
	Waiting bool  `json:"waiting,omitempty"`
	Asked   int64 `json:"asked,omitempty"`
	// Began and Answered are the times of the latest request and reply.
	Began    int64 `json:"began,omitempty"`
	Answered int64 `json:"answered,omitempty"`

	label spend.Label // Label, with the model of the reply at hand
	// limits are the last rate_limits, which seldom change from one reply to the next.
	limits     loggedLimits
	limitsText []byte
}

// Line implements logs.Parser.
func (r *rollout) Line(line []byte, out *logs.Output) bool {
	var stamp, kind, payload []byte
	j := jsonwalk.Open(line)
	for key := range j.Keys {
		switch string(key) {
		case "timestamp":
			stamp = j.Text()
		case "type":
			kind = j.Text()
		case "payload":
			// Codex writes the payload last, so most of it need never be looked at.
			if stamp != nil && kind != nil {
				return r.payload(kind, stamp, &j, out)
			}
			payload = j.Raw()
		}
	}
	if !j.Whole() || kind == nil {
		return false
	}
	j = jsonwalk.Open(payload)
	return payload == nil || r.payload(kind, stamp, &j, out)
}

func (r *rollout) payload(kind, stamp []byte, j *jsonwalk.JSON, out *logs.Output) bool {
	out.Requester = r.Creator
	out.SignedInAt = r.Turn
	switch string(kind) {
	case "session_meta":
		r.readMeta(stamp, j, out)
	case "turn_context":
		r.readTurn(j, out)
	case "response_item":
		r.readItem(stamp, j, out)
	case "token_usage_record":
		return r.countRecord(stamp, j, out)
	case "event_msg":
		return r.readEvent(stamp, j, out)
	}
	return j.OK()
}

func (r *rollout) readMeta(stamp []byte, j *jsonwalk.JSON, out *logs.Output) {
	var meta rollout
	var user, workspace, parent, originator string
	var source gjson.Result
	var namesCreator bool
	for key := range j.Keys {
		switch string(key) {
		case "id":
			logs.SetName(&meta.Thread, j.Text())
		case "session_id":
			logs.SetName(&meta.Label.Session, j.Text())
		case "parent_thread_id":
			logs.SetName(&parent, j.Text())
		case "cwd":
			meta.Label.Project = out.Project(j.Text())
		case "model_provider":
			logs.SetName(&meta.Service, j.Text())
		case "forked_from_id":
			meta.Replaying = j.Text() != nil
		case "history_base":
			meta.InheritsTotal = string(j.Raw()) != "null"
		case "source":
			source = gjson.ParseBytes(j.Raw())
		case "originator":
			originator = string(j.Text())
		case "cli_version":
			logs.SetName(&meta.Version, j.Text())
		case "account_scoped":
			namesCreator = true
		case "creator_user_id":
			user = string(j.Text())
		case "creator_account_id":
			workspace = string(j.Text())
		}
	}
	switch {
	case !j.OK():
	case r.Thread != "":
		r.Replaying = r.Replaying || meta.Thread != r.Thread
	default:
		meta.Creator = spend.Requester{
			Since:  logs.UnixMilli(stamp),
			APIKey: namesCreator && user == "" && workspace == "",
		}
		if user != "" && workspace != "" {
			meta.Creator.Account = accountID(user, workspace)
		}
		meta.Label.Headless = source.Str == "exec" || strings.HasPrefix(originator, "codex_exec") ||
			strings.HasPrefix(originator, "codex_sdk")
		meta.placeInSession(parent, source.Get("subagent"))
		meta.Replaying = meta.Replaying || parent != "" ||
			(source.Get("subagent.thread_spawn").Exists() && logsTurns(meta.Version))
		*r = meta
	}
}

// logsTurns is false for a version that writes no task_started, and so could never be seen to end a replay.
func logsTurns(version string) bool {
	var minor int
	_, err := fmt.Sscanf(version, "0.%d", &minor)
	return err != nil || minor >= firstMinorWithTurns
}

// placeInSession puts a subagent in the session of the thread that started it.
func (r *rollout) placeInSession(parent string, subagent gjson.Result) {
	parent = cmp.Or(parent, field.Name(subagent.Get("thread_spawn.parent_thread_id")))
	if r.Label.Session == "" || r.Label.Session == r.Thread {
		r.Label.Session = cmp.Or(parent, r.Thread)
	}
	if parent != "" || subagent.Exists() {
		r.Label.Agent = cmp.Or(field.Name(subagent), field.Name(subagent.Get("thread_spawn.agent_role")), r.Thread)
	}
}

// readItem notes whose turn it is to speak: the model's, or the user's and the tools'.
func (r *rollout) readItem(stamp []byte, j *jsonwalk.JSON, out *logs.Output) {
	var kind, role []byte
	for key := range j.Keys {
		switch string(key) {
		case "type":
			kind = j.Text()
		case "role":
			role = j.Text()
		}
		if role != nil || (kind != nil && string(kind) != "message") {
			break
		}
	}
	startsReply := r.Waiting || string(role) == "assistant"
	r.Waiting = string(role) != "assistant" && string(kind) != "reasoning" && !bytes.HasSuffix(kind, []byte("_call"))
	if startsReply && !r.Waiting && !r.Replaying && !r.HasRecords {
		out.Unmeasured([]byte(r.Version))
	}
	if out.Timing() && r.Waiting {
		r.Asked = logs.UnixMilli(stamp)
	} else if out.Timing() {
		r.Began = r.Asked
		r.Answered = logs.UnixMilli(stamp)
	}
}

func (r *rollout) readTurn(j *jsonwalk.JSON, out *logs.Output) {
	for key := range j.Keys {
		switch string(key) {
		case "model":
			logs.SetName(&r.Label.Model, j.Text())
		case "cwd":
			r.Label.Project = out.Project(j.Text())
		}
	}
}

func (r *rollout) readEvent(stamp []byte, j *jsonwalk.JSON, out *logs.Output) bool {
	var kind, turn []byte
	var startedAt int64
	var count tokenCount
	for key := range j.Keys {
		switch string(key) {
		case "type":
			kind = j.Text()
			switch string(kind) {
			case "token_count", "task_started", "thread_settings_applied":
			case "turn_aborted", "error":
				out.Interrupted()
				return j.OK()
			default:
				return j.OK()
			}
		case "turn_id":
			turn = j.Text()
		case "started_at":
			startedAt = j.Count()
		case "thread_settings":
			r.readSettings(j)
		case "info":
			count.readInfo(j)
		case "rate_limits":
			count.limits = &r.limits
			if j.Changed(&r.limitsText) {
				text := jsonwalk.Open(r.limitsText)
				r.limits = loggedLimits{}
				r.limits.read(&text)
			}
		}
	}
	switch {
	case !j.OK():
		return false
	case string(kind) == "token_count":
		return r.countEvent(stamp, &count, out)
	case string(kind) == "task_started":
		r.Replaying = r.Replaying && !r.isOwnTurn(string(turn), startedAt)
		r.Turn = logs.UnixMilli(stamp)
		r.Unsettled = nil
		r.HasRecords = false // another version may have resumed the thread
	}
	return true
}

// isOwnTurn reports whether a turn is younger than the thread. Version 7 UUIDs sort by time.
func (r *rollout) isOwnTurn(turn string, startedAt int64) bool {
	isV7 := func(id string) bool { return len(id) == 36 && id[14] == '7' }
	if isV7(turn) && isV7(r.Thread) {
		return turn > r.Thread
	}
	// When Codex migrates an old file, it invents a turn around the parent's replayed lines, dated when they were
	// replayed. That turn must not pass for the thread's own.
	if strings.HasPrefix(turn, "rollout-") {
		startedAt -= maxReplaySeconds
	}
	return startedAt >= r.Creator.Since/1000
}

func (r *rollout) readSettings(j *jsonwalk.JSON) {
	r.Label.Tier = ""
	for key := range j.Keys {
		switch string(key) {
		case "service_tier":
			logs.SetName(&r.Label.Tier, j.Text())
		case "model_provider_id":
			logs.SetName(&r.Service, j.Text())
		}
	}
	switch r.Label.Tier {
	case "default", "auto", "standard":
		r.Label.Tier = ""
	case "fast":
		r.Label.Tier = "priority"
	}
}

func (r *rollout) route(model string) (spend.Route, string) {
	switch r.Service {
	case "", "openai":
		return spend.RoutePlan, ""
	case "ollama", "oss":
		return logs.ServedBy(logs.Ollama, model)
	case "lmstudio":
		return logs.ServedBy(logs.LMStudio, model)
	}
	return spend.RouteOther, ""
}
