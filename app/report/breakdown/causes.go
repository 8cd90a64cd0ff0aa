package breakdown

import (
	"cmp"
	"fmt"
	"slices"

	"brimline/app/forecast/share"
	"brimline/app/report"
	"brimline/app/spend"
	"brimline/app/text"
)

// ShareCause is use that could have been avoided. It is part of the rows.
type ShareCause struct {
	Cause       share.Cause `json:"cause"`
	Percent     float64     `json:"percent"`
	APIValueUSD float64     `json:"apiValueUSD"`
	// Session had the most of it, which was SessionPercent.
	Session        string  `json:"session,omitempty"`
	Project        string  `json:"project,omitempty"`
	SessionPercent float64 `json:"sessionPercent,omitempty"`
	Advice         string  `json:"advice"`

	// Title is the session's, where a person reads the answer.
	Title string `json:"-"`
}

// avoidableWords name each cause, and say how to avoid it.
var avoidableWords = map[share.Cause]struct{ name, advice string }{
	share.CauseFastTier: {"a fast tier", "Keep the standard speed unless you are waiting."},
	share.CauseCacheRebuilt: {
		"prompt caches rebuilt after a break",
		"Compact before a break, or start a new session after it.",
	},
	share.CauseLongContext: {
		"context beyond " + text.Compact(share.LongContext) + " tokens",
		"Compact sooner, or start a new session for each task.",
	},
}

func causesOf(w share.Window) []ShareCause {
	const leastPoints = 0.5
	causes := []ShareCause{}
	for _, cause := range share.Causes {
		total := w.Causes[cause]
		if total.Points >= leastPoints {
			causes = append(causes, ShareCause{
				Cause:          cause,
				Percent:        spend.Round(total.Points, 1),
				APIValueUSD:    spend.Round(total.USD, 2),
				Session:        total.Session,
				Project:        total.Project,
				SessionPercent: spend.Round(total.SessionPoints, 1),
				Advice:         avoidableWords[cause].advice,
			})
		}
	}
	slices.SortStableFunc(causes, func(a, b ShareCause) int { return cmp.Compare(b.Percent, a.Percent) })
	return causes
}

// Words is "Avoidable: 6% for a fast tier, 4% of it in Fix cart totals (shop). Keep the standard speed…"
func (c ShareCause) Words() string {
	line := fmt.Sprintf("Avoidable: %s for %s", text.Percent(c.Percent), avoidableWords[c.Cause].name)
	if c.Session != "" {
		part := "in"
		if text.Percent(c.SessionPercent) != text.Percent(c.Percent) {
			part = text.Percent(c.SessionPercent) + " of it in"
		}
		line += fmt.Sprintf(", %s %s (%s)", part, cmp.Or(c.Title, c.Session), cmp.Or(c.Project, report.UnknownName))
	}
	return line + ". " + c.Advice
}

// TitleCauses has the causes name their sessions by title.
func (b Breakdown) TitleCauses(names map[string]report.SessionName) {
	for i, cause := range b.Causes {
		b.Causes[i].Title = names[cause.Session].Title
	}
}
