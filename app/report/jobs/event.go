package jobs

import (
	"time"

	"brimline/app/report"
	"brimline/app/text"
)

// EventKind says what an event is about.
type EventKind string

// The kinds of event.
const (
	EventNotification EventKind = "notification"
	EventJobEnded     EventKind = "job_ended"
	EventTest         EventKind = "test"
)

// Event is what the program of the setting on_event is given. It may leave the machine, so it holds no address, no
// session's title and no path.
type Event struct {
	SchemaVersion int       `json:"schemaVersion"`
	Event         EventKind `json:"event"`
	At            time.Time `json:"at"`
	// Text says it all in one line. It has the name that chat webhooks expect.
	Text string `json:"text"`
	// Job is null but for the end of a job.
	Job *Job `json:"job"`
}

// NewEvent makes the event for a notification.
func NewEvent(kind EventKind, headline, body string, now time.Time) Event {
	words := text.WithoutAddresses(text.Join(" ", text.Sentence(headline), body))
	return Event{SchemaVersion: report.SchemaVersion, Event: kind, At: *report.Stamp(now), Text: words}
}

// EndEvent makes the event for the end of a job.
func (j Job) EndEvent() Event {
	j.Name = text.WithoutAddresses(j.Name)
	j.Project = text.WithoutAddresses(j.Project)
	j.Reason = nil
	j.GoOn = nil
	if j.Account != nil {
		j.Account = new(text.WithoutAddresses(*j.Account))
		j.AccountName = new(text.WithoutAddresses(*j.AccountName))
	}
	event := NewEvent(EventJobEnded, "Job "+j.Line(), "", j.now)
	event.Job = &j
	return event
}
