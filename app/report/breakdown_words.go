package report

import (
	"fmt"
	"slices"
	"strings"

	"brimline/app/forecast"
	"brimline/app/forecast/share"
	"brimline/app/text"
	"brimline/app/usage"
)

// ElsewhereWords explains use that no log here accounts for.
const ElsewhereWords = "the web, an app or another machine"

// Headline is "Claude: 37% of its 5h window used, from 09:00 to 14:00."
func (b Breakdown) Headline() string {
	switch {
	case b.UsedPercent == nil && b.StartsAt == nil:
		return fmt.Sprintf("%s: nothing is known of that %s.", b.LaneName, b.noun)
	case b.UsedPercent == nil:
		return fmt.Sprintf("%s: work with no reading, from %s.", b.LaneName, text.Clock(*b.StartsAt, b.now))
	}
	line := fmt.Sprintf("%s: %s of its %s used", b.LaneName, text.Percent(*b.UsedPercent), b.noun)
	switch {
	case b.StartsAt == nil || b.EndsAt == nil:
		return line + "."
	case b.Running:
		return fmt.Sprintf(
			"%s since %s; it resets at %s.",
			line,
			text.Clock(*b.StartsAt, b.now),
			text.Clock(*b.EndsAt, b.now),
		)
	}
	return fmt.Sprintf("%s from %s to %s.", line, text.Clock(*b.StartsAt, b.now), text.Clock(*b.EndsAt, b.now))
}

// Words is "6% for prompt caches rebuilt after a break".
func (c ShareCause) Words() string {
	return text.Percent(c.Percent) + " " + map[share.Cause]string{
		share.CauseFastTier:     "for a fast tier",
		share.CauseCacheRebuilt: "for prompt caches rebuilt after a break",
		share.CauseLongContext:  "for context beyond " + text.Compact(share.LongContext) + " tokens",
	}[c.Cause]
}

// Findings are the sentences about the caller's share, the avoidable causes and the window's size.
func (b Breakdown) Findings() (lines []string) {
	own := b.OwnSession
	if own != nil && own.Share() != "?" {
		lines = append(lines, "This session, with its subagents, used "+own.Share()+".")
	}
	var causes []string
	for _, cause := range b.Causes {
		causes = append(causes, cause.Words())
	}
	if len(causes) > 0 {
		lines = append(lines, "Avoidable: "+text.List(causes)+".")
	}
	if b.Size != nil {
		lines = append(lines, b.SizeWords())
	}
	return lines
}

// SizeWords is "A 5h window holds about $41 of work; it held $55 until 12 December." It needs a Size.
func (b Breakdown) SizeWords() string {
	const rough = 1.5 // between the ends of its range
	amount := "about " + text.Dollars(b.Size.USD)
	if b.Size.HighUSD > rough*b.Size.LowUSD {
		amount = "roughly " + text.Dollars(b.Size.LowUSD) + " to " + text.Dollars(b.Size.HighUSD)
	}
	line := fmt.Sprintf("One %s holds %s of work at API prices", b.noun, amount)
	if b.Size.BeforeUSD != nil && b.Size.ChangedAt != nil {
		line += fmt.Sprintf(
			"; it held %s until %s",
			text.Dollars(*b.Size.BeforeUSD),
			b.Size.ChangedAt.In(b.now.Location()).Format("2 January"),
		)
	}
	return line + "."
}

// notes say what cannot be known. latest means that no earlier window was asked for.
func (b Breakdown) notes(
	account usage.NamedAccount,
	limit usage.Limit,
	costs forecast.AccountCosts,
	latest bool,
) []string {
	w := b.Stored
	notes := []string{}
	note := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	read := w.Used != nil
	switch {
	case w.End.IsZero():
		note(!latest, "Brimline has no reading or logged use from that time.")
		note(latest && b.UsedPercent == nil, "%s has neither a reading of it nor logged use.", account.Name)
		note(
			latest && b.UsedPercent != nil && limit.ResetsAt.IsZero(),
			"It has no reset time, so which use belongs to it cannot be told.",
		)
		note(
			latest && b.UsedPercent != nil && !limit.ResetsAt.IsZero(),
			"The logs have not been joined with this reading yet. Open Brimline, or run `brimline refresh`.",
		)
		return notes
	case !read && w.Rated:
		note(true, "There is no reading from this time, so the shares are estimates from what use usually costs.")
	case !read:
		note(true, "There is no reading from this time, so only the API value is known.")
	case len(w.Rows) == 0 && w.Elsewhere == nil:
		note(
			*w.Used > 0,
			"No log on this machine counts %s's tokens in this window, so where it went cannot be told.",
			account.Name,
		)
	case w.Elsewhere == nil:
		note(
			true,
			"Use elsewhere cannot be told apart yet, so the logged use shares it all, and these shares may be too high.",
		)
	case w.Confidence == share.ConfidenceMedium && w.Gap == nil && len(w.Rows) > 0:
		note(
			true,
			"The usual cost of work is not settled, or this window is off it, so the line between logged use and use elsewhere is rough.",
		)
	}
	note(latest && !b.Running, "No later window has any use.")
	note(
		w.Restarted,
		"The figure fell at %s, as at an early reset or a change of plan. This is the time since.",
		text.Clock(w.Start, b.now),
	)
	note(w.Start.Before(costs.PlanSince) && w.End.After(costs.PlanSince), "The plan changed during this window.")
	if w.Gap != nil && len(w.Rows) > 0 {
		note(
			true,
			"There was no reading from %s to %s, so the shares of that time are less sure.",
			text.Clock(w.Gap.From, b.now),
			text.Clock(w.Gap.To, b.now),
		)
	}
	note(
		w.Used != nil && slices.ContainsFunc(b.Rows, func(r ShareRow) bool { return strings.Contains(r.Share(), "+") }),
		"A figure after + is an estimate of use since the reading at %s.",
		text.Clock(w.ReadAt, b.now),
	)
	note(
		slices.ContainsFunc(w.Rows, func(r share.Row) bool { return r.Unpriced }),
		"Some use has no API price. It counts in the shares, but not in the value.",
	)
	if latest && b.Running && w.Used != nil && limit.Live(b.now) && *limit.Percent != *w.Used {
		note(true, "A later reading says %s.", text.Percent(*limit.Percent))
	}
	return notes
}

// Summary says the same in a few lines.
func (b Breakdown) Summary() string {
	const listed = 5
	lines := []string{b.Headline()}
	shares := b.RoundedShares()
	for i, row := range b.Rows[:min(len(b.Rows), listed)] {
		names := b.Keys.Values(row)
		if !slices.Contains(b.By, "project") {
			names = append(names, row.Project)
		}
		lines = append(lines, shares[i].Words+" "+text.Join(" · ", names...))
	}
	if b.ElsewherePercent != nil && *b.ElsewherePercent > 0 {
		lines = append(lines, shares[len(b.Rows)].Words+" elsewhere: "+ElsewhereWords)
	}
	return strings.Join(slices.Concat(lines, b.Findings(), b.Notes), "\n")
}
