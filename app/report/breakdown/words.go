package breakdown

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"brimline/app/forecast/share"
	"brimline/app/text"
)

// ElsewhereWords explains use that no log here accounts for.
const ElsewhereWords = "the web, an app or another machine"

// Headline is "Claude: 37% of its 5h window used, from 09:00 to 14:00."
func (b Breakdown) Headline() string {
	switch {
	case b.UsedPercent == nil && b.StartsAt == nil:
		return fmt.Sprintf("%s: nothing is known of that %s.", b.LaneName, b.noun)
	case b.UsedPercent == nil:
		return fmt.Sprintf("%s: no reading from %s on, only logged work.", b.LaneName, text.Clock(*b.StartsAt, b.now))
	}
	line := fmt.Sprintf("%s: %s of its %s used", b.LaneName, text.Percent(*b.UsedPercent), b.noun)
	switch {
	case b.StartsAt == nil || b.EndsAt == nil:
		return line + "."
	case b.Running:
		start := text.Clock(*b.StartsAt, b.now)
		return fmt.Sprintf("%s since %s; it resets at %s.", line, start, text.Clock(*b.EndsAt, b.now))
	}
	return fmt.Sprintf("%s from %s to %s.", line, text.Clock(*b.StartsAt, b.now), text.Clock(*b.EndsAt, b.now))
}

// Findings are the sentences about the caller's share, the avoidable causes and the window's size.
func (b Breakdown) Findings() (lines []string) {
	own := b.OwnSession
	if own != nil && own.Share() != unknownShare {
		lines = append(lines, "This session, with its subagents, used "+own.Share()+".")
	}
	for _, cause := range b.Causes {
		lines = append(lines, cause.Words())
	}
	size := ""
	if b.Size != nil {
		size = b.SizeWords()
	}
	// Without logged use, the notes already say that nothing can be told.
	if b.Size != nil || len(b.Rows) > 0 {
		lines = append(lines, text.Join(" ", size, b.SizeChange.Text))
	}
	return lines
}

// unreachedWords is "the source box has not answered since 09:10".
func unreachedWords(sources []share.Unreached, now time.Time) string {
	var parts []string
	for _, source := range sources {
		parts = append(parts, "the source "+source.Name+" has not answered since "+text.Clock(source.Since, now))
	}
	return text.List(parts)
}

// Summary gives the answer as a few lines of plain text, in place of its JSON fields.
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
