package claude

import (
	"bytes"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/jsonwalk"
	"brimline/app/spend"
	"brimline/app/usage"
	"brimline/providers/internal/field"
)

// attempt is a usage object: a reply's own, or one of its iterations.
type attempt struct {
	spend.Tokens
	kind, model, speed, region []byte
	searches                   int64
	nested                     bool // true for an iteration, which has no iterations of its own
}

// readMessage stops early at a usage that only repeats the counted one.
func (e *entry) readMessage(j *jsonwalk.JSON, counted *countedUsage) (repeats bool) {
	for key := range j.Keys {
		switch string(key) {
		case "id":
			e.messageID = j.Text()
		case "model":
			e.reply.model = j.Text()
		case "stop_reason":
			e.finished = j.Text() != nil
		case "usage":
			if counted.repeatedBy(e.messageID, j) {
				return true
			}
			start := j.Rest()
			e.extras = e.reply.read(j)
			e.usage = start[:len(start)-len(j.Rest())]
		}
	}
	return false
}

// read returns the iterations that the usage's own counts leave out.
func (a *attempt) read(j *jsonwalk.JSON) (extras []attempt) {
	var written int64
	for key := range j.Keys {
		switch string(key) {
		case "input_tokens":
			a.Input = j.Count()
		case "output_tokens":
			a.Output = j.Count()
		case "cache_read_input_tokens":
			a.CacheRead = j.Count()
		case "cache_creation_input_tokens":
			written = j.Count()
		case "cache_creation":
			j.AddCounts(
				[]string{"ephemeral_5m_input_tokens", "ephemeral_1h_input_tokens"},
				&a.CacheWrite,
				&a.CacheWrite1h,
			)
		case "server_tool_use":
			j.AddCounts([]string{"web_search_requests"}, &a.searches)
		case "speed":
			a.speed = j.Text()
		case "inference_geo":
			a.region = j.Text()
		case "type":
			a.kind = j.Text()
		case "model":
			a.model = j.Text()
		case "iterations":
			if !a.nested {
				extras = readExtras(j)
			}
		}
	}
	// Writes that the breakdown does not account for are five-minute ones.
	a.CacheWrite = max(a.CacheWrite, written-a.CacheWrite1h)
	return extras
}

func readExtras(j *jsonwalk.JSON) (extras []attempt) {
	var attempts, abandoned []attempt
	for range j.Items {
		iteration := attempt{nested: true}
		iteration.read(j)
		switch string(iteration.kind) {
		case "advisor_message", "compaction":
			if iteration.Sum() > 0 {
				extras = append(extras, iteration)
			}
		case "fallback_message":
			// Another model's attempt before this one is billed if it wrote any output.
			for _, a := range attempts {
				if a.Output > 0 && !bytes.Equal(a.model, iteration.model) {
					abandoned = append(abandoned, a)
				}
			}
			attempts = []attempt{iteration}
		case "message":
			if iteration.model != nil {
				attempts = append(attempts, iteration)
			}
		}
	}
	return append(extras, abandoned...)
}

// limitHit reads the quotaLimits of a refused request, which say that a window is spent until its reset.
func limitHit(quotaLimits []byte) (usage.Limit, bool) {
	if quotaLimits == nil {
		return usage.Limit{}, false
	}
	quota := gjson.ParseBytes(quotaLimits)
	for _, w := range windows {
		if quota.Get("status").Str == "rejected" && quota.Get("rateLimitType").Str == w.name {
			w.Percent = new(100.0)
			w.ResetsAt = field.Unix(quota.Get("resetsAt"), time.Second)
			return w.Limit, !w.ResetsAt.IsZero()
		}
	}
	return usage.Limit{}, false
}
