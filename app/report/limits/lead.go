package limits

import (
	"time"

	"brimline/app/report"
	"brimline/app/text"
	"brimline/app/usage"
)

// Lead is what stands above a table of figures, and so repeats none: "Claude's week runs out
// on Monday at this pace. Codex has room." move gives the command that starts work on the pick.
func (v View) Lead() (sentences, move string) {
	main, found := v.Main()
	if !found {
		return v.NoAccounts(), ""
	}
	sentences = v.plainJudgement(main)
	room, found := v.Pick()
	switch {
	case found && room.ID != main.ID:
		return sentences + " " + report.HasRoomWords(room) + ".", v.moveAdvice(room)
	case !found && len(v.Visible) > 0:
		return sentences + " " + v.noRoom(), ""
	}
	return sentences, ""
}

func (v View) plainJudgement(account usage.NamedAccount) string {
	j := account.Judge(v.Now)
	window := account.Name + "'s " + report.WindowNoun(j.Limit)
	switch j.Cause {
	case usage.CauseHot:
		at := account.EmptyAt(j.Limit, v.Now)
		if !at.IsZero() {
			return window + " runs out " + whenWords(at, v.Now) + " at this pace."
		}
	case usage.CauseFull, usage.CauseOtherModel:
		state := window + " is " + account.Pace(j.Limit, v.Now).Words()
		return text.Join(", and ", state, report.ResetWords(j.Limit, v.Now)) + "."
	case usage.CauseNone:
		return report.StateWords(account, v.Now) + "."
	}
	return v.Judgement(account)
}

// whenWords is "in 2h 10m" within a day, then "on Monday", and from six days "on Jan 9".
func whenWords(t, now time.Time) string {
	const day = 24 * time.Hour
	ahead := t.Sub(now)
	switch {
	case ahead < day:
		return "in " + text.Span(ahead)
	case ahead < 6*day:
		return "on " + t.In(now.Location()).Format("Monday")
	}
	return "on " + t.In(now.Location()).Format("Jan 2")
}
