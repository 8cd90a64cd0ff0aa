package guarding

import (
	"fmt"
	"time"

	"brimline/app/guard"
	"brimline/app/text"
	"brimline/app/usage"
)

// StatusLineLimits weighs an agent's reading against the cached account, so that its status line shows what every
// other surface does.
func StatusLineLimits(cached usage.Account, reading usage.Reading, now time.Time) []usage.Limit {
	limits := cached.Merge(reading, now).WideLimits()
	for i, limit := range limits {
		// An idle session repeats its last reading, which must not hide the use that others have logged since.
		for _, known := range cached.Limits {
			sameWindow := known.Key() == limit.Key() && usage.SameWindow(known.ResetsAt, limit.ResetsAt)
			if sameWindow && known.Used(now) > limit.Used(now) {
				limits[i] = known
			}
		}
	}
	return limits
}

// StatusLineFigures is short enough for a status line: "5h 42% (resets 03:10) · week 18%".
func StatusLineFigures(limits []usage.Limit, now time.Time) string {
	var parts []string
	for _, limit := range limits {
		if !limit.Known(now) {
			continue
		}
		part := limit.Title() + " " + limit.Figure(now).String()
		if len(parts) == 0 && !limit.EndsAt(now).IsZero() {
			part += " (resets " + text.Clock(limit.EndsAt(now), now) + ")"
		}
		parts = append(parts, part)
	}
	return text.Join(" · ", parts...)
}

// StatusLineWords is what a session's status line says of the guard, or "" while there is nothing to say. command is
// how the user runs Brimline.
func (g Guard) StatusLineWords(ref usage.AccountRef, session, command string) string {
	now := g.view.Now
	state := g.For(ref, session)
	switch {
	case state.Protection == ProtectionPaused:
		aim, arguments := state.AllowWords()
		const words = "Brimline: paused %s\n%s: Esc, then type ! %s %s"
		return fmt.Sprintf(words, state.PauseWords(now), aim, command, arguments)
	case g.arming.Damaged():
		return "Brimline: armed.json was damaged; `" + command + " guard status` says what to do"
	case state.Protection == ProtectionWarning:
		return "Brimline: " + state.NearWords() + "; work will pause soon"
	case state.Protection != ProtectionOn && state.Problem != nil:
		return "Brimline: not guarded; `" + command + " guard status` says why"
	case state.Excuse != nil && *state.Excuse == guard.ExcuseAllowed:
		return "Brimline: this session may go on " + g.arming.Allowed[session].Words()
	case state.Excuse != nil:
		return "Brimline: " + state.StateWords(now)
	}
	return ""
}
