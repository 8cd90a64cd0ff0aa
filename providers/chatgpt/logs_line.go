package chatgpt

import (
	"cmp"

	"brimline/app/spend"
	"brimline/providers/internal/logs"
)

// rollout parses one thread's file. A fork or subagent may begin with a replay
// of its parent under new timestamps, which counts for nothing here.
type rollout struct {
	Thread  string      `json:"thread,omitempty"`
	Created int64       `json:"created,omitempty"` // Unix seconds
	Service string      `json:"service,omitempty"` // the model provider's id
	Label   spend.Label `json:"label"`
	// HasRecords means that token_count lines only repeat the usage records.
	HasRecords bool   `json:"records,omitempty"`
	Replaying  bool   `json:"replaying,omitempty"`
	RunningSum uint64 `json:"sum,omitempty"` // a hash of the last total_token_usage

	label spend.Label // Label, with the model of the reply at hand
}

// Line implements logs.Parser.
func (r *rollout) Line(line []byte, out *logs.Output) bool {
	var stamp, kind, payload []byte
	j := logs.Open(line)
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
	j = logs.Open(payload)
	return payload == nil || r.payload(kind, stamp, &j, out)
}

func (r *rollout) payload(kind, stamp []byte, j *logs.JSON, out *logs.Output) bool {
	switch string(kind) {
	case "session_meta":
		r.readMeta(stamp, j, out)
	case "turn_context":
		r.readTurn(j, out)
	case "token_usage_record":
		return r.countRecord(stamp, j, out)
	case "event_msg":
		return r.readEvent(stamp, j, out)
	}
	return j.OK()
}

func (r *rollout) readMeta(stamp []byte, j *logs.JSON, out *logs.Output) {
	var meta rollout
	var user, workspace, parent string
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
		case "history_mode":
			meta.HasRecords = string(j.Text()) == "paginated"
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
		meta.Created, meta.Label.Session = logs.UnixMilli(stamp)/1000, cmp.Or(meta.Label.Session, parent, meta.Thread)
		if user != "" && workspace != "" {
			meta.Label.Account = accountID(user, workspace)
		}
		*r = meta
	}
}

func (r *rollout) readTurn(j *logs.JSON, out *logs.Output) {
	for key := range j.Keys {
		switch string(key) {
		case "model":
			logs.SetName(&r.Label.Model, j.Text())
		case "cwd":
			r.Label.Project = out.Project(j.Text())
		}
	}
}

func (r *rollout) readEvent(stamp []byte, j *logs.JSON, out *logs.Output) bool {
	var kind, turn []byte
	var startedAt int64
	var count tokenCount
	for key := range j.Keys {
		switch string(key) {
		case "type":
			switch kind = j.Text(); string(kind) {
			case "token_count", "task_started", "thread_settings_applied":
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
			count.limits.read(j)
		}
	}
	switch {
	case !j.OK():
		return false
	case string(kind) == "token_count":
		return r.countEvent(stamp, &count, out)
	case string(kind) == "task_started" && r.Replaying:
		r.Replaying = !r.isOwnTurn(string(turn), startedAt)
	}
	return true
}

// isOwnTurn reports whether a turn is younger than the thread. Version 7 UUIDs sort by time.
func (r *rollout) isOwnTurn(turn string, startedAt int64) bool {
	isV7 := func(id string) bool { return len(id) == 36 && id[14] == '7' }
	if isV7(turn) && isV7(r.Thread) {
		return turn > r.Thread
	}
	return startedAt >= r.Created
}

func (r *rollout) readSettings(j *logs.JSON) {
	r.Label.Tier = ""
	for key := range j.Keys {
		if string(key) == "service_tier" {
			logs.SetName(&r.Label.Tier, j.Text())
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
