package spending

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"brimline/app/report"
	"brimline/app/spend"
	"brimline/app/spend/ledger"
	"brimline/app/text"
	"brimline/app/usage"
)

// summarySessions is how many sessions the sentence form lists.
const summarySessions = 10

// Activity is the answer of `activity` and recent_activity.
type Activity struct {
	SchemaVersion     int       `json:"schemaVersion"`
	GeneratedAt       time.Time `json:"generatedAt"`
	ReadingAgeSeconds *int64    `json:"readingAgeSeconds" jsonschema:"Since the logs were last read."`

	Sessions []ActiveSession `json:"sessions" jsonschema:"Those active today or in the last 5 hours, newest first."`

	Groups []ToolGroup `json:"groups"`

	TopBurner *ActiveSession `json:"topBurner" jsonschema:"The one with the highest usdPerHour; null if all are idle."`

	TotalTokens      int64    `json:"totalTokens"`
	TotalAPIValueUSD *float64 `json:"totalAPIValueUSD"`
	Billed           bool     `json:"billed" jsonschema:"Always false: API value is the cost at API prices."`
	LogHealth
}

// ActiveSession is one conversation, with its subagents.
type ActiveSession struct {
	ID            string    `json:"id"`
	Provider      string    `json:"provider"`
	Account       string    `json:"account"`
	ToolName      string    `json:"toolName"`
	Project       *string   `json:"project" jsonschema:"The folder's name only."`
	Model         *string   `json:"model" jsonschema:"That of the latest reply."`
	StartedAt     time.Time `json:"startedAt"`
	LastActiveAt  time.Time `json:"lastActiveAt"`
	Tokens        int64     `json:"tokens" jsonschema:"Of the whole session, within the last 30 days."`
	APIValueUSD   *float64  `json:"apiValueUSD"`
	Charged       bool      `json:"charged" jsonschema:"It ran on an API key or a cloud, which does charge for it."`
	USDPerHour    *float64  `json:"usdPerHour" jsonschema:"The API value of its last hour."`
	Window        *string   `json:"window" jsonschema:"Its plan's shortest window, if it used the running one."`
	WindowPercent *float64  `json:"windowPercent" jsonschema:"The share of that window that it used."`
	// WindowEstimated means that WindowPercent has no reading yet, or may hold use elsewhere.
	WindowEstimated bool `json:"windowEstimated"`

	// PlanName tells one tool's accounts apart: "Claude (team)".
	PlanName string `json:"-"`
	// RanOn is the source that the session came from, or "". Unpriced means that its amounts leave some use out.
	RanOn    string `json:"-"`
	Unpriced bool   `json:"-"`
}

// ToolGroup adds up the sessions of one tool.
type ToolGroup struct {
	Provider    string   `json:"provider"`
	ToolName    string   `json:"toolName"`
	Sessions    int      `json:"sessions"`
	Tokens      int64    `json:"tokens"`
	APIValueUSD *float64 `json:"apiValueUSD"`
}

// ActivityFrom is Activity for a summary that is already at hand.
func (v View) ActivityFrom(result ledger.Result) Activity {
	a := Activity{
		SchemaVersion:     report.SchemaVersion,
		GeneratedAt:       v.GeneratedAt(),
		ReadingAgeSeconds: v.logAge(result),
		Sessions:          []ActiveSession{},
		Groups:            []ToolGroup{},
		LogHealth:         v.logHealth(result),
	}
	var all spend.Total
	totals := map[string]spend.Total{}
	places := map[string]int{}
	since := spend.ActiveSince(v.Now)
	topBurn := 0.0
	for _, session := range result.Sessions {
		if session.Last < since || !v.Credit.Assign(&session.Label) {
			continue
		}
		s := v.activeSession(session)
		a.Sessions = append(a.Sessions, s)
		if s.USDPerHour != nil && *s.USDPerHour > topBurn {
			a.TopBurner = &s
			topBurn = *s.USDPerHour
		}
		if _, known := places[s.Provider]; !known {
			places[s.Provider] = len(a.Groups)
			a.Groups = append(a.Groups, ToolGroup{Provider: s.Provider, ToolName: s.ToolName})
		}
		total := totals[s.Provider]
		group := &a.Groups[places[s.Provider]]
		total.Add(session.Total)
		all.Add(session.Total)
		totals[s.Provider] = total
		group.Sessions++
		group.Tokens = total.Sum()
		group.APIValueUSD = total.Value()
	}
	if result.Found {
		a.TotalTokens = all.Sum()
		a.TotalAPIValueUSD = all.Value()
	}
	return a
}

