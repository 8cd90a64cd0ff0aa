package breakdown

import (
	"cmp"
	"time"

	"brimline/app/forecast/share"
	"brimline/app/report"
	"brimline/app/spend"
	"brimline/app/text"
)

// RecapSession is a session's use within the report's time.
type RecapSession struct {
	Session      string     `json:"session"`
	Project      string     `json:"project"`
	StartedAt    *time.Time `json:"startedAt"`
	LastActiveAt *time.Time `json:"lastActiveAt"`
	Percent      *float64   `json:"percent"`
	// Estimated means that some of Percent has no reading, or may be use elsewhere.
	Estimated   bool     `json:"estimated"`
	APIValueUSD *float64 `json:"apiValueUSD"`

	// RanOn and Unpriced are as in ShareRow.
	RanOn    string `json:"-"`
	Unpriced bool   `json:"-"`
}

// sessionsIn counts the part of each window that lies after since, largest first.
func sessionsIn(windows []share.Window, since time.Time) []RecapSession {
	const leastEstimate = 0.5
	whole := share.Window{Used: new(0.0)}
	unknown := map[string]bool{}
	estimated := map[string]bool{}
	for _, w := range windows {
		for _, row := range w.Rows {
			if row.Last < since.UnixMilli() {
				continue
			}
			unknown[row.Session] = unknown[row.Session] || row.Unrated || (w.Used == nil && !w.Rated)
			estimated[row.Session] = estimated[row.Session] || row.Unread >= leastEstimate || w.Rough()
			row.Amount = w.After(row.Slots, since, time.UnixMilli(row.Started), time.UnixMilli(row.Last))
			row.Unread = 0
			row.Slots = nil
			whole.Rows = append(whole.Rows, row)
		}
	}
	sessions := []RecapSession{}
	for _, row := range bySession.rows(whole, 0) {
		id := row.Session
		if id == otherName {
			id = ""
		}
		if unknown[id] {
			row.Percent = nil
		}
		sessions = append(sessions, RecapSession{
			Session:      row.Session,
			Project:      row.Project,
			StartedAt:    row.StartedAt,
			LastActiveAt: row.LastActiveAt,
			Percent:      row.Percent,
			Estimated:    estimated[id] && row.Percent != nil,
			APIValueUSD:  row.APIValueUSD,
			RanOn:        row.RanOn,
			Unpriced:     row.Unpriced,
		})
	}
	return sessions
}

// valueOf is nil if no session has a value. unpriced means that it leaves some use out.
func valueOf(sessions []RecapSession) (usd *float64, unpriced bool) {
	for _, session := range sessions {
		if session.APIValueUSD != nil {
			usd = sumOrNull(usd, *session.APIValueUSD, 6)
		}
		unpriced = unpriced || session.Unpriced
	}
	return usd, unpriced
}

// sumOrNull adds to a sum that is null until its first term.
func sumOrNull(sum *float64, term float64, decimals int) *float64 {
	return new(spend.Round(*cmp.Or(sum, new(0.0))+term, decimals))
}

// elsewhereIn is nil if use elsewhere could be told in none of the windows.
func elsewhereIn(windows []share.Window, since time.Time) (percent *float64) {
	for _, w := range windows {
		if w.Elsewhere != nil {
			percent = sumOrNull(percent, w.After(w.ElsewhereSlots, since, w.Start, w.ReadAt).Points, 1)
		}
	}
	return percent
}

// Share is the session's part of one window, or "?".
func (s RecapSession) Share() string {
	return ShareRow{Percent: s.Percent, Estimated: s.Estimated, APIValueUSD: s.APIValueUSD}.Share()
}

// Value is the session's API value in words.
func (s RecapSession) Value() string { return text.MarkedValue(s.APIValueUSD, s.Unpriced) }

// Times is "22:10 to 01:45", or empty for sessions that were added up.
func (s RecapSession) Times(now time.Time) string {
	if s.StartedAt == nil {
		return ""
	}
	return report.Stretch{From: *s.StartedAt, To: *s.LastActiveAt}.Words(now)
}

// ListRecapSessions lists a report's sessions, so that they can be named. It leaves out rows that add up several.
func ListRecapSessions(sessions []RecapSession) (listed []report.ListedSession) {
	for _, session := range sessions {
		if session.StartedAt != nil {
			row := report.ListedSession{ID: session.Session, Project: session.Project, Machine: session.RanOn}
			listed = append(listed, row)
		}
	}
	return listed
}
