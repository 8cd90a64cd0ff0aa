package breakdown

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"brimline/app/report"
	"brimline/app/report/jobs"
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
	var onPlans, charged []RecapSession
	var hits int
	var held int64
	unread := len(r.Plans) == 0
	for _, p := range r.Plans {
		onPlans = append(onPlans, p.Sessions...)
		charged = append(charged, p.ChargedSessions...)
		hits += p.hits()
		held += p.HeldSeconds
		unread = unread || len(p.Unread) > 0
	}
	parts := []string{text.Count(len(onPlans)+len(charged), "session")}
	usd, unpriced := valueOf(onPlans)
	if usd != nil && *usd > 0 {
		parts = append(parts, text.MarkedValue(usd, unpriced)+" of API value")
	}
	usd, unpriced = valueOf(charged)
	if usd != nil && *usd > 0 {
		parts = append(parts, text.MarkedValue(usd, unpriced)+" charged")
	}
	switch {
	case hits > 0:
		parts = append(parts, text.Count(hits, "limit")+" hit")
	case unread:
		parts = append(parts, "too few readings to rule out a limit hit")
	default:
		parts = append(parts, "no limit hit")
	}
	if held > 0 {
		parts = append(parts, "held for "+text.Span(time.Duration(held)*time.Second))
	}
	return fmt.Sprintf("Since %s: %s.", text.Clock(r.Since, r.now), strings.Join(parts, ", "))
}

// Unplaced tells of the jobs that have no account, and is empty if there are none.
func (r Recap) Unplaced() string {
	if len(r.UnplacedRuns) == 0 {
		return ""
	}
	return "Runs with no account: " + jobs.RunWords(r.UnplacedRuns) + "."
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

// stretchWords lists the last three stretches of time, and counts any earlier ones.
func stretchWords(stretches []report.Stretch, now time.Time) string {
	const listed = 3
	var parts []string
	earlier := len(stretches) - listed
	if earlier > 0 {
		parts = []string{fmt.Sprintf("%d earlier", earlier)}
		stretches = stretches[earlier:]
	}
	for _, s := range stretches {
		parts = append(parts, s.Words(now))
	}
	return strings.Join(parts, ", ")
}

// Lines gives every fact about the plan except its list of sessions.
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
			hits = append(hits, report.WindowNoun(l.limit)+" spent: "+stretchWords(l.Hits, p.now))
		}
	}
	if p.ElsewherePercent != nil && *p.ElsewherePercent >= 1 && len(p.Limits) > 0 {
		used = append(used, "elsewhere, "+amountOf(p.Limits[0].limit, *p.ElsewherePercent))
	}
	add("Used", false, used...)
	if len(p.Runs) > 0 {
		add("Runs", false, jobs.RunWords(p.Runs))
	}
	add("Hit", true, hits...)
	if len(p.Pauses) > 0 {
		add("Paused", false, text.Span(time.Duration(p.HeldSeconds)*time.Second)+": "+stretchWords(p.Pauses, p.now))
	}
	add("Charged", true, p.chargedWords()...)
	add("Unknown", false, text.Join(" ", p.unreadWords(), p.unreachedWords()))
	add("Left", false, left...)
	if p.PlanFit != nil {
		add("Fit", false, p.PlanFit.Words())
	}
	return lines
}

// chargedWords lists what was really billed: extra usage, and the largest sessions on a key or a cloud.
func (p PlanRecap) chargedWords() (parts []string) {
	if p.Charged != nil && p.Charged.Amount > 0 {
		amount := fmt.Sprintf("%.2f", p.Charged.Amount)
		parts = append(parts, text.Join(" ", amount, *cmp.Or(p.Charged.Currency, new("")), "of extra usage"))
	}
	listed := min(len(p.ChargedSessions), sessionsListed)
	for _, s := range p.ChargedSessions[:listed] {
		where := text.Join(", ", s.Project, s.Session, s.Times(p.now))
		parts = append(parts, s.Value()+" by the token ("+where+")")
	}
	rest := p.ChargedSessions[listed:]
	if len(rest) > 0 {
		parts = append(parts, text.MarkedValue(valueOf(rest))+" in "+text.Count(len(rest), "more session"))
	}
	return parts
}

func (p PlanRecap) unreadWords() string {
	const conclusion = ", so limits hit then are unknown."
	var total time.Duration
	var longest report.Stretch
	for _, unread := range p.Unread {
		total += unread.To.Sub(unread.From)
		if unread.To.Sub(unread.From) > longest.To.Sub(longest.From) {
			longest = unread.Stretch
		}
	}
	switch len(p.Unread) {
	case 0:
		return ""
	case 1:
		return "No readings from " + longest.Words(p.now) + conclusion
	}
	return "No readings for " + text.Span(total) + " in all, longest from " + longest.Words(p.now) + conclusion
}

func (p PlanRecap) unreachedWords() string {
	if len(p.unreached) == 0 {
		return ""
	}
	return text.Sentence(unreachedWords(p.unreached, p.now) + ", so its sessions are missing")
}

func (l LimitRecap) usedWords() string {
	if l.UsedPercent == nil || *l.UsedPercent == 0 {
		return ""
	}
	return amountOf(l.limit, *l.UsedPercent)
}

// amountOf is "40% of its week" or, for more than one window holds, "2.5 × its 5h window".
func amountOf(limit usage.Limit, percent float64) string {
	if percent > 100 {
		return fmt.Sprintf("%.1f × its %s", percent/100, report.WindowNoun(limit))
	}
	return text.Percent(percent) + " of its " + report.WindowNoun(limit)
}

func (l LimitRecap) leftWords(now time.Time) string {
	if l.LeftPercent == nil {
		return "no reading of its present " + report.WindowNoun(l.limit)
	}
	figure := l.limit.Figure(now)
	figure.ShowLeft = true
	line := figure.Number() + " of its " + report.WindowNoun(l.limit)
	switch {
	case l.TodayPercent != nil && *l.TodayPercent < *l.LeftPercent:
		line += ", or " + text.Percent(*l.TodayPercent) + " for today"
	case l.ResetsAt != nil:
		line += " until " + text.Clock(*l.ResetsAt, now)
	}
	if l.Basis == usage.BasisOld {
		line += " (read " + text.Ago(l.limit.ReadAt, now) + ")"
	}
	return line
}
