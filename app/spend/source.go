package spend

import (
	"context"
	"encoding/json"
	"time"

	"brimline/app/usage"
)

// Source is implemented by a provider whose tool logs its tokens.
type Source interface {
	// Logs opens no file before the first Look.
	Logs(usage.Folder) Logs
}

// Logs follows the log files of one account folder.
type Logs interface {
	// Look finds the files that wanted accepts. Unless it is thorough, it may
	// look only where something is likely to have changed.
	Look(now time.Time, thorough bool, wanted func(id, stamp uint64) bool) Listing
}

// NamedLog is a log that an agent says it is writing to.
type NamedLog struct {
	Dir  uint64 // the inode of its directory
	Name string
}

// Noticer is implemented by Logs that can be told of a log. If it is one of theirs, the next Look checks it too.
type Noticer interface{ Notice(NamedLog) }

// Listing is the result of a Look.
type Listing struct {
	Files []LogFile
	// Complete means that every file was offered, so any other is gone.
	Complete bool
	// Problems name the directories that could not be read.
	Problems []string
	// Roots are the real paths of the log directories, in a complete listing. Folders can share one through a link.
	Roots []string
}

// LogFile is a log that has changed.
type LogFile struct {
	ID    uint64 // a hash of its path
	Name  uint64 // a hash of its name alone, which a copy in another folder shares
	Stamp uint64 // changes when the file does
	Size  int64
	// Changed is its modification time, in Unix nanoseconds.
	Changed int64
	// Parent is the ID of the log that says whose a subagent's requests are, or 0. It is read first.
	Parent uint64
	// Read goes on from a cursor, or starts over if that no longer fits the file.
	// Several files may be read at once. Its errors hold no project's path.
	Read func(context.Context, Start) (Findings, error)
}

// Start holds what is needed to resume reading a file.
type Start struct {
	Cursor, Parent Cursor
	Payers         Payers
}

// Cursor is how far a file has been read. Losing one costs only time.
type Cursor struct {
	Stamp  uint64 `json:"stamp"`
	Rules  int    `json:"rules,omitempty"`
	Offset int64  `json:"offset,omitempty"`
	// Mark tells a file that grew from one that was replaced.
	Mark    uint64          `json:"mark,omitempty"`
	Parser  json.RawMessage `json:"parser,omitempty"`
	Skipped int             `json:"skipped,omitempty"` // lines before Offset that made no sense
	Torn    bool            `json:"torn,omitempty"`    // half a line follows Offset
	Replies Replies         `json:"replies,omitzero"`
	// Limits are the file's last figures, while their windows run.
	Limits []usage.Limit `json:"limits,omitempty"`
}

// Faulty reports that the log has something which could not be counted.
func (c Cursor) Faulty() bool { return c.Skipped > 0 || c.Torn || c.Replies.Unreadable() }

// Replies tells whether a log's replies come with tokens that can be read.
type Replies struct {
	Counted bool `json:"counted,omitempty"` // some did
	// Unmeasured counts the replies without tokens since the last one that had them. Version is the client that wrote
	// the latest of those, and At is the file's date.
	Unmeasured int    `json:"unmeasured,omitempty"`
	Version    string `json:"version,omitempty"`
	At         int64  `json:"at,omitempty"`
}

// Unreadable reports that the log's format seems to have changed. A few replies in
// a row lack tokens in any log, when they are under way or were interrupted.
func (r Replies) Unreadable() bool { return r.Unmeasured >= 5 || (r.Unmeasured > 0 && !r.Counted) }

// Findings are the requests and limits that one Read found.
type Findings struct {
	Cursor Cursor
	// Events are by UTC day.
	Events map[Day]*Packer
	Limits Limits
}

// Limits keeps the figures that logs gave for each limit.
type Limits map[LimitKey]LoggedLimit

// LoggedLimit is the newest figure, and the one that the same log gave before it, if any.
type LoggedLimit struct {
	usage.Limit
	Before usage.Limit
	// Past has all the figures, the newest included. It is empty for a figure that has just been parsed.
	Past usage.LoggedFigures
}

// LimitKey names one limit of one account.
type LimitKey struct {
	Payer
	Scope   string
	Seconds int64
}

// Keep records a figure, or all those of another log. The newest goes by ReadAt.
func (l Limits) Keep(payer Payer, limit LoggedLimit) {
	key := LimitKey{Payer: payer, Scope: limit.Scope, Seconds: limit.Seconds}
	kept := l[key]
	past := kept.Past
	past = append(past, limit.Past...)
	if len(limit.Past) == 0 && limit.Percent != nil {
		figure := usage.LoggedFigure{
			At:       limit.ReadAt.UnixMilli(),
			ResetsAt: limit.ResetsAt.Unix(),
			Percent:  *limit.Percent,
		}
		past = past.With(figure)
	}
	if !limit.ReadAt.Before(kept.ReadAt) {
		kept = limit
	}
	kept.Past = past
	l[key] = kept
}
