package hook

import (
	"context"
	"encoding/json"
	"fmt"
	"syscall"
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
	_ = json.NewEncoder(h.Out).Encode(a) // This fails only if the client has gone, and then nobody can be told.
}

func (h *Hook) answer(e guard.Entry, action guard.Action, now time.Time) {
	switch action {
	case guard.ActionWarn:
		h.warn(e, now)
	case guard.ActionTellNoReadings:
		h.reportNoReadings(e, now)
	case guard.ActionTellPaused:
		h.print(answer{Message: pauseText(e, now) + " The agent's next tool call will wait. " + h.wayOn(e)})
	case guard.ActionStop:
		h.notePaused()
		h.stop(pauseText(e, now), h.wayOn(e), "After the pause, run /usage-guard resume.")
		if h.timedOut(now) {
			h.interrupt(syscall.SIGINT)
		}
	case guard.ActionPass, guard.ActionHold:
		h.reportDamage()
	}
}

func pauseText(e guard.Entry, now time.Time) string {
	return fmt.Sprintf("Brimline's guard has paused %s %s.", e.Name, e.PauseWords(now))
}

// wayOn tells the person in front of the agent how this one session can go on.
func (h *Hook) wayOn(e guard.Entry) string {
	aim, arguments := e.AllowWords()
	return fmt.Sprintf("%s, type `! %s %s`.", aim, h.ShellName(), arguments)
}

// reportDamage tells each session once that the guard is off because its file was damaged. The first session to notice
// also sends a desktop notification, since the user may be away from every agent.
func (h *Hook) reportDamage() {
	if !h.arming.Damaged() {
		return
	}
	now := h.Host.Now()
	topic := fmt.Sprint("damage ", h.arming.DamagedAt.UnixNano())
	if h.HookRecords().MarkOnce(topic, now) {
		h.Notify(context.Background(), "The guard was lost", guard.DamageWords)
	}
	if h.HookRecords().MarkOnce(topic+h.session, now) {
		h.print(answer{Message: "Brimline: " + guard.DamageWords})
	}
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

// warn tells each agent once in a window to save a checkpoint, and tells the person once for the whole session.
func (h *Hook) warn(e guard.Entry, now time.Time) {
	windows := []string{"warning", h.session}
	for _, gauge := range e.Gauges {
		if gauge.Warning && (gauge.Reserve != "") == e.NearReserve {
			windows = append(windows, fmt.Sprint(gauge.Reserve, gauge.WarnedFor.Unix()))
		}
	}
	topic := text.Join(" ", windows...)
	if !h.HookRecords().MarkOnce(topic+" agent "+h.call.Agent, now) {
		return
	}
	news := fmt.Sprintf("%s is %s (%s), and work will be paused soon.", e.Name, e.NearWords(), e.Figures())
	a := answer{Specific: eventAnswer{Event: h.call.Event, Context: fmt.Sprintf(
		"Brimline's usage guard: %s Save your progress now with `%s guard checkpoint --done '...' --next '...'`. "+
			"Then carry on, but start nothing large, such as new subagents.",
		news, shell.Quote(h.Host.Executable))}}
	if h.HookRecords().MarkOnce(topic, now) {
		a.Message = "Brimline: " + news + " The agent was asked to save its progress."
	}
	h.print(a)
}

// reportNoReadings tells the user once each time that the readings stop.
func (h *Hook) reportNoReadings(e guard.Entry, now time.Time) {
	if e.Phase == guard.PhaseWaiting && usage.Age(e.Since, now) < guard.FirstReadingWait {
		return
	}
	if h.HookRecords().MarkOnce(fmt.Sprint("blind ", h.session, e.ValidUntil), now) {
		h.print(answer{Message: "Brimline's guard has no recent reading of this account, so work goes on and may " +
			"reach the limit. `brimline guard status` says why."})
	}
}
