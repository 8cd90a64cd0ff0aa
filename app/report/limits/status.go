package limits

import (
	"fmt"
	"time"

	"brimline/app/build"
	"brimline/app/report"
	"brimline/app/text"
	"brimline/app/usage"
)

// Status is the answer of `status` and usage_status.
type Status struct {
	SchemaVersion int       `json:"schemaVersion"`
	GeneratedAt   time.Time `json:"generatedAt"`
	App           App       `json:"app"`
	Verdict       Verdict   `json:"verdict"`
	RoomNow       *RoomLane `json:"roomNow" jsonschema:"The plan for the next job; null when none has room."`
	Lanes         []Lane    `json:"lanes"`
	NotCounted    []string  `json:"notCounted" jsonschema:"Installed providers that are neither on nor off."`
	GuardProblems []string  `json:"guardProblems" jsonschema:"What is armed but not guarded, with the fix."`

	// RoomLine is the second line of the text form.
	RoomLine string `json:"-"`
}

// App names the program that answered.
type App struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// Verdict says whether to work on the main plan.
type Verdict struct {
	Mode     usage.Verdict `json:"mode"`
	Lane     *string       `json:"lane"`
	LaneName *string       `json:"laneName"`
	Sentence string        `json:"sentence"`
}

// Status describes every visible account.
func (v View) Status() Status {
	s := Status{
		SchemaVersion: report.SchemaVersion,
		GeneratedAt:   v.GeneratedAt(),
		App:           App{Name: "Brimline", Version: build.Version},
		Verdict:       v.Verdict(),
		Lanes:         []Lane{},
		NotCounted:    append([]string{}, usage.Catalog(v.NotCounted).IDs()...),
		GuardProblems: append([]string{}, v.GuardProblems()...),
	}
	if room, found := v.Pick(); found {
		s.RoomNow = new(v.roomLane(room))
		s.RoomLine = fmt.Sprintf("Room now: %s, %s.", room.Name, roomWords(room, v.Now))
		s.RoomLine = text.Join(" ", s.RoomLine, v.moveAdvice(room))
	} else if len(v.Visible) > 0 {
		s.RoomLine = v.noRoom()
	}
	for _, account := range v.Visible {
		s.Lanes = append(s.Lanes, v.Describe(account))
	}
	return s
}

// Summary gives the answer as plain text, in place of its JSON fields.
func (s Status) Summary() string {
	problems := text.Join(" ", s.GuardProblems...)
	return text.Join(" ", string(s.Verdict.Mode)+".", s.Verdict.Sentence, s.RoomLine, problems)
}

// Verdict judges the main plan, and names the pick if that is another.
func (v View) Verdict() Verdict {
	main, found := v.Main()
	if !found {
		return Verdict{Mode: usage.VerdictCheck, Sentence: v.NoAccounts()}
	}
	verdict := Verdict{
		Mode:     main.Judge(v.Now).Verdict,
		Lane:     report.OrNull(main.Handle),
		LaneName: new(main.Name),
		Sentence: v.Judgement(main),
	}
	if room, found := v.Pick(); found && room.ID != main.ID {
		verdict.Sentence += " " + roomSentence(room, v.Now)
	}
	return verdict
}
