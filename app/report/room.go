package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"brimline/app/text"
	"brimline/app/usage"
)

// Room is the answer of `room` and which_plan_has_room.
type Room struct {
	SchemaVersion int        `json:"schemaVersion"`
	GeneratedAt   time.Time  `json:"generatedAt"`
	Verdict       Verdict    `json:"verdict"`
	RoomNow       *RoomLane  `json:"roomNow" jsonschema:"The plan with the most room, or null when none clearly has any."`
	Advice        string     `json:"advice"`
	Usable        []RoomLane `json:"usable" jsonschema:"Plans that are fresh and not nearly spent, least used first."`

	// Line is the text form, which leaves the main plan out of it.
	Line string `json:"-"`
}

// Room says where work should go.
func (v View) Room() Room {
	r := Room{SchemaVersion: SchemaVersion, GeneratedAt: v.generatedAt(), Verdict: v.Verdict(), Usable: []RoomLane{}}
	for _, account := range usage.Usable(v.Visible, v.Now) {
		headline, _ := account.Headline(v.Now)
		r.Usable = append(r.Usable, v.roomLane(usage.Room{NamedAccount: account, Limit: headline}))
	}
	main, hasMain := v.Main()
	if !hasMain {
		r.Line, r.Advice = v.noAccounts(), v.noAccounts()
		return r
	}
	room, found := usage.RoomNow(v.Visible, v.Now)
	if !found {
		r.Line = v.noRoom()
		r.Advice = v.judgement(main) + " " + r.Line
		return r
	}
	words, claim := roomWords(room, v.Now), "has the most room now"
	if room.Estimated {
		claim = "probably has room"
	}
	r.RoomNow, r.Line = new(v.roomLane(room)), fmt.Sprintf("%s %s: %s.", room.Name, claim, words)
	switch {
	case room.ID == main.ID && r.Verdict.Mode == usage.VerdictGo:
		r.Advice = r.Line
	case room.ID == main.ID || r.Verdict.Mode == usage.VerdictGo:
		r.Advice = v.judgement(main) + " " + r.Line
	default:
		r.Advice = fmt.Sprintf("%s Move long or parallel work to %s: %s.", v.judgement(main), room.Name, words)
	}
	return r
}

// Summary says the same in a sentence.
func (r Room) Summary() string { return r.Advice }

func (v View) noRoom() string {
	sentence := "No plan clearly has room now."
	if len(v.Catalog) == 1 { // the others were not asked about
		sentence = "No " + v.Catalog[0].Name + " plan clearly has room now."
	}
	if next, found := usage.NextReset(v.Visible, v.Now); found {
		sentence += fmt.Sprintf(" The soonest reset is the %s of %s, in %s.", windowNoun(next.Limit), next.Name, text.Span(next.Limit.ResetsAt.Sub(v.Now)))
	}
	var unranked []string
	for _, account := range v.Visible {
		if account.Status == usage.StatusOK && len(account.Limits) == 0 && !account.Stale(v.Now) && !account.IsBlocked(v.Now) {
			unranked = append(unranked, account.Name)
		}
	}
	if len(unranked) > 0 {
		sentence += fmt.Sprintf(" Worth a try, with no limit reported: %s.", strings.Join(unranked, ", "))
	}
	anyRead := slices.ContainsFunc(v.Visible, func(a usage.NamedAccount) bool { return a.WasRead() })
	anyFresh := slices.ContainsFunc(v.Visible, func(a usage.NamedAccount) bool { return !a.Stale(v.Now) })
	if anyRead && !anyFresh {
		sentence += " No reading is recent: open Brimline, or run `brimline refresh`."
	}
	return sentence
}
