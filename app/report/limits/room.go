package limits

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"brimline/app/pick"
	"brimline/app/report"
	"brimline/app/text"
	"brimline/app/usage"
)

// Room is the answer of `room` and which_plan_has_room.
type Room struct {
	Advice string `json:"advice" jsonschema:"The whole answer in words."`
	RoomFacts
}

// RoomFacts is Room without its sentence.
type RoomFacts struct {
	SchemaVersion int        `json:"schemaVersion"`
	GeneratedAt   time.Time  `json:"generatedAt"`
	Verdict       Verdict    `json:"verdict"`
	Action        Action     `json:"action"`
	Left          []Left     `json:"left" jsonschema:"The short and the long window of the verdict's plan."`
	RoomNow       *RoomLane  `json:"roomNow" jsonschema:"The plan for the next job; null when none has room."`
	RoomAt        *time.Time `json:"roomAt" jsonschema:"When a plan will have room, while none has."`
	Usable        []RoomLane `json:"usable" jsonschema:"Plans on which some work fits now, least used first."`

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

// Room says where work should go.
func (v View) Room() Room {
	r := Room{RoomFacts: RoomFacts{
		SchemaVersion: report.SchemaVersion,
		GeneratedAt:   v.GeneratedAt(),
		Verdict:       v.Verdict(),
		Action:        ActionCheck,
		Left:          []Left{},
		Usable:        []RoomLane{},
	}}
	for _, room := range pick.Usable(v.Candidates(), v.Now) {
		r.Usable = append(r.Usable, v.roomLane(room))
	}
	if room, found := v.Pick(); found {
		r.RoomNow = new(v.roomLane(room))
		r.Line = text.Join(" ", v.pickWords(room), v.moveAdvice(room))
	} else {
		_, at := pick.FirstToClear(v.Candidates(), v.Now)
		r.RoomAt = report.Stamp(at)
		r.Line = v.noRoom()
	}
	if main, found := v.Main(); found {
		action, words := v.action(main)
		r.Action = action
		r.Left = v.left(main)
		r.Advice = text.Join(" ", v.standing(main), words)
	} else {
		r.Line = v.NoAccounts()
		r.Advice = r.Line
	}
	note := v.NotCountedNote()
	if !strings.Contains(r.Advice, note) {
		r.Advice += " " + note
	}
	r.Advice = text.Join(" ", append([]string{r.Advice}, v.GuardProblems()...)...)
	return r
}

// Summary gives the answer as plain text, in place of its JSON fields.
func (r Room) Summary() string { return r.Advice }

func (v View) pickWords(room pick.Room) string {
	if v.Need == 0 {
		return fmt.Sprintf("%s: %s.", report.HasRoomWords(room), roomWords(room, v.Now))
	}
	var parts []string
	for _, h := range room.Headrooms(v.Now) {
		part := report.LeftWords(h) + " left of its " + report.WindowNoun(h.Limit)
		switch {
		case h.Used.Basis == usage.BasisUnknown:
			part = "an unknown amount of its " + report.WindowNoun(h.Limit)
		case h.Limit.Window() != usage.WindowSession:
			part += " (the job takes about " + report.PointsWords(room.Cost(h.Limit, v.Need)) + ")"
		}
		parts = append(parts, part)
	}
	return fmt.Sprintf("%s for %s: %s.", report.HasRoomWords(room), report.PointsWords(v.Need), text.List(parts))
}

func (v View) roomLane(room pick.Room) RoomLane {
	out := RoomLane{
		Lane:       room.Handle,
		LaneName:   room.Name,
		Window:     room.Limit.Label(),
		Estimated:  room.Idle,
		Command:    report.OrNull(v.StartCommand(room.NamedAccount)),
		Figure:     v.figure(room.NamedAccount, room.Limit),
		Provenance: v.provenance(room.Limit.ReadAt, room.Limit.Source),
	}
	if room.Idle {
		out.Confidence = ConfidenceEstimated
	}
	return out
}

// moveAdvice gives the command that starts work on the pick. It is "" if that is the main plan.
func (v View) moveAdvice(room pick.Room) string {
	main, _ := v.Main()
	command := v.StartCommand(room.NamedAccount)
	switch {
	case room.ID == main.ID || command == "":
		return ""
	case main.Judge(v.Now).Verdict == usage.VerdictGo:
		return "To use it, run `" + command + "`."
	}
	return "Move long or parallel work there with `" + command + "`."
}

// RoomElsewhere names the pick and its command, for a notice about another account. Both are "" with no other pick.
func (v View) RoomElsewhere(account string) (sentence, command string) {
	room, found := v.Pick()
	if !found || room.ID == account {
		return "", ""
	}
	return roomSentence(room, v.Now), v.StartCommand(room.NamedAccount)
}

// roomSentence is "Codex has room, 12% used."
func roomSentence(room pick.Room, now time.Time) string {
	if room.Idle {
		return fmt.Sprintf("%s: %s.", report.HasRoomWords(room), roomWords(room, now))
	}
	return fmt.Sprintf("%s, %s.", report.HasRoomWords(room), room.Limit.Figure(now).InFull())
}

// roomWords is "12% of its week used, on pace, resets in 6d 2h". A short window that is filling is given too.
func roomWords(room pick.Room, now time.Time) string {
	expiry := report.ExpiryWords(room.Limit, now)
	age := text.AgoExact(room.Limit.ReadAt, now)
	used := report.UsedWords(room.Limit, now)
	switch {
	case room.Idle && !room.Limit.Known(now):
		return fmt.Sprintf("idle, and its %s has reset since it was read %s", report.WindowNoun(room.Limit), age)
	case room.Idle:
		return text.Join(", ", fmt.Sprintf("idle, with %s when read %s", used, age), expiry)
	}
	short, _ := room.ShortAndLong(now)
	figure := short.Figure(now)
	if short.Key() != room.Limit.Key() && (figure.Basis == usage.BasisEstimated || figure.Percent >= pick.BusySession) {
		// The pace and the reset that follow are the long window's, so the short one gets its own end.
		used = text.Join(" ", report.UsedWords(short, now), report.UntilWords(short, now)) + ", and " + used
	}
	if hot, found := room.FirstToEmpty(now); found {
		warning := "but its " + report.WindowNoun(hot) + " is running hot"
		return text.Join(", ", used, warning, report.EmptyWords(room.NamedAccount, hot, now))
	}
	pace := text.Join(", ", room.Pace(room.Limit, now).Words(), report.ResetWords(room.Limit, now))
	return used + ", " + cmp.Or(expiry, pace)
}
