package limits

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"brimline/app/pick"
	"brimline/app/report"
	"brimline/app/text"
	"brimline/app/usage"
)

// Action is the one thing that the caller should do.
type Action string

// The actions.
const (
	ActionGoOn      Action = "go_on"
	ActionKeepSmall Action = "keep_small"
	ActionWait      Action = "wait"
	ActionHandOver  Action = "hand_over"
	// ActionCheck means that too little is known to advise.
	ActionCheck Action = "check"
)

// Left is what may still be used of one of the caller's own windows.
type Left struct {
	Window string      `json:"window"`
	Points *float64    `json:"points" jsonschema:"Beside reserves, running jobs and the guard's threshold."`
	Basis  usage.Basis `json:"basis"`
	Until  *time.Time  `json:"until"`
}

// action decides what the user of the main plan should do, and says it.
func (v View) action(main usage.NamedAccount) (Action, string) {
	j := main.Judge(v.Now)
	room, found := v.Pick()
	fits := main.LargestJob(v.Now)
	switch {
	case j.Verdict == usage.VerdictGo, j.Room && main.Need > 0:
		return ActionGoOn, "Go on."
	case found && room.ID != main.ID:
		return ActionHandOver, v.handOver(room, j.Verdict)
	case found && room.Idle:
		return ActionGoOn, "Go on: it has been idle here since, so it probably has room."
	case j.Verdict == usage.VerdictWatch && j.Cause != usage.CauseOutage && fits > 0:
		return ActionKeepSmall, "Keep it small: start nothing long or parallel."
	case j.Verdict == usage.VerdictCheck:
		return ActionCheck, "Tell the user that its room is not known, and keep it small meanwhile."
	}
	next, at := pick.FirstToClear(v.Candidates(), v.Now)
	wait := "Wait, and tell the user: no time is known at which a plan will have room."
	if !at.IsZero() {
		wait = fmt.Sprintf("Wait until %s, when %s will have room.", text.Clock(at, v.Now), next.Name)
	}
	return ActionWait, strings.Join(append([]string{wait}, v.unchecked()...), " ")
}

func (v View) handOver(room pick.Room, verdict usage.Verdict) string {
	work := "Hand over"
	if verdict == usage.VerdictWatch {
		work = "Hand long or parallel work over"
	}
	advice := fmt.Sprintf("%s to %s (%s)", work, room.Name, roomWords(room, v.Now))
	command := v.StartCommand(room.NamedAccount)
	if command != "" {
		advice += " with `" + command + "`"
	}
	return advice + "."
}

// ownWindows are the short and the long window that leave the account the least.
func ownWindows(account usage.NamedAccount, now time.Time) (own []usage.Headroom) {
	headrooms := account.Headrooms(now)
	for _, short := range []bool{true, false} {
		var least *usage.Headroom
		for _, h := range headrooms {
			if h.Limit.Short() == short && (least == nil || h.Left() < least.Left()) {
				least = &h
			}
		}
		if least != nil {
			own = append(own, *least)
		}
	}
	return own
}

func (v View) left(main usage.NamedAccount) []Left {
	all := []Left{}
	for _, h := range ownWindows(main, v.Now) {
		left := Left{Window: h.Limit.Title(), Basis: h.Used.Basis, Until: report.Stamp(h.Limit.EndsAt(v.Now))}
		if h.Used.Basis != usage.BasisUnknown {
			left.Points = new(h.Left())
		}
		all = append(all, left)
	}
	return all
}

// standing is "Claude has 18 points left of its 5h window until 18:32, and 60 points of its week until Fri 10:00."
// It leads with the cause of the verdict where those figures do not show it.
func (v View) standing(main usage.NamedAccount) string {
	j := main.Judge(v.Now)
	var parts, unknown []string
	for _, h := range ownWindows(main, v.Now) {
		if h.Used.Basis == usage.BasisUnknown {
			unknown = append(unknown, unknownWords(h.Limit, v.Now))
			continue
		}
		amount := report.LeftWords(h)
		if len(parts) == 0 {
			amount += " left"
		}
		part := text.Join(" ", amount+" of its "+report.WindowNoun(h.Limit), report.UntilWords(h.Limit, v.Now))
		parts = append(parts, part)
	}
	figures := text.Join(" ", strings.Join(parts, ", and ")+".", strings.Join(unknown, " "))
	switch {
	case len(parts) == 0 || j.Cause == usage.CauseSignIn || j.Cause == usage.CauseNoFigure:
		return v.Judgement(main)
	case j.Cause == usage.CauseOldFigure:
		return fmt.Sprintf("When read %s, %s had %s", text.AgoExact(j.Limit.ReadAt, v.Now), main.Name, figures)
	case j.Cause == usage.CauseTooBig:
		return fmt.Sprintf("A job of %s does not fit: %s has %s", report.PointsWords(main.Need), main.Name, figures)
	case j.Cause == usage.CauseHot:
		return fmt.Sprintf("%s It has %s", v.plainJudgement(main), figures)
	case report.Noted(j.Cause):
		return fmt.Sprintf("%s It has %s", v.Judgement(main), figures)
	}
	return main.Name + " has " + figures
}

