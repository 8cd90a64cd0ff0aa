package guard

import (
	"slices"

	"brimline/app/config"
)

// spentPercent is the figure from which one more request may be charged to the wallet.
const spentPercent = 99

// Call is what an agent is about to do.
type Call int

// The kinds of call.
const (
	// CallWork is a tool call, a script's prompt or a background agent's report.
	CallWork Call = iota
	// CallTyped is a prompt from a person.
	CallTyped
	// CallOwn only asks or tells Brimline something.
	CallOwn
)

// Action is what a hook does with a call.
type Action int

// The actions. The call goes ahead with all but ActionHold and ActionStop.
const (
	ActionPass Action = iota
	ActionWarn
	ActionTellNoReadings
	ActionTellPaused
	ActionHold
	ActionStop
)

// Act is the hook's decision. The entry is the one that the session follows, as of now.
func (e Entry) Act(call Call, mode config.GuardMode) Action {
	switch {
	case e.Phase == PhaseWarning:
		return ActionWarn
	case e.State == StateUnknown:
		return ActionTellNoReadings
	case e.State != StatePause || call == CallOwn:
		return ActionPass
	case call == CallTyped && !e.wouldBill():
		// People must be able to talk to their agent, if only to ask what it was doing.
		return ActionTellPaused
	case call == CallTyped || mode == config.ModeStop:
		return ActionStop
	}
	return ActionHold
}

// wouldBill reports that a limit behind the pause is spent, and that use beyond it is charged.
func (e Entry) wouldBill() bool { return e.charges() && e.spent() }

// spent reports that a limit behind the pause has no room left for an allowance.
func (s Status) spent() bool {
	return slices.ContainsFunc(s.Limits, func(l LimitStatus) bool {
		return l.Percent >= spentPercent && slices.Contains(s.PauseLimits, l.Name)
	})
}

// charges reports that use beyond the account's limits is charged.
func (e Entry) charges() bool { return e.ExtraUsage != nil && e.ExtraUsage.Enabled }
