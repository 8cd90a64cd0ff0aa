package report

import (
	"fmt"
	"time"

	"brimline/app/build"
	"brimline/app/text"
	"brimline/app/usage"
)

// Status is the answer of `status` and usage_status.
type Status struct {
	SchemaVersion int       `json:"schemaVersion"`
	GeneratedAt   time.Time `json:"generatedAt"`
	App           App       `json:"app"`
	Verdict       Verdict   `json:"verdict"`
	RoomNow       *RoomLane `json:"roomNow" jsonschema:"The plan with the most room, or null when none clearly has any."`
	Lanes         []Lane    `json:"lanes"`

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

// RoomLane is a lane that work could move to.
type RoomLane struct {
	Lane     string `json:"lane"`
	LaneName string `json:"laneName"`
	Window   string `json:"window"`
	Figure
	Estimated bool `json:"estimated" jsonschema:"The account is idle, and is judged by an old reading."`
	Provenance
}

// Status describes every visible lane.
func (v View) Status() Status {
	s := Status{
		SchemaVersion: SchemaVersion, GeneratedAt: v.generatedAt(), App: App{Name: "Brimline", Version: build.Version},
		Verdict: v.Verdict(), Lanes: []Lane{},
	}
	if room, found := usage.RoomNow(v.Visible, v.Now); found {
		s.RoomNow, s.RoomLine = new(v.roomLane(room)), fmt.Sprintf("Room now: %s, %s.", room.Name, roomWords(room, v.Now))
	} else if len(v.Visible) > 0 {
		s.RoomLine = v.noRoom()
	}
	for _, account := range v.Visible {
		s.Lanes = append(s.Lanes, v.Describe(account))
	}
	return s
}

// Summary says the same in a sentence.
func (s Status) Summary() string {
	return text.Join(" ", string(s.Verdict.Mode)+".", s.Verdict.Sentence, s.RoomLine)
}

// Verdict judges the main plan, and names the plan with room if that is another.
func (v View) Verdict() Verdict {
	main, found := v.Main()
	if !found {
		return Verdict{Mode: usage.VerdictCheck, Sentence: v.noAccounts()}
	}
	return Verdict{
		Mode: main.Verdict(v.Now), Lane: orNull(main.Handle), LaneName: new(main.Name),
		Sentence: WithRoomElsewhere(v.judgement(main), main.ID, v.Visible, v.Now),
	}
}

func (v View) judgement(account usage.NamedAccount) string {
	sentence := fmt.Sprintf("%s: %s.", account.Name, Reason(account, v.Now))
	if account.ID == "" { // it has no row of its own to say what to do
		sentence += " " + account.Message
	}
	return sentence
}

func (v View) noAccounts() string {
	if err := v.Ready(); err != nil {
		return text.Sentence(err.Error())
	}
	return "Every account is hidden."
}

func (v View) roomLane(room usage.Room) RoomLane {
	out := RoomLane{
		Lane: room.Handle, LaneName: room.Name, Window: room.Limit.Window().Label(), Estimated: room.Estimated,
		Figure: v.figure(room.NamedAccount, room.Limit), Provenance: v.provenance(room.Limit.ReadAt, room.Limit.Source),
	}
	if room.Estimated {
		out.Confidence = ConfidenceEstimated
	}
	return out
}
