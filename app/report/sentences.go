package report

import (
	"fmt"
	"math"
	"strconv"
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

// SourceWords says where a figure came from, after "from".
func SourceWords(source usage.Source) string {
	switch source {
	case usage.SourceClientCopy:
		return "the provider, through its tool"
	case usage.SourceStatusLine:
		return "the status line"
	case usage.SourceLog:
		return "the tool's log"
	case usage.SourceImported:
		return "a source"
	}
	return "the provider"
}

// SourceName is the same as JSON gives it.
func SourceName(source usage.Source) string {
	switch source {
	case usage.SourceClientCopy:
		return "official API, through the client"
	case usage.SourceStatusLine:
		return "status line"
	case usage.SourceLog:
		return "client log"
	case usage.SourceImported:
		return "plug-in or other machine"
	}
	return "official API"
}

// ReadWords is "read 4m ago", followed by the source if that is not the provider's own answer. Before the first
// reading it is "".
func ReadWords(account usage.NamedAccount, now time.Time) string {
	at, source := account.LastRead(now)
	switch {
	case at.IsZero():
		return ""
	case source.Official():
		return "read " + text.Ago(at, now)
	}
	return "read " + text.Ago(at, now) + " from " + SourceWords(source)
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
	amount := fmt.Sprintf("%.2f", *w.Used)
	tail := "used, no cap"
	if w.Limit != nil {
		amount = fmt.Sprintf("%s of %.2f", amount, *w.Limit)
		tail = "used"
	}
	if w.Currency != nil {
		amount += " " + *w.Currency
	}
	return amount + " " + tail
}

// EmptyWords is "empty Mon 03:07" for a limit that is running hot, and otherwise "".
func EmptyWords(account usage.NamedAccount, l usage.Limit, now time.Time) string {
	at := account.EmptyAt(l, now)
	if at.IsZero() {
		return ""
	}
	return "empty " + text.Clock(at, now)
}

// ExpiryWords is "39% expires in 2h" for quota that is about to go unused, and otherwise "".
func ExpiryWords(l usage.Limit, now time.Time) string {
	unused := l.Figure(now)
	unused.Percent = l.Expiring(now)
	unused.ShowLeft = false // the number is already what is left
	if unused.Percent == 0 {
		return ""
	}
	return unused.String() + " expires in " + text.Span(l.ResetsAt.Sub(now))
}

// UsedWords is "82% of its 5h window used", or what is left if the user prefers that.
func UsedWords(l usage.Limit, now time.Time) string {
	figure := l.Figure(now)
	return fmt.Sprintf("%s of its %s %s", figure.Number(), WindowNoun(l), figure.Word())
}

// WindowNoun names a limit in a sentence: "5h window" or "week".
func WindowNoun(l usage.Limit) string {
	if l.Window() == usage.WindowSession {
		return l.Title() + " window"
	}
	return l.Title()
}

// LeftWords is "18 points", or "~18 points" by an estimate. It rounds down, so that what it offers is there.
func LeftWords(h usage.Headroom) string {
	if h.Used.Basis == usage.BasisEstimated {
		return "~" + PointsWords(math.Floor(h.Left()))
	}
	return PointsWords(math.Floor(h.Left()))
}

// PointsWords is "1 point" or "2.5 points".
func PointsWords(points float64) string {
	if points == 1 {
		return "1 point"
	}
	return strconv.FormatFloat(math.Round(points*10)/10, 'f', -1, 64) + " points"
}

// UntilWords is "until 18:32", or "" for a window with no known reset.
func UntilWords(l usage.Limit, now time.Time) string {
	if !l.ResetsAt.After(now) {
		return ""
	}
	return "until " + text.Clock(l.ResetsAt, now)
}

// Judgement is the verdict on one account in a sentence, with the fix if it cannot be used or read.
func (v View) Judgement(account usage.NamedAccount) string {
	sentence := fmt.Sprintf("%s: %s.", account.Name, Reason(account, v.Now))
	if account.ID == "" || !account.Status.CanWork() {
		return text.Join(" ", sentence, account.Message)
	}
	return sentence
}

// NoAccounts says why there is no account to answer about.
func (v View) NoAccounts() string {
	if err := v.Ready(); err != nil {
		return text.Sentence(err.Error())
	}
	if len(v.Visible) > 0 {
		return v.Judgement(v.Visible[0])
	}
	return "Every account is hidden."
}

// BankedWords is "2 limit resets banked", or "".
func BankedWords(account usage.NamedAccount, now time.Time) string {
	count, _ := account.Banked(now)
	if count == 0 {
		return ""
	}
	return text.Count(count, "limit reset") + " banked"
}

// BankedLine adds where they are redeemed and when the first lapses.
func BankedLine(account usage.NamedAccount, now time.Time) string {
	count, lapse := account.Banked(now)
	line := BankedWords(account, now) + ", to redeem in " + account.Info.Tool
	switch {
	case count == 0:
		return ""
	case lapse.IsZero():
		return line
	case count == 1:
		return line + " by " + text.Clock(lapse, now)
	}
	return line + ", the first by " + text.Clock(lapse, now)
}

// Marked gives a percentage, with the mark of an estimate if it is one.
func Marked(percent float64, estimated bool) string {
	figure := usage.Figure{Percent: percent, Basis: usage.BasisRead}
	if estimated {
		figure.Basis = usage.BasisEstimated
	}
	return figure.String()
}
