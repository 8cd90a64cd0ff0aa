package report

import (
	"fmt"
	"time"

	"brimline/app/text"
	"brimline/app/usage"
)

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
		return text.Join(" ", sentence, fmt.Sprintf("%s probably has room: %s.", room.Name, roomWords(room, now)))
	}
	return text.Join(" ", sentence, fmt.Sprintf("%s has room, %s used.", room.Name, text.Percent(*room.Limit.Percent)))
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
		return text.Join(", ", usedWords(room.Limit), room.Pace(room.Limit, now).Words(), ResetWords(room.Limit, now))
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
		return text.Join(", ", windowNoun(headline)+" "+pace.Words(), ResetWords(headline, now))
	case verdict == usage.VerdictCheck && hasFigure:
		return "last read " + text.AgoExact(headline.ReadAt, now)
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
