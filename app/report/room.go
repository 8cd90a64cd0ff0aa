package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"brimline/app/agent"
	"brimline/app/text"
	"brimline/app/usage"
)

// Room is the answer of `room` and which_plan_has_room.
type Room struct {
	SchemaVersion int        `json:"schemaVersion"`
	GeneratedAt   time.Time  `json:"generatedAt"`
	Verdict       Verdict    `json:"verdict"`
	RoomNow       *RoomLane  `json:"roomNow" jsonschema:"The plan that the next job should go to, or null when none has room."`
	RoomAt        *time.Time `json:"roomAt" jsonschema:"When a plan will have room, while none has and that is known."`
	Advice        string     `json:"advice"`
	Usable        []RoomLane `json:"usable" jsonschema:"Plans that are fresh and not nearly spent, least used first."`

	// Line is the text form, which leaves the main plan out of it.
	Line string `json:"-"`
}

// RoomLane is a plan that work could move to.
type RoomLane struct {
	Lane     string `json:"lane"`
	LaneName string `json:"laneName"`
	Window   string `json:"window"`
	Figure
	Estimated bool `json:"estimated" jsonschema:"The account is idle, and is judged by an old reading."`
	Provenance
	Command *string `json:"command" jsonschema:"The shell line that starts work on this plan."`
}

// RoomQuery narrows the pick. Every field is optional.
type RoomQuery struct {
	Provider string `json:"provider"`
	Model    string `json:"model"`
	// Need is in points of a 5-hour window.
	Need float64 `json:"-"`
}

// For narrows the view to what a query asks about.
func (v View) For(q RoomQuery) (View, error) {
	v.Need.Points = q.Need
	return v.ForModel(q.Model).Only(q.Provider)
}

// candidates are the accounts that may be picked.
func (v View) candidates() []usage.NamedAccount {
	return slices.DeleteFunc(
		slices.Clone(v.Visible),
		func(a usage.NamedAccount) bool { return v.otherModels[a.Provider] },
	)
}

// Pick is the account that the next job should go to.
func (v View) Pick() (usage.Room, bool) { return v.Need.Pick(v.candidates(), v.Now) }

// Room says where work should go.
func (v View) Room() Room {
	r := Room{SchemaVersion: SchemaVersion, GeneratedAt: v.generatedAt(), Verdict: v.Verdict(), Usable: []RoomLane{}}
	for _, room := range usage.Usable(v.candidates(), v.Now) {
		r.Usable = append(r.Usable, v.roomLane(room))
	}
	main, hasMain := v.Main()
	room, found := v.Pick()
	switch {
	case !hasMain:
		r.Line = v.noAccounts()
		r.Advice = v.noAccounts()
	case !found:
		_, at := v.Need.NextRoom(v.candidates(), v.Now)
		r.Line = v.noRoom()
		r.RoomAt = stamp(at)
		r.Advice = v.Judgement(main) + " " + r.Line
		r.Line = text.Join(" ", r.Line, v.smallJobAdvice())
	default:
		claim := "has room"
		if room.Estimated {
			claim = "probably has room"
		}
		line := fmt.Sprintf("%s %s: %s.", room.Name, claim, roomWords(room, v.Now))
		if v.Need.Points > 0 {
			line = fmt.Sprintf("%s %s%s: %s.", room.Name, claim, v.needWords(), v.freeWords(room))
		}
		r.RoomNow = new(v.roomLane(room))
		r.Line = text.Join(" ", line, v.moveAdvice(room))
		r.Advice = r.Line
		if room.ID != main.ID || r.Verdict.Mode != usage.VerdictGo {
			r.Advice = v.Judgement(main) + " " + r.Line
		}
	}
	note := v.NotCountedNote()
	if !strings.Contains(r.Advice, note) {
		r.Advice += " " + note
	}
	return r
}

// Summary says the same in a sentence.
func (r Room) Summary() string { return r.Advice }

func (v View) roomLane(room usage.Room) RoomLane {
	out := RoomLane{
		Lane:       room.Handle,
		LaneName:   room.Name,
		Window:     room.Limit.Label(),
		Estimated:  room.Estimated,
		Command:    orNull(v.startCommand(room.NamedAccount)),
		Figure:     v.figure(room.NamedAccount, room.Limit),
		Provenance: v.provenance(room.Limit.ReadAt, room.Limit.Source),
	}
	if room.Estimated {
		out.Confidence = ConfidenceEstimated
	}
	return out
}

