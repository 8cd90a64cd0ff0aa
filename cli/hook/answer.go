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

func pauseText(e guard.Entry, now time.Time) string {
	return fmt.Sprintf("Brimline's guard has paused %s until %s, for the %s.", e.Name, text.Clock(*e.ResumeAt, now), e.PauseReason.Words())
}

// stop refuses the call and ends the turn. A background agent's report is let through, since refusing would lose it.
func (h *Hook) stop(e guard.Entry, now time.Time) {
	if h.call.Event == onPrompt {
		return
	}
	var a answer
	if h.client.Hooks.EndsTurn {
		a.Continue, a.StopReason = new(false), pauseText(e, now)+" After that, run /usage-guard resume."
	}
	if h.call.Event == beforeTool {
		a.Specific = eventAnswer{Event: beforeTool, Decision: "deny", Reason: pauseText(e, now) + " Do not try again or use another tool. End your turn now."}
	}
	h.print(a)
}

// warn tells the agent to save a checkpoint, once for each agent and window.
func (h *Hook) warn(e guard.Entry, now time.Time) {
	if !h.Guard.MarkOnce(fmt.Sprint("warning ", h.session, h.call.Agent, e.FiveHour.WarnedFor.Unix(), e.Weekly.WarnedFor.Unix()), now) {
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
		h.print(answer{Message: "Brimline's guard has no recent reading of this account, so work goes on and may reach the limit. " +
			"`brimline guard status` says why."})
	}
}
