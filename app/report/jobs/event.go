package jobs

import (
	"regexp"
	"sync"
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
	words := discreet(text.Join(" ", text.Sentence(headline), body))
	return Event{SchemaVersion: report.SchemaVersion, Event: kind, At: *report.Stamp(now), Text: words}
}

// EndEvent makes the event for the end of a job.
func (j Job) EndEvent() Event {
	j.Name = discreet(j.Name)
	j.Project = discreet(j.Project)
	j.Reason = nil
	j.GoOn = nil
	if j.Account != nil {
		j.Account = new(discreet(*j.Account))
		j.AccountName = new(discreet(*j.AccountName))
	}
	event := NewEvent(EventJobEnded, "Job "+j.Line(), "", j.now)
	event.Job = &j
	return event
}

// path matches a path from the home folder or the root, and what precedes it. A command such as /hooks is none.
var path = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|[^\w/~])(?:~|/[^\s/]+)/(?:'[^']*'|\S*[\w/])`)
})

// discreet takes addresses and paths out of words that others wrote, such as advice or a job's name.
func discreet(words string) string {
	return text.WithoutAddresses(path().ReplaceAllString(words, "$1<path>"))
}