// unknownWords says why a window has no figure.
func unknownWords(l usage.Limit, now time.Time) string {
	if l.HasReset(now) {
		return "Its " + report.WindowNoun(l) + " has reset, and no reading has given a figure for it since."
	}
	return "The last reading gave no current figure for its " + report.WindowNoun(l) + "."
}

// noRoom says that there is no pick, what would fit, and when there will be one.
func (v View) noRoom() string {
	candidates := v.Candidates()
	sentence := v.noPlan()
	if slices.ContainsFunc(v.Visible, v.outOfReach) {
		sentence += " that can be used here"
	}
	sentence += " " + v.LacksRoomWords()
	small := v.smallJob()
	switch {
	case v.Need > 0:
		sentence += " for " + report.PointsWords(v.Need)
	case small != "":
		sentence += " for long work"
	}
	sentences := slices.Concat([]string{sentence + " now.", small}, v.unchecked())
	next, at := pick.FirstToClear(candidates, v.Now)
	if !at.IsZero() {
		when := fmt.Sprintf("in %s, at %s", text.Span(at.Sub(v.Now)), text.Clock(at, v.Now))
		sentences = append(sentences, next.Name+" will have room "+when+".")
	}
	return text.Join(" ", slices.Concat(sentences, v.leftOut())...)
}

func (v View) noPlan() string {
	switch {
	case len(v.Catalog) == 1: // The others were not asked about.
		return "No " + v.Catalog[0].Name + " plan"
	case v.NarrowedByModel():
		return "No plan with that model"
	case len(v.NotCounted) > 0:
		return "No counted plan"
	}
	return "No plan"
}

// smallJob names the largest job that fits on a plan that is too far along for work of unknown size.
func (v View) smallJob() string {
	usable := pick.Usable(v.Candidates(), v.Now)
	if len(usable) == 0 {
		return ""
	}
	best := slices.MaxFunc(usable, func(a, b pick.Room) int { return int(a.LargestJob(v.Now) - b.LargestJob(v.Now)) })
	size := report.PointsWords(best.LargestJob(v.Now))
	// Beside the points that are left of a day, a bare number would seem to count the same thing.
	if !slices.ContainsFunc(best.Limits, func(l usage.Limit) bool { return l.Window() == usage.WindowSession }) {
		size += " of a 5-hour window"
	}
	return fmt.Sprintf("A job of up to %s fits on %s.", size, best.Name)
}

// nextReading says what brings an account a new reading. A refresh does only if it can ask the provider or a source.
func (v View) nextReading(a usage.NamedAccount) string {
	if a.Imported() || (v.Settings.ReadTokens && !a.VerifiedAt.IsZero()) {
		return "`brimline refresh` reads it again"
	}
	return "the next reply in " + a.Info.Tool + " brings a new reading"
}

// unchecked has a sentence for each plan that may have room, but has no fresh figure to show it.
func (v View) unchecked() (sentences []string) {
	for _, a := range v.Candidates() {
		if !pick.HadRoom(a, v.Now) {
			continue
		}
		at, _ := a.LastRead(v.Now)
		words := fmt.Sprintf("%s had room %s", a.Name, text.AgoExact(at, v.Now))
		if len(a.Binding(v.Now)) < len(a.Headrooms(v.Now)) {
			const wasReset = "%s may have room, as a window has reset since it was read %s"
			words = fmt.Sprintf(wasReset, a.Name, text.AgoExact(at, v.Now))
		}
		if a.Status == usage.StatusOK {
			sentences = append(sentences, words+"; "+v.nextReading(a)+".")
		} else {
			sentences = append(sentences, words+", and cannot be checked now.")
		}
	}
	return sentences
}

// outOfReach reports a plan that would have room if a command led to it.
func (v View) outOfReach(a usage.NamedAccount) bool {
	return v.OffersModel(a) && !v.Reachable(a) && a.Judge(v.Now).Room && !a.OnlyElsewhere()
}

// leftOut names the plans that could not be picked although nothing is known to be wrong with their limits.
func (v View) leftOut() (sentences []string) {
	var unlimited []string
	for _, a := range v.Visible {
		switch {
		case !v.OffersModel(a):
		case a.Status == usage.StatusOK && len(a.Limits) == 0 && !a.Stale(v.Now) && !a.IsBlocked(v.Now):
			unlimited = append(unlimited, a.Name)
		case v.outOfReach(a):
			sentences = append(sentences, a.Name+" is within its limits, but no agent here is set up to use it.")
		}
	}
	if len(unlimited) > 0 {
		sentences = append(sentences, "Worth a try, with no limit reported: "+strings.Join(unlimited, ", ")+".")
	}
	return sentences
}