func (v View) activeSession(session spend.Session) ActiveSession {
	credited := v.Credit.Provider(session.Label)
	s := ActiveSession{
		ID:           session.Session,
		Provider:     credited.Handle,
		Account:      session.Account,
		ToolName:     credited.Name,
		PlanName:     credited.Name,
		Project:      report.OrNull(session.Project),
		Model:        report.OrNull(session.Model),
		StartedAt:    *report.Stamp(time.UnixMilli(session.Started)),
		LastActiveAt: *report.Stamp(time.UnixMilli(session.Last)),
		Tokens:       session.Sum(),
		APIValueUSD:  session.Value(),
		RanOn:        session.Machine,
		Unpriced:     session.UnpricedTokens > 0,
		Charged:      session.Route == spend.RouteKey,
	}
	if account, ok := usage.WithID(v.All, session.Account); ok && account.Provider == credited.ID {
		s.PlanName = account.Name
	}
	burn := 0.0
	from := v.Now.Add(-spend.BurnWindow).UnixMilli()
	for _, charge := range session.Recent {
		if charge.At > from {
			burn += charge.USD
		}
	}
	// Work in the last hour that has no price is not a rate of zero.
	if s.APIValueUSD != nil && (burn > 0 || session.Last <= from || session.UnpricedTokens == 0) {
		s.USDPerHour = new(spend.Round(burn/spend.BurnWindow.Hours(), 6))
	}
	return s
}

// Place is the session's project or, where it has none, its tool.
func (s ActiveSession) Place() string { return *cmp.Or(s.Project, &s.ToolName) }

// ModelName is the session's model, in words even when it is unknown.
func (s ActiveSession) ModelName() string { return *cmp.Or(s.Model, new(report.UnknownName)) }

// Burn is "$3.64/h", or empty for a session that is idle or unpriced.
func (s ActiveSession) Burn() string {
	if s.USDPerHour == nil || *s.USDPerHour == 0 {
		return ""
	}
	return text.MarkedValue(s.USDPerHour, s.Unpriced) + "/h"
}

// Value is the session's API value in words, and says so if it is charged.
func (s ActiveSession) Value() string {
	value := text.MarkedValue(s.APIValueUSD, s.Unpriced)
	if s.Charged {
		return value + " charged"
	}
	return value
}

// Idle says how long ago the session's last reply was: "8m ago".
func (s ActiveSession) Idle(now time.Time) string { return text.AgoExact(s.LastActiveAt, now) }

// Headline names the session that uses the most now.
func (a Activity) Headline() string {
	top := a.TopBurner
	switch {
	case top != nil:
		return fmt.Sprintf("Burning most now: %s · %s · %s", top.PlanName, top.Place(), top.Burn())
	case len(a.Sessions) > 0:
		return "No priced use in the last hour."
	}
	return "No session was active today or in the last 5 hours."
}

// Footer gives the totals.
func (a Activity) Footer() string {
	line := text.Count(len(a.Sessions), "session") + " · " + text.Compact(a.TotalTokens) + " tokens"
	if a.TotalAPIValueUSD == nil {
		return line + " · unpriced"
	}
	unpriced := slices.ContainsFunc(a.Sessions, func(s ActiveSession) bool { return s.Unpriced })
	value := text.MarkedValue(a.TotalAPIValueUSD, unpriced)
	return line + " · " + value + " API value (a plan does not bill it; an API key does)"
}

// Summary gives the answer as a few lines of plain text, in place of its JSON fields.
func (a Activity) Summary() string {
	lines := []string{a.Headline()}
	for _, s := range a.Sessions[:min(len(a.Sessions), summarySessions)] {
		lines = append(lines, text.Join(" · ", fmt.Sprintf("%s · %s · %s · active %s · %s tokens · %s",
			s.PlanName, s.Place(), s.ModelName(), s.Idle(a.GeneratedAt), text.Compact(s.Tokens), s.Value()), s.Share()))
	}
	if len(a.Sessions) > 0 {
		lines = append(lines, a.Footer())
	}
	return strings.Join(append(lines, a.Caveats(a.ReadingAgeSeconds)...), "\n")
}

// Share is "14% of 5h", or empty.
func (s ActiveSession) Share() string {
	if s.WindowPercent == nil {
		return ""
	}
	return report.Marked(*s.WindowPercent, s.WindowEstimated) + " of " + *s.Window
}

// ListActiveSessions lists the active sessions, so that they can be named.
func ListActiveSessions(sessions []ActiveSession) (listed []report.ListedSession) {
	for _, session := range sessions {
		listed = append(listed, report.ListedSession{ID: session.ID, Project: session.Place(), Machine: session.RanOn})
	}
	return listed
}
