package report

import (
	"slices"
	"time"

	"brimline/app/text"
	"brimline/app/usage"
)

// Pinned are the visible accounts that the user has pinned, in the setting's order.
func (v View) Pinned() (pinned []usage.NamedAccount) {
	for _, name := range v.Settings.Pinned {
		account, found := usage.First(v.Visible, func(a usage.NamedAccount) bool { return a.GoesBy(name) })
		if _, twice := usage.WithID(pinned, account.ID); found && !twice {
			pinned = append(pinned, account)
		}
	}
	return pinned
}

// InTitle are the accounts that a title or a status bar shows: the pinned ones, or else the main plan.
func (v View) InTitle() []usage.NamedAccount {
	pinned := v.Pinned()
	if main, found := v.Main(); found && len(pinned) == 0 {
		return []usage.NamedAccount{main}
	}
	return pinned
}

// TitleFigure is the figure of the fullest limit that applies, such as "62%" or "5h 85%", or "" if there is none. The
// limit is named unless it is the account's longest.
func TitleFigure(account usage.NamedAccount, now time.Time) string {
	fullest, found := account.Fullest(now)
	if !found {
		return ""
	}
	// The limits are in order of length, and a longer one counts even while it has no figure.
	wide := account.WideLimits()
	if len(wide) > 0 && fullest.Key() == wide[len(wide)-1].Key() {
		return fullest.Figure(now).String()
	}
	return fullest.Title() + " " + fullest.Figure(now).String()
}

// Severity is how much attention an account needs now. An old reading is no ground for any.
func Severity(account usage.NamedAccount, now time.Time) usage.Severity {
	severity := usage.Calm
	if account.Judge(now).Verdict == usage.VerdictStop {
		severity = usage.Critical
	} else if _, hot := account.FirstToEmpty(now); hot && !account.Stale(now) {
		severity = usage.Warning
	}
	return severity
}

// StateWords is the verdict on an account in the fewest words: "Claude is running hot".
func StateWords(account usage.NamedAccount, now time.Time) string {
	j := account.Judge(now)
	pace := account.Pace(j.Limit, now)
	switch {
	case j.Cause == usage.CauseBlocked:
		return account.Name + " is " + Reason(account, now)
	case j.Cause == usage.CauseHot || (j.Cause == usage.CauseFull && j.Limit.AccountWide()):
		return account.Name + " is " + pace.Words()
	case j.Cause != usage.CauseNone || ExpiryWords(j.Limit, now) != "":
		return account.Name + ": " + Reason(account, now)
	case pace == usage.PaceRoom:
		return account.Name + " has " + pace.Words()
	case pace == usage.PaceUnknown:
		return account.Name + " is within its limits"
	}
	return account.Name + " is on pace"
}

// WindowTitle starts a line about a window: "Week", "5h", "Opus week". A model's name keeps its spelling.
func WindowTitle(l usage.Limit) string {
	if l.AccountWide() {
		return text.Capital(l.Title())
	}
	return l.Title()
}

// WindowPhrase is the one thing to say of a window beside its figure. It is "" while nothing stands out.
func WindowPhrase(account usage.NamedAccount, l usage.Limit, now time.Time) string {
	switch {
	case account.Pace(l, now).NearlyOut():
		return PaceWords(account, l, now)
	case l.Stale(now):
		return ""
	}
	return text.Join("", EmptyWords(account, l, now), ExpiryWords(l, now))
}

// Extras returns a line for each thing that an account has beyond its windows: paid use, if it has begun or would
// begin now, and banked resets.
func Extras(account usage.NamedAccount, now time.Time) (lines []string) {
	isSpent := func(l usage.Limit) bool { return l.Used(now) >= usage.SpentPercent }
	spent := slices.ContainsFunc(account.Binding(now), isSpent)
	w := account.Wallet
	if w != nil && w.Enabled && (spent || account.PaysByUse() || (w.Used != nil && *w.Used > 0)) {
		lines = append(lines, "Extra usage: "+WalletWords(*w))
	}
	banked := BankedLine(account, now)
	if banked != "" {
		lines = append(lines, banked)
	}
	return lines
}
