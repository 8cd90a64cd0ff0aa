package breakdown

import (
	"fmt"
	"slices"

	"brimline/app/forecast"
	"brimline/app/forecast/share"
	"brimline/app/text"
	"brimline/app/usage"
)

// notes say what cannot be known. latest means that no earlier window was asked for.
func (b Breakdown) notes(
	account usage.NamedAccount,
	limit usage.Limit,
	costs forecast.AccountCosts,
	latest bool,
) []string {
	w := b.Stored
	if w.End.IsZero() {
		return []string{b.missingNote(account, limit, latest)}
	}
	notes := []string{}
	note := func(applies bool, words string) {
		if applies && words != "" {
			notes = append(notes, words)
		}
	}
	note(true, b.certaintyNote(account))
	note(true, b.unassignedNote())
	note(latest && !b.Running, "No later window has any use.")
	note(w.Restarted, "The figure fell at "+text.Clock(w.Start, b.now)+
		", as at an early reset or a change of plan. This is the time since.")
	note(w.Start.Before(costs.PlanSince) && w.End.After(costs.PlanSince), "The plan changed during this window.")
	if w.Gap != nil && len(w.Rows) > 0 {
		gap := text.Clock(w.Gap.From, b.now) + " to " + text.Clock(w.Gap.To, b.now)
		note(true, "There was no reading from "+gap+", so the shares of that time are less sure.")
	}
	note(w.Used != nil && slices.ContainsFunc(b.Rows, ShareRow.showsUnread),
		"A figure after + is an estimate of use since the reading at "+text.Clock(w.ReadAt, b.now)+".")
	note(slices.ContainsFunc(w.Rows, func(r share.Row) bool { return r.Unpriced }),
		"Some use has no API price. It counts in the shares, but not in the value.")
	if latest && b.Running && w.Used != nil && limit.Live(b.now) && *limit.Percent != *w.Used {
		note(true, "A later reading says "+text.Percent(*limit.Percent)+".")
	}
	return notes
}

// missingNote says why no window is stored.
func (b Breakdown) missingNote(account usage.NamedAccount, limit usage.Limit, latest bool) string {
	switch {
	case !latest:
		return "Brimline has no reading or logged use from that time."
	case b.UsedPercent == nil:
		return account.Name + " has neither a reading of it nor logged use."
	case *b.UsedPercent == 0:
		return "It has not been used yet."
	case limit.ResetsAt.IsZero():
		return "It has no reset time, so which use belongs to it cannot be told."
	}
	return "The logs have not been joined with this reading yet. Open Brimline, or run `brimline refresh`."
}

func (b Breakdown) certaintyNote(account usage.NamedAccount) string {
	w := b.Stored
	switch {
	case w.Used == nil && w.Rated:
		return "There is no reading from this time, so the shares are estimates from what use usually costs."
	case w.Used == nil:
		return "There is no reading from this time, so only the API value is known."
	case len(w.Rows) == 0 && w.Elsewhere == nil && *w.Used > 0:
		return "No log on this machine counts " + account.Name +
			"'s tokens in this window, so where it went cannot be told."
	case len(w.Rows) == 0:
		return ""
	case w.Elsewhere == nil:
		return "Use elsewhere cannot be told apart yet, so these shares are estimates and may be too high."
	case w.Confidence == share.ConfidenceMedium && w.Gap == nil && len(w.Unreached) == 0:
		return "What work costs is not steady enough to show all use elsewhere, so these shares may include some."
	}
	return ""
}

func (b Breakdown) unassignedNote() string {
	w := b.Stored
	left := ""
	if w.Unassigned > 0 {
		left = text.Percent(w.Unassigned) + " is left unassigned"
	}
	switch {
	case len(w.Unreached) > 0:
		missing := unreachedWords(w.Unreached, b.now) + ", so its use is missing"
		return text.Sentence(text.Join(" and ", missing, left))
	case left != "" && len(w.Rows) > 0:
		return fmt.Sprintf("Some requests were logged without their tokens, so %s.", left)
	}
	return ""
}
