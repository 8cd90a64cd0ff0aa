package local

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"brimline/app/jsonwalk"
	"brimline/app/spend"
	"brimline/providers/internal/field"
	"brimline/providers/internal/logs"
)

// studioChat parses a conversation of LM Studio's own window.
type studioChat struct{}

// Line implements logs.Parser. Every version of a message counts, since each was generated.
func (*studioChat) Line(document []byte, out *logs.Output) bool {
	chat, ok := field.Object(document)
	for _, message := range chat.Get("messages").Array() {
		for _, version := range message.Get("versions").Array() {
			for _, step := range version.Get("steps").Array() {
				ok = countStep(step, out) && ok
			}
		}
	}
	return ok
}

func countStep(step gjson.Result, out *logs.Output) bool {
	info := step.Get("genInfo")
	stepID := step.Get("stepIdentifier").Str
	event := spend.Event{Key: spend.Hash([]byte(logs.LMStudio), []byte(stepID))}
	if !info.Get("stats").IsObject() {
		return true
	}
	stats := jsonwalk.Open([]byte(info.Get("stats").Raw))
	stats.AddCounts([]string{"promptTokensCount", "predictedTokensCount"}, &event.Input, &event.Output)
	started, _, _ := strings.Cut(stepID, "-")
	event.At, _ = strconv.ParseInt(started, 10, 64)
	model := cmp.Or(field.Name(info.Get("identifier")), field.Name(info.Get("indexedModelIdentifier")))
	return stats.OK() && out.Count(event, &spend.Label{Route: spend.RouteLocal, Model: model})
}
