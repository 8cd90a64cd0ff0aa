package hook

import (
	"encoding/json"
	"fmt"
	"time"

	"brimline/app/guard"
	"brimline/app/shell"
	"brimline/app/text"
	"brimline/app/usage"
)

// answer is a hook's output. It has no way to say "allow", which would skip the user's permission check.
type answer struct {
	Message    string      `json:"systemMessage,omitempty"` // for the user
	Continue   *bool       `json:"continue,omitempty"`
	StopReason string      `json:"stopReason,omitempty"`
	Decision   string      `json:"decision,omitempty"` // "block" drops a prompt
	Reason     string      `json:"reason,omitempty"`
	Specific   eventAnswer `json:"hookSpecificOutput,omitzero"`
}

type eventAnswer struct {
	Event    string `json:"hookEventName"`
	Context  string `json:"additionalContext,omitempty"` // for the model
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
}

func (h *Hook) print(a answer) {
	_ = json.NewEncoder(h.Out).Encode(a) // the client has gone
}

func (h *Hook) answer(e guard.Entry, action guard.Action, now time.Time) {
	switch action {
	case guard.ActionWarn:
		h.warn(e, now)
	case guard.ActionTellNoReadings:
		h.reportNoReadings(e, now)
	case guard.ActionTellPaused:
		h.print(answer{Message: pauseText(e, now) + " " + guard.WayOn})
	case guard.ActionStop:
		h.stop(pauseText(e, now), guard.WayOn, "After that, run /usage-guard resume.")
	case guard.ActionPass, guard.ActionHold:
	}
}

func pauseText(e guard.Entry, now time.Time) string {
	return fmt.Sprintf("Brimline's guard has paused %s %s.", e.Name, e.UntilWords(now))
}

// stop refuses the call and ends the turn. A background agent's report is not dropped, since that would lose it.
func (h *Hook) stop(why, wayOn, later string) {
	var a answer
	switch {
	case h.call.fromUser():
		a.Decision = "block"
		a.Reason = why + " The prompt was not sent. " + wayOn
	case h.call.Event == onPrompt:
		a.Message = why
	case h.client.Hooks.EndsTurn:
		a.Continue = new(false)
		a.StopReason = text.Join(" ", why, later, wayOn)
	}
	if h.call.Event == beforeTool {
		a.Specific = eventAnswer{
			Event:    beforeTool,
			Decision: "deny",
			Reason:   why + " Do not try again or use another tool. End your turn now.",
		}
	}
	h.print(a)
}

// warn tells the agent to save a checkpoint, once for each agent and window.
func (h *Hook) warn(e guard.Entry, now time.Time) {
	topic := []any{"warning ", h.session, h.call.Agent}
	for _, gauge := range e.All() {
		topic = append(topic, gauge.WarnedFor.Unix())
	}
	if !h.Guard.MarkOnce(fmt.Sprint(topic...), now) {
		return
	}
	h.print(answer{Specific: eventAnswer{Event: h.call.Event, Context: fmt.Sprintf(
		"Brimline's usage guard: %s is near its limit (%s), and work will be paused soon. Save your progress now with "+
			"`%s guard checkpoint --done '...' --next '...'`. Then carry on, but start nothing large, such as new subagents.",
		e.Name, e.Figures(), shell.Quote(h.Host.Executable))}})
}

// reportNoReadings tells the user once each time that the readings stop.
func (h *Hook) reportNoReadings(e guard.Entry, now time.Time) {
	if e.Phase == guard.PhaseWaiting && usage.Age(e.Since, now) < guard.FirstReadingWait {
		return
	}
	if h.Guard.MarkOnce(fmt.Sprint("blind ", h.session, e.ValidUntil), now) {
		h.print(
			answer{
				Message: "Brimline's guard has no recent reading of this account, so work goes on and may reach the limit. " +
					"`brimline guard status` says why.",
			},
		)
	}
}
