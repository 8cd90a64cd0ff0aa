package breakdown

import (
	"cmp"
	"fmt"
	"time"

	"brimline/app/forecast"
	"brimline/app/report"
	"brimline/app/spend"
	"brimline/app/text"
	"brimline/app/usage"
)

// WindowSize is how much work, at API prices, one window holds.
type WindowSize struct {
	USD     float64 `json:"usd"`
	LowUSD  float64 `json:"lowUSD"`
	HighUSD float64 `json:"highUSD"`
	// BeforeUSD and ChangedAt are null without strong evidence that the limit itself changed.
	BeforeUSD *float64   `json:"beforeUSD"`
	ChangedAt *time.Time `json:"changedAt"`
}

// SizeChange answers "was the limit cut?".
type SizeChange struct {
	Verdict forecast.Verdict `json:"verdict"`
	// DaysNeeded is how many more days of use should settle the question. It is null once it is settled, or if more
	// days would not help.
	DaysNeeded *int   `json:"daysNeeded"`
	Text       string `json:"text"`
}

// sizeOf is nil for a size that rests on one stretch of work, which can be off several times over.
func sizeOf(size forecast.Size) *WindowSize {
	if !size.Settled() {
		return nil
	}
	margin := 1 + 2*size.StdErr
	s := &WindowSize{USD: size.USD, LowUSD: spend.Round(size.USD/margin, 2), HighUSD: spend.Round(size.USD*margin, 2)}
	if size.Verdict == forecast.VerdictChanged {
		s.BeforeUSD = report.OrNull(size.BeforeUSD)
		s.ChangedAt = report.Stamp(size.ChangedAt)
	}
	return s
}

// SizeWords is "One 5h window holds about $41 of work at API prices." It needs a Size.
func (b Breakdown) SizeWords() string {
	const rough = 1.5 // between the ends of its range
	amount := "about " + text.Dollars(b.Size.USD)
	if b.Size.HighUSD > rough*b.Size.LowUSD {
		amount += fmt.Sprintf(" (%s to %s)", text.Dollars(b.Size.LowUSD), text.Dollars(b.Size.HighUSD))
	}
	return fmt.Sprintf("One %s holds %s of work at API prices.", b.noun, amount)
}

// sizeChangeOf says yes, no, or why it cannot be told yet and when it can.
func sizeChangeOf(c forecast.Change, limit usage.Limit, now time.Time) SizeChange {
	const open = "Whether the limit was cut cannot be told yet"
	answer := SizeChange{
		Verdict:    cmp.Or(c.Verdict, forecast.VerdictTooFewDays),
		DaysNeeded: report.OrNull(c.DaysNeeded),
	}
	noun := report.WindowNoun(limit)
	date := c.ChangedAt.In(now.Location()).Format("2 January")
	before := text.Dollars(c.BeforeUSD)
	held := fmt.Sprintf("one %s held %s before, and %s since", noun, before, text.Dollars(c.AfterUSD))
	more := text.Count(c.DaysNeeded, "more day") + " of use"
	switch c.Verdict {
	case forecast.VerdictChanged:
		direction := "cut"
		if c.AfterUSD > c.BeforeUSD {
			direction = "raised"
		}
		answer.Text = fmt.Sprintf("The limit was %s around %s: %s.", direction, date, held)
	case forecast.VerdictMixChanged:
		answer.Text = fmt.Sprintf("Your mix of work changed around %s, %s: %s. That need not be a change of the limit.",
			date, moveWords(c.MovedFrom, c.MovedTo), held)
	case forecast.VerdictSteady:
		days := text.Count(c.Days, "day")
		answer.Text = fmt.Sprintf("No cut shows in %s of use, and one of a third would have.", days)
	case forecast.VerdictTooRecent:
		answer.Text = fmt.Sprintf("%s: the latest days are out of line, and %s will tell.", open, more)
	case forecast.VerdictTooNoisy:
		const noisy = "%s: what one %s holds varies too much from day to day. About %s would show a cut of a third."
		answer.Text = fmt.Sprintf(noisy, open, noun, more)
		if c.Days+c.DaysNeeded > usage.HistoryDays {
			answer.DaysNeeded = nil
			const never = "Whether the limit was cut cannot be told: what one %s holds varies too much from day to day."
			answer.Text = fmt.Sprintf(never, noun)
		}
	case forecast.VerdictTooFewDays:
		answer.Text = fmt.Sprintf("%s: that takes %s.", open, more)
	default:
		answer.DaysNeeded = new(forecast.LeastDays)
		answer.Text = fmt.Sprintf("%s: that takes %d days with both readings and logged use.", open, forecast.LeastDays)
	}
	return answer
}

func moveWords(from, to forecast.Kind) string {
	switch {
	case to.Headless && !from.Headless:
		return "from interactive to headless use"
	case from.Headless && !to.Headless:
		return "from headless to interactive use"
	}
	return "from " + cmp.Or(from.Model, report.UnknownName) + " to " + cmp.Or(to.Model, report.UnknownName)
}
