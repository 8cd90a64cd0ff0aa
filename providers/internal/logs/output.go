// Package logs finds, follows and reads the log files of agents. Each provider
// says where its logs are, and brings a parser for their lines.
package logs

import (
	"time"

	"brimline/app/spend"
	"brimline/app/usage"
)

const (
	// No request has more tokens, or a time outside 2020 to 2099.
	maxTokens   = 10_000_000_000
	firstMilli  = 1_577_836_800_000
	beyondMilli = 4_102_444_800_000
)

// Parser reads the lines of one file, in order. Its exported fields are stored
// between scans as JSON, so they must hold no path and no text of a conversation.
type Parser interface {
	// Line reports false for a line that is damaged. A ".json" file comes as one line.
	Line(line []byte, out *Output) bool
}

// Output takes what a parser finds in one file.
type Output struct {
	// Zone is for logs that write local times.
	Zone *time.Location

	projects *projects
	workDir  string // the last that Project was asked about, as written
	project  string

	// The latest event waits here, because the next line often repeats it.
	held      spend.Event
	heldLabel spend.Label
	days      map[spend.Day]*spend.Packer
	limits    spend.Limits
}

// Count records a reply, and reports false if its time or numbers cannot be true.
func (o *Output) Count(e spend.Event, label *spend.Label) bool {
	if e.At < firstMilli || e.At >= beyondMilli || e.Sum() > maxTokens {
		return false
	}
	if o.held.Label != nil && o.held.Key == e.Key && o.held.UTCDay() == e.UTCDay() {
		e.Label = label
		e = o.held.Merge(e)
		label = e.Label
	} else {
		o.release()
	}
	o.held, o.heldLabel = e, *label
	o.held.Label = &o.heldLabel
	return true
}

func (o *Output) release() {
	if o.held.Label == nil {
		return
	}
	day := o.held.UTCDay()
	if o.days[day] == nil {
		o.days[day] = &spend.Packer{}
	}
	o.days[day].Add(o.held)
	o.held.Label = nil
}

// Limit records a limit, dated by its ReadAt. The account is "" unless the log names it.
func (o *Output) Limit(account string, limit usage.Limit) { o.limits.Keep(account, limit) }

// Project names the project of a working directory, given as a JSON string's content.
func (o *Output) Project(written []byte) string {
	if o.workDir != string(written) {
		o.workDir, o.project = string(written), o.ProjectAt(unescape(written))
	}
	return o.project
}

// ProjectAt is Project for a plain path.
func (o *Output) ProjectAt(dir string) string { return o.projects.name(dir) }

// Inclusive sorts counts whose input includes the cached tokens into disjoint classes.
func Inclusive(input, cacheRead, cacheWrite, output int64) spend.Tokens {
	return spend.Tokens{Input: max(input-cacheRead-cacheWrite, 0), CacheRead: cacheRead, CacheWrite: cacheWrite, Output: output}
}
