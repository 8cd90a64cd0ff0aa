package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"brimline/app/text"
	"brimline/app/usage"
)

// RecapLine is one fact about a plan.
type RecapLine struct {
	Title, Text string
	Trouble     bool
}

// Headline is "Since 22:00: 4 sessions, $31 of API value, 1 limit hit, held for 2h 10m."
func (r Recap) Headline() string {
	var sessions, hits int
	var usd float64
	var held int64
	var unpriced bool
	for _, p := range r.Plans {
		sessions = sessions + len(p.Sessions)
		hits = hits + p.hits()
		usd = usd + *cmp.Or(p.APIValueUSD, new(0.0))
		held = held + p.HeldSeconds
		unpriced = unpriced || slices.ContainsFunc(p.Sessions, func(s RecapSession) bool { return s.Unpriced })
	}
	parts := []string{text.Count(sessions, "session")}
	if usd > 0 {
		parts = append(parts, text.MarkedValue(&usd, unpriced)+" of API value")
	}
	parts = append(parts, text.Count(hits, "limit")+" hit")
	if hits == 0 {
		parts[len(parts)-1] = "no limit hit"
	}
	if held > 0 {
		parts = append(parts, "held for "+text.Span(time.Duration(held)*time.Second))
	}
	return fmt.Sprintf("Since %s: %s.", text.Clock(r.Since, r.now), strings.Join(parts, ", "))
}

func (p PlanRecap) hits() (n int) {
	for _, l := range p.Limits {
		n += len(l.Hits)
	}
	return n
}

// sessionsListed is how many of a plan's sessions are shown to people.
const sessionsListed = 5

// Listed are the largest sessions.
func (p PlanRecap) Listed() []RecapSession { return p.Sessions[:min(len(p.Sessions), sessionsListed)] }

// Unlisted counts the others, and is empty if there are none.
func (p PlanRecap) Unlisted() string {
	if len(p.Sessions) <= sessionsListed {
		return ""
	}
	return fmt.Sprintf("And %d more, which `brimline report --json` lists.", len(p.Sessions)-sessionsListed)
}

// Share is the session's part of one window, or "?".
func (s RecapSession) Share() string { return ShareRow{Percent: s.Percent}.Share() }

// Value is the session's API value in words.
func (s RecapSession) Value() string { return text.MarkedValue(s.APIValueUSD, s.Unpriced) }

// Times is "22:10 to 01:45", or empty for sessions that were added up.
func (s RecapSession) Times(now time.Time) string {
	if s.StartedAt == nil {
		return ""
	}
	return Stretch{*s.StartedAt, *s.LastActiveAt}.words(now)
}

func (s Stretch) words(now time.Time) string {
	from := s.From.In(now.Location())
	to := s.To.In(now.Location())
	if from.Format(time.DateOnly) == to.Format(time.DateOnly) {
		return text.Clock(from, now) + " to " + to.Format("15:04")
	}
	return text.Clock(from, now) + " to " + text.Clock(to, now)
}

// stretchWords lists the last few.
func stretchWords(stretches []Stretch, now time.Time) string {
	const listed = 3
	var parts []string
	earlier := len(stretches) - listed
	if earlier > 0 {
		parts = []string{fmt.Sprintf("%d earlier", earlier)}
		stretches = stretches[earlier:]
	}
	for _, s := range stretches {
		parts = append(parts, s.words(now))
	}
	return strings.Join(parts, ", ")
}

// Lines gives all but the sessions.
func (p PlanRecap) Lines() (lines []RecapLine) {
	add := func(title string, trouble bool, parts ...string) {
		line := text.Join("; ", parts...)
		if line != "" {
			lines = append(lines, RecapLine{title, line, trouble})
		}
	}
	var used, hits, left []string
	for _, l := range p.Limits {
		used = append(used, l.usedWords())
		left = append(left, l.leftWords(p.now))
		if len(l.Hits) > 0 {
			hits = append(hits, windowNoun(l.limit)+" spent: "+stretchWords(l.Hits, p.now))
		}
	}
	if p.ElsewherePercent != nil && *p.ElsewherePercent >= 1 && len(p.Limits) > 0 {
		used = append(used, "elsewhere, "+text.Percent(*p.ElsewherePercent)+" of one "+windowNoun(p.Limits[0].limit))
	}
	add("Used", false, used...)
	if len(p.Runs) > 0 {
		add("Runs", false, runWords(p.Runs, p.now))
	}
	add("Hit", true, hits...)
	if len(p.Pauses) > 0 {
		add("Paused", false, text.Span(time.Duration(p.HeldSeconds)*time.Second)+": "+stretchWords(p.Pauses, p.now))
	}
	if p.Charged != nil && p.Charged.Amount > 0 {
		add(
			"Charged",
			true,
			text.Join(
				" ",
				fmt.Sprintf("%.2f", p.Charged.Amount),
				*cmp.Or(p.Charged.Currency, new("")),
				"of extra usage",
			),
		)
	}
	add("Left", false, left...)
	if p.PlanFit != nil {
		add("Fit", false, p.PlanFit.Words())
	}
	return lines
}

func (l LimitRecap) usedWords() string {
	switch {
	case l.UsedPercent == nil || *l.UsedPercent == 0:
		return ""
	case *l.UsedPercent > 100:
		return fmt.Sprintf("%.1f × its %s", *l.UsedPercent/100, windowNoun(l.limit))
	}
	return text.Percent(*l.UsedPercent) + " of its " + windowNoun(l.limit)
}

func (l LimitRecap) leftWords(now time.Time) string {
	if l.LeftPercent == nil {
		return ""
	}
	line := text.Percent(*l.LeftPercent) + " of its " + windowNoun(l.limit)
	switch {
	case l.TodayPercent != nil && *l.TodayPercent < *l.LeftPercent:
		line += ", or " + text.Percent(*l.TodayPercent) + " for today"
	case l.ResetsAt != nil:
		line += " until " + text.Clock(*l.ResetsAt, now)
	}
	if usage.Age(l.limit.ReadAt, now) > time.Hour {
		line += " (read " + text.Ago(l.limit.ReadAt, now) + ")"
	}
	return line
}
