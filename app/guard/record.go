package guard

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"time"
	"unicode/utf8"

	"brimline/app/text"
	"brimline/app/usage"
)

const (
	// MaxText is the most characters in a task, or in one part of a checkpoint.
	MaxText   = 4000
	maxDone   = 500
	maxPauses = 500
)

// Project names a folder of work without giving its path away.
type Project struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// ProjectAt describes the project in a folder.
func ProjectAt(dir string) Project {
	return Project{ID: usage.ShortHash(dir), Name: text.Name(filepath.Base(dir))}
}

// Checkpoint is the progress that an agent saved.
type Checkpoint struct {
	Session   string    `json:"session"` // as SessionKey; "" from a terminal
	Project   Project   `json:"project"`
	Task      string    `json:"task"`
	Done      []string  `json:"done"`
	Next      string    `json:"next"`
	Note      string    `json:"note"`
	UpdatedAt time.Time `json:"updated_at"`
}

// ID tells a checkpoint from the others of its project. Each session has one, and so has the terminal.
func (c Checkpoint) ID() string { return cmp.Or(c.Session, "terminal") }

// CleanText makes an agent's text one printable line. It refuses text that is too long to keep whole.
func CleanText(what, s string) (string, error) {
	n := utf8.RuneCountInString(s)
	if n > MaxText {
		return "", usage.InputError(fmt.Sprintf("%s has %d characters, and the limit is %d", what, n, MaxText))
	}
	return text.Printable(s, MaxText), nil
}

// Clean applies CleanText to what the agent gave.
func (c *Checkpoint) Clean() error {
	var faults [3]error
	c.Next, faults[0] = CleanText("--next", c.Next)
	c.Note, faults[1] = CleanText("--note", c.Note)
	for i := 0; i < len(c.Done) && faults[2] == nil; i++ {
		c.Done[i], faults[2] = CleanText("--done", c.Done[i])
	}
	return cmp.Or(faults[:]...)
}

// Advance adds a step. Done accumulates until the task changes; Next and Note stay until they are replaced.
func (c *Checkpoint) Advance(step Checkpoint) {
	if step.Task != "" && c.Task != "" && step.Task != c.Task {
		*c = Checkpoint{}
	}
	for _, done := range step.Done {
		if done != "" && !slices.Contains(c.Done, done) {
			c.Done = append(c.Done, done)
		}
	}
	c.Done = append([]string{}, c.Done[max(len(c.Done)-maxDone, 0):]...)
	c.Session = step.Session
	c.Project = step.Project
	c.UpdatedAt = step.UpdatedAt
	c.Task = cmp.Or(step.Task, c.Task)
	c.Next = cmp.Or(step.Next, c.Next)
	c.Note = cmp.Or(step.Note, c.Note)
}

// Held is a tool call that is kept waiting.
type Held struct {
	Session  string    `json:"session"` // as SessionKey
	Account  string    `json:"account"`
	Provider string    `json:"provider"`
	Project  string    `json:"project"` // the folder's name
	Model    string    `json:"model,omitempty"`
	Since    time.Time `json:"since"`
}

// Who describes the call's session.
func (h Held) Who() Who { return Who{Client: h.Provider, Folder: h.Project} }

// Pause is one pause of an account, past or running.
type Pause struct {
	Account string   `json:"account"` // MockAccount for a mock
	Reason  Reason   `json:"reason"`
	Limits  []string `json:"limits,omitempty"` // as Status.PauseLimits
	// ForReserve means that nothing but a reserve was behind it.
	ForReserve bool `json:"for_reserve,omitempty"`
	// Scope is set where only the agents on that model were paused.
	Scope string    `json:"scope,omitempty"`
	Start time.Time `json:"start"`
	// End is when it was released or, until then, when it is due to be.
	End time.Time `json:"end"`
	// ResetsAt is the End that it was due to have, without the margin.
	ResetsAt *time.Time `json:"resets_at,omitempty"`
}

// Until is the end of the pause as it is shown. While the pause lasts, that is Status.Until.
func (p Pause) Until(now time.Time) time.Time {
	if !p.End.After(now) {
		return p.End
	}
	return shownEnd(p.ResetsAt, &p.End, now)
}

// Pauses is the record of pauses, oldest first.
type Pauses struct {
	Pauses []Pause `json:"pauses"`
}

// same reports whether two records describe the same pause, though its end or cause may have changed.
func (p Pause) same(other Pause) bool {
	return p.Account == other.Account && p.Scope == other.Scope && p.Start.Equal(other.Start)
}

// Record adds a pause, or brings it up to date.
func (p *Pauses) Record(pause Pause) {
	i := slices.IndexFunc(p.Pauses, pause.same)
	if i >= 0 {
		p.Pauses[i] = pause
		return
	}
	p.Pauses = append(p.Pauses[max(len(p.Pauses)-maxPauses+1, 0):], pause)
}

// EndAll cuts short the pauses that are still running.
func (p *Pauses) EndAll(now time.Time) {
	for i, pause := range p.Pauses {
		if pause.End.After(now) && pause.Start.Before(now) {
			p.Pauses[i].End = now.UTC()
		}
	}
}
