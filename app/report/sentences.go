package report

import (
	"fmt"
	"strings"
	"time"

	"brimline/app/text"
	"brimline/app/usage"
)

// Advice is the account's message, with the time of the next try when that is set.
func Advice(a usage.Account, now time.Time) string {
	if a.Message == "" || !a.RetryAt.After(now) {
		return a.Message
	}
	return fmt.Sprintf("%s Next try in %s.", a.Message, text.Span(a.RetryAt.Sub(now)))
}

// StatusWords names an account's problem in a few words. It is empty when there is none.
func StatusWords(status usage.Status) string {
	switch status {
	case usage.StatusPending:
		return "not read yet"
	case usage.StatusExpired:
		return "idle"
	case usage.StatusReconnect:
		return "sign-in refused"
	case usage.StatusSignedOut:
		return "signed out"
	case usage.StatusUnavailable:
		return "unavailable"
	case usage.StatusFormatChanged:
		return "reply not understood"
	case usage.StatusNotReadable:
		return "limits not readable"
	}
	return ""
}

// SourceWords says where a figure came from.
func SourceWords(source usage.Source) string {
	switch source {
	case usage.SourceClientCopy:
		return "official API, through the client"
	case usage.SourceStatusLine:
		return "status line"
	case usage.SourceLog:
		return "client log"
	}
	return "official API"
}

// ResetWords is "resets in 6d 2h", "reset passed", or empty when there is no reset time.
func ResetWords(l usage.Limit, now time.Time) string {
	switch {
	case l.ResetsAt.IsZero():
		return ""
	case l.HasReset(now):
		return "reset passed"
	}
	return "resets in " + text.Span(l.ResetsAt.Sub(now))
}

// Ago is "4m ago" or "just now". It counts no seconds, which would redraw the menu and the page all the time.
func Ago(t, now time.Time) string {
	if age := usage.Age(t, now); age >= time.Minute {
		return text.Span(age) + " ago"
	}
	return "just now"
}

// WalletWords is "7.63 of 20.00 EUR used".
func WalletWords(w usage.Wallet) string {
	if !w.Enabled {
		return "off"
	}
	if w.Used == nil {
		return "on"
	}
	amount, tail := fmt.Sprintf("%.2f", *w.Used), "used, no cap"
	if w.Limit != nil {
		amount, tail = fmt.Sprintf("%s of %.2f", amount, *w.Limit), "used"
	}
	if w.Currency != nil {
		amount += " " + *w.Currency
	}
	return amount + " " + tail
}

// WithRoomElsewhere adds the lane that has room to a sentence about another account.
func WithRoomElsewhere(sentence, account string, accounts []usage.NamedAccount, now time.Time) string {
	room, found := usage.RoomNow(accounts, now)
	switch {
	case !found || room.ID == account:
		return sentence
	case room.Estimated:
		return Join(" ", sentence, fmt.Sprintf("%s probably has room: %s.", room.Name, roomWords(room, now)))
	}
	return Join(" ", sentence, fmt.Sprintf("%s has room, %s used.", room.Name, text.Percent(*room.Limit.Percent)))
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}

func usedWords(l usage.Limit) string {
	return fmt.Sprintf("%s of its %s used", text.Percent(*l.Percent), windowNoun(l))
}

func windowNoun(l usage.Limit) string {
	if l.Window() == usage.WindowSession {
		return l.Title() + " window"
	}
	return l.Title()
}

// roomWords is "12% of its week used, on pace, resets in 6d 2h".
func roomWords(room usage.Room, now time.Time) string {
	if !room.Estimated {
		return Join(", ", usedWords(room.Limit), room.Pace(room.Limit, now).Words(), ResetWords(room.Limit, now))
	}
	age := text.Span(usage.Age(room.Limit.ReadAt, now))
	if room.Limit.HasReset(now) {
		return fmt.Sprintf("idle, and its %s has reset since it was read %s ago", windowNoun(room.Limit), age)
	}
	return fmt.Sprintf("idle, with %s when read %s ago", usedWords(room.Limit), age)
}

// Reason says in a few words why the lane has its verdict: "running hot".
func Reason(account usage.NamedAccount, now time.Time) string {
	headline, hasFigure := account.Headline(now)
	pace := account.HeadlinePace(now)
	switch verdict := account.Verdict(now); {
	case verdict == usage.VerdictStop && account.BlockedOutright():
		return "blocked by the provider"
	case verdict == usage.VerdictStop:
		return Join(", ", windowNoun(headline)+" "+pace.Words(), ResetWords(headline, now))
	case verdict == usage.VerdictCheck && hasFigure:
		return "last read " + text.Span(usage.Age(headline.ReadAt, now)) + " ago"
	case verdict == usage.VerdictCheck:
		return whyNoFigure(account, now)
	case pace == usage.PaceRunningHot:
		return pace.Words()
	case verdict == usage.VerdictWatch:
		fullest, _ := account.Crowded(now)
		return usedWords(fullest)
	}
	return usedWords(headline) + ", " + pace.Words()
}

func whyNoFigure(account usage.NamedAccount, now time.Time) string {
	if account.Status != usage.StatusOK {
		return StatusWords(account.Status)
	}
	for _, l := range account.WideLimits() {
		if l.HasReset(now) {
			return "reset passed, not read since"
		}
	}
	return "no limit reported"
}
