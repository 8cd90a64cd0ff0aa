// Package logs finds, follows and reads the log files of agents. Each provider
// says where its logs are, and brings a parser for their lines.
package logs

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"slices"
	"time"

	"brimline/app/jsonwalk"
	"brimline/app/spend"
	"brimline/app/usage"
	"brimline/providers/internal/signin"
)

const (
	// No request has more tokens, or a time outside 2020 to 2099.
	maxTokens   = 10_000_000_000
	firstMilli  = 1_577_836_800_000
	beyondMilli = 4_102_444_800_000

	maxFigures = 64
)

// Parser reads the lines of one file, in order. Its exported fields are stored
// between scans as JSON, so they must hold no path and no text of a conversation.
type Parser interface {
	// Line reports false for a line that is damaged. A ".json" file comes as one line.
	Line(line []byte, out *Output) bool
}

// Child is a Parser of a subagent's log that needs its parent's. Root.Parent says which that is.
type Child interface {
	// Inherit is given the stored fields of the parent's Parser, before any line.
	Inherit(parent json.RawMessage)
}

// Output takes what a parser finds in one file.
type Output struct {
	// Zone is for logs that write local times.
	Zone *time.Location
	// Requester is what the log says of who makes the requests that follow.
	Requester spend.Requester
	// SignedInAt is when the client took up its sign-in, if it does not do so for each request.
	SignedInAt int64
	// PlanOnly means that the client takes no API key, though another that shares its folder may.
	PlanOnly bool

	scan    *scan
	payers  spend.Payers
	replies spend.Replies
	settled bool          // the latest reply is too old to be timed
	figures []usage.Limit // the file's latest for each limit
	workDir string        // the last that Project was asked about, as written
	project string

	// The latest event waits here, because the next line often repeats it.
	held      spend.Event
	heldLabel spend.Label
	label     spend.Label // of the event at hand; a field so that it is not allocated
	days      map[spend.Day]*spend.Packer
	limits    spend.Limits
}

// Count records a reply, and reports false if its time or numbers cannot be true.
func (o *Output) Count(e spend.Event, label *spend.Label) bool {
	if e.At < firstMilli || e.At >= beyondMilli || e.Sum() > maxTokens {
		return false
	}
	o.replies = spend.Replies{Counted: true}
	o.settled = e.At < o.scan.recent
	o.label = *label
	label = &o.label
	if label.Account == "" {
		payer := o.payers.Of(o.Requester, cmp.Or(o.SignedInAt, e.At))
		label.Account = payer.Account
		label.Guessed = label.Guessed || payer.Guessed
		if payer.APIKey && !o.PlanOnly && label.Route == spend.RoutePlan {
			label.Route = spend.RouteKey
		}
	}
	if o.held.Label != nil && o.held.Key == e.Key && o.held.UTCDay() == e.UTCDay() {
		e.Label = label
		e = o.held.Merge(e)
		label = e.Label
	} else {
		o.release()
	}
	o.held = e
	o.heldLabel = *label
	o.held.Label = &o.heldLabel
	return true
}

func (o *Output) release() {
	if o.held.Label == nil {
		return
	}
	o.day(o.held.At).Add(o.held)
	o.held.Label = nil
}

func (o *Output) day(unixMilli int64) *spend.Packer {
	day := spend.UTCDay(unixMilli)
	if o.days[day] == nil {
		o.days[day] = &spend.Packer{}
	}
	return o.days[day]
}

// Discard takes back whatever was or will be counted under a key on the UTC day of that time.
func (o *Output) Discard(key uint64, at int64) {
	if at >= firstMilli && at < beyondMilli {
		o.day(at).Discarded = append(o.day(at).Discarded, key)
	}
}

// Retire is Discard for a key that only earlier spend.Rules gave. What the present ones count under it stays.
func (o *Output) Retire(key uint64, at int64) {
	if at >= firstMilli && at < beyondMilli {
		o.day(at).Retired = append(o.day(at).Retired, key)
	}
}

// Timing reports whether Took could be of use. It is false among old replies, where a parser can skip more.
func (o *Output) Timing() bool { return !o.settled }

// Took records when the request with that key began and ended. A beginning of 0 is unknown.
func (o *Output) Took(key uint64, began, ended int64) {
	took := time.Duration(ended-began) * time.Millisecond
	if ended < o.scan.recent || ended >= beyondMilli || took <= 0 || ended-began > spend.LongestReply {
		return
	}
	day := o.day(ended)
	if day.Took == nil {
		day.Took = map[uint64]time.Duration{}
	}
	day.Took[key] = took
}

// Unmeasured records a reply whose tokens have not been found. The next Count clears that.
func (o *Output) Unmeasured(clientVersion []byte) {
	o.replies.Unmeasured++
	SetName(&o.replies.Version, clientVersion)
}

// Interrupted says that the replies since the last Count are not expected to have tokens.
func (o *Output) Interrupted() { o.replies.Unmeasured = 0 }

// Limit records a figure of the requester's plan, dated by its ReadAt.
func (o *Output) Limit(limit usage.Limit) {
	payer := o.payers.Of(o.Requester, cmp.Or(o.SignedInAt, limit.ReadAt.UnixMilli()))
	if payer.APIKey || payer.Account == spend.UnknownAccount {
		return
	}
	i := slices.IndexFunc(
		o.figures,
		func(l usage.Limit) bool { return l.Scope == limit.Scope && l.Seconds == limit.Seconds },
	)
	if i < 0 {
		if len(o.figures) == maxFigures {
			return
		}
		i = len(o.figures)
		o.figures = append(o.figures, usage.Limit{})
	}
	o.limits.Keep(payer, spend.LoggedLimit{Limit: limit, Before: o.figures[i]})
	o.figures[i] = limit
}

// Include gives the lines of another plain log to a parser. One that cannot be read gives none.
func (o *Output) Include(path string, parser Parser) {
	if _, err := signin.Stat(path); err != nil {
		return
	}
	if file, err := os.Open(path); err == nil {
		defer func() { _ = file.Close() }()
		lines := lineReader{
			stream: file,
			again:  file,
			long:   &longLines{},
			each:   func(line []byte) bool { return parser.Line(line, o) },
		}
		_ = lines.run(context.Background())
	}
}

// Project names the project of a working directory, given as a JSON string's content.
func (o *Output) Project(written []byte) string {
	if o.workDir != string(written) {
		o.workDir = string(written)
		o.project = o.ProjectAt(jsonwalk.Unescape(written))
	}
	return o.project
}

// ProjectAt is Project for a plain path.
func (o *Output) ProjectAt(dir string) string { return o.scan.projects.name(dir) }

// Inclusive sorts counts whose input includes the cached tokens into disjoint classes.
func Inclusive(input, cacheRead, cacheWrite, output int64) spend.Tokens {
	return spend.Tokens{
		Input:      max(input-cacheRead-cacheWrite, 0),
		CacheRead:  cacheRead,
		CacheWrite: cacheWrite,
		Output:     output,
	}
}