func (v View) startCommand(account usage.NamedAccount) string {
	if v.pointsElsewhere(account) {
		return "" // the usual command would start work on that other plan
	}
	_, several := usage.First(
		v.All,
		func(a usage.NamedAccount) bool { return a.Provider == account.Provider && a.ID != account.ID },
	)
	return agent.StartCommand(account, several)
}

// moveAdvice gives the command that starts work on the pick. It is "" if that is the main plan.
func (v View) moveAdvice(room usage.Room) string {
	main, _ := v.Main()
	command := v.startCommand(room.NamedAccount)
	switch {
	case room.ID == main.ID || command == "":
		return ""
	case main.Judge(v.Now).Verdict == usage.VerdictGo:
		return "To use it, run `" + command + "`."
	}
	return "Move long or parallel work there with `" + command + "`."
}

// RoomElsewhere names the pick and its command, for a notice about another account. It is "" if there is no other pick.
func (v View) RoomElsewhere(account string) string {
	room, found := v.Pick()
	if !found || room.ID == account {
		return ""
	}
	command := v.startCommand(room.NamedAccount)
	if command != "" {
		return hasRoomWords(room, v.Now) + " Run: " + command
	}
	return hasRoomWords(room, v.Now)
}

func hasRoomWords(room usage.Room, now time.Time) string {
	if room.Estimated {
		return fmt.Sprintf("%s probably has room: %s.", room.Name, roomWords(room, now))
	}
	return fmt.Sprintf("%s has room, %s used.", room.Name, text.Percent(*room.Limit.Percent))
}

// roomWords is "12% of its week used, on pace, resets in 6d 2h".
func roomWords(room usage.Room, now time.Time) string {
	expiry := ExpiryWords(room.Limit, now)
	age := text.AgoExact(room.Limit.ReadAt, now)
	switch {
	case room.Estimated && room.Limit.HasReset(now):
		return fmt.Sprintf("idle, and its %s has reset since it was read %s", windowNoun(room.Limit), age)
	case room.Estimated:
		return text.Join(", ", fmt.Sprintf("idle, with %s when read %s", usedWords(room.Limit), age), expiry)
	}
	if hot, found := room.FirstToEmpty(now); found {
		return text.Join(
			", ",
			usedWords(room.Limit),
			"but its "+windowNoun(hot)+" is running hot",
			EmptyWords(room.NamedAccount, hot, now),
		)
	}
	return usedWords(room.Limit) + ", " + cmp.Or(
		expiry,
		text.Join(", ", room.Pace(room.Limit, now).Words(), ResetWords(room.Limit, now)),
	)
}

func (v View) noRoom() string {
	candidates := v.candidates()
	sentence := "No plan"
	switch {
	case len(v.Catalog) == 1: // the others were not asked about
		sentence = "No " + v.Catalog[0].Name + " plan"
	case len(candidates) < len(v.Visible):
		sentence = "No plan with that model"
	case len(v.NotCounted) > 0:
		sentence = "No counted plan"
	}
	sentence += " has room" + v.needWords() + " now."
	if next, at := v.Need.NextRoom(candidates, v.Now); !at.IsZero() {
		sentence += fmt.Sprintf(" %s will in %s, at %s.", next.Name, text.Span(at.Sub(v.Now)), text.Clock(at, v.Now))
	}
	var unranked []string
	for _, a := range candidates {
		if a.Status == usage.StatusOK && len(a.Limits) == 0 && !a.Stale(v.Now) && !a.IsBlocked(v.Now) {
			unranked = append(unranked, a.Name)
		}
	}
	if len(unranked) > 0 {
		sentence += fmt.Sprintf(" Worth a try, with no limit reported: %s.", strings.Join(unranked, ", "))
	}
	anyRead := slices.ContainsFunc(candidates, usage.NamedAccount.WasRead)
	anyFresh := slices.ContainsFunc(candidates, func(a usage.NamedAccount) bool { return !a.Stale(v.Now) })
	if anyRead && !anyFresh {
		sentence += " No reading is recent: open Brimline, or run `brimline refresh`."
	}
	return sentence
}
