package breakdown

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"brimline/app/forecast/share"
	"brimline/app/report"
	"brimline/app/spend"
	"brimline/app/text"
	"brimline/app/usage"
)

// ShareRow is one part of a window. It has the keys that were asked for; a session also has its project and times.
type ShareRow struct {
	Session string `json:"session,omitempty"`
	Project string `json:"project,omitempty"`
	Model   string `json:"model,omitempty"`
	Agent   string `json:"agent,omitempty"`
	Machine string `json:"machine,omitempty"`

	StartedAt    *time.Time `json:"startedAt,omitempty"`
	LastActiveAt *time.Time `json:"lastActiveAt,omitempty"`
	// Percent is part of the reading, and SinceReadingPercent the estimate of what was logged after it.
	Percent             *float64 `json:"percent"`
	SinceReadingPercent *float64 `json:"sinceReadingPercent"`
	// Estimated means that Percent may hold use that is not the row's.
	Estimated   bool     `json:"estimated"`
	APIValueUSD *float64 `json:"apiValueUSD"`

	Slots []share.Slot `json:"-"`
	// RanOn is the source that a session's requests came from, or "". Unpriced means that APIValueUSD leaves some out.
	RanOn    string `json:"-"`
	Unpriced bool   `json:"-"`
}

// Value is the row's API value in words.
func (r ShareRow) Value() string { return text.MarkedValue(r.APIValueUSD, r.Unpriced) }

// otherName stands for rows that are too small to list.
const otherName = "other"

// shareKey is something that a window can be broken down by.
type shareKey struct {
	name string
	// blank is shown for a label that has no value.
	blank   string
	inLabel func(*spend.Label) *string
	inRow   func(*ShareRow) *string
}

// shareKeys starts with the default, and then the project.
var shareKeys = ShareKeys{
	{
		"session",
		otherName,
		func(l *spend.Label) *string { return &l.Session },
		func(r *ShareRow) *string { return &r.Session },
	},
	{
		"project",
		report.UnknownName,
		func(l *spend.Label) *string { return &l.Project },
		func(r *ShareRow) *string { return &r.Project },
	},
	{
		"model",
		report.UnknownName,
		func(l *spend.Label) *string { return &l.Model },
		func(r *ShareRow) *string { return &r.Model },
	},
	{"agent", "main", func(l *spend.Label) *string { return &l.Agent }, func(r *ShareRow) *string { return &r.Agent }},
	{
		"machine",
		report.ThisMachine,
		func(l *spend.Label) *string { return &l.Machine },
		func(r *ShareRow) *string { return &r.Machine },
	},
}

// bySession and byProject are the keys of the answers that offer no choice.
var bySession, byProject = shareKeys[:1], shareKeys[1:2]

// ShareKeys are the keys of a breakdown's rows.
type ShareKeys []shareKey

// ShareKeyNames lists every key.
func ShareKeyNames() []string { return shareKeys.Names() }

// Names lists the keys.
func (keys ShareKeys) Names() (names []string) {
	for _, key := range keys {
		names = append(names, key.name)
	}
	return names
}

// ParseShareKeys reads "session" or "session,agent".
func ParseShareKeys(list string) (keys ShareKeys, err error) {
	for name := range strings.SplitSeq(cmp.Or(strings.TrimSpace(list), shareKeys[0].name), ",") {
		i := slices.Index(shareKeys.Names(), strings.ToLower(strings.TrimSpace(name)))
		if i < 0 {
			choices := strings.Join(shareKeys.Names(), ", ")
			problem := fmt.Sprintf("a window cannot be broken down by %q; choose from %s", text.Name(name), choices)
			return nil, usage.InputError(problem)
		}
		if !slices.Contains(keys.Names(), shareKeys[i].name) {
			keys = append(keys, shareKeys[i])
		}
	}
	return keys, nil
}

// Values gives a row's value for each key.
func (keys ShareKeys) Values(row ShareRow) (values []string) {
	for _, key := range keys {
		values = append(values, *key.inRow(&row))
	}
	return values
}

// rows groups a window's rows, largest first. If most is above 0, there are at most that many rows, and the last one
// adds up the rest.
func (keys ShareKeys) rows(w share.Window, most int) []ShareRow {
	groups := share.Group(w.Rows, func(l spend.Label) (kept spend.Label) {
		for _, key := range keys {
			*key.inLabel(&kept) = *key.inLabel(&l)
		}
		return kept
	})
	if most > 0 && len(groups) > most {
		rest := share.Group(groups[most-1:], func(spend.Label) (kept spend.Label) {
			for _, key := range keys {
				*key.inLabel(&kept) = otherName
			}
			return kept
		})
		groups = append(groups[:most-1], rest...)
	}
	places := map[string]spend.Label{} // where each session used the most
	for _, row := range slices.Backward(w.Rows) {
		places[row.Session] = row.Label
	}
	rows := []ShareRow{}
	exact := 0.0
	shown := 0.0
	for _, group := range groups {
		row := ShareRow{Slots: group.Slots, Unpriced: group.Unpriced}
		if group.Session != "" && group.Session != otherName {
			row.Project = cmp.Or(places[group.Session].Project, report.UnknownName)
			row.RanOn = places[group.Session].Machine
			row.StartedAt = report.Stamp(time.UnixMilli(group.Started))
			row.LastActiveAt = report.Stamp(time.UnixMilli(group.Last))
		}
		for _, key := range keys {
			*key.inRow(&row) = cmp.Or(*key.inLabel(&group.Label), key.blank)
		}
		if group.USD > 0 || !group.Unpriced {
			row.APIValueUSD = new(spend.Round(group.USD, 6))
		}
		if w.Rated || group.Last <= w.ReadAt.UnixMilli() {
			row.SinceReadingPercent = new(spend.Round(group.Unread, 1))
		}
		// Each row takes up the rounding of those before it, so that they add up.
		exact += group.Points
		if w.Used != nil && (group.Points > 0 || !group.Unrated) {
			row.Estimated = w.Rough()
			row.Percent = new(max(spend.Round(exact-shown, 1), 0))
			shown += *row.Percent
		}
		rows = append(rows, row)
	}
	return rows
}

// unknownShare is shown for a share that has neither a reading nor an estimate.
const unknownShare = "?"

// Share is "21%", or "~21%" for an estimate, with " +2%" for what is estimated since the reading.
func (r ShareRow) Share() string {
	since := *cmp.Or(r.SinceReadingPercent, new(0.0))
	switch {
	case r.Percent == nil && since > 0:
		return report.Marked(since, true)
	case r.Percent == nil:
		return unknownShare
	case r.showsUnread():
		return report.Marked(*r.Percent, r.Estimated) + " +" + text.Percent(since)
	case *r.Percent == 0 && *cmp.Or(r.APIValueUSD, new(0.0)) > 0:
		return underOnePoint
	}
	return report.Marked(*r.Percent, r.Estimated)
}

// underOnePoint is the share of use that was too small to move a whole percent.
const underOnePoint = "<1%"

func (r ShareRow) showsUnread() bool {
	return r.SinceReadingPercent != nil && *r.SinceReadingPercent >= 1
}

// ListShareRows lists the rows that are a session's.
func ListShareRows(rows []ShareRow) (listed []report.ListedSession) {
	for _, row := range rows {
		if row.StartedAt != nil {
			listed = append(listed, report.ListedSession{ID: row.Session, Project: row.Project, Machine: row.RanOn})
		}
	}
	return listed
}
