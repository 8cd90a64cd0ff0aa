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

// Listing is the result of a Look.
type Listing struct {
	Files []LogFile
	// Complete means that every file was offered, so any other is gone.
	Complete bool
	// Problems name the directories that could not be read.
	Problems []string
}

// LogFile is a log that has changed.
type LogFile struct {
	ID    uint64 // a hash of its path
	Stamp uint64 // changes when the file does
	Size  int64
	// Read goes on from a cursor, or starts over if that no longer fits the file.
	// Several files may be read at once. Its errors hold no project's path.
	Read func(context.Context, Cursor) (Findings, error)
}

// Cursor is how far a file has been read. Losing one costs only time.
type Cursor struct {
	Stamp  uint64 `json:"stamp"`
	Offset int64  `json:"offset,omitempty"`
	// Mark tells a file that grew from one that was replaced.
	Mark    uint64          `json:"mark,omitempty"`
	Parser  json.RawMessage `json:"parser,omitempty"`
	Skipped int             `json:"skipped,omitempty"` // lines before Offset that made no sense
	Torn    bool            `json:"torn,omitempty"`    // half a line follows Offset
}

// Findings are the requests and limits that one Read found.
type Findings struct {
	Cursor Cursor
	// Events are by UTC day. Their labels name an account only where the log does.
	Events map[Day]*Packer
	Limits Limits
}

// Limits keeps the newest figure that logs gave for each limit.
type Limits map[LimitKey]usage.Limit

// LimitKey names one limit of the account that a log names, if it names one.
type LimitKey struct {
	Account, Scope string
	Seconds        int64
}

// Keep records a limit unless a later one is known, going by ReadAt.
func (l Limits) Keep(account string, limit usage.Limit) {
	key := LimitKey{Account: account, Scope: limit.Scope, Seconds: limit.Seconds}
	if !limit.ReadAt.Before(l[key].ReadAt) {
		l[key] = limit
	}
}

// FolderID is a hash of an account folder's path. It is also the id of the account there while nobody is known to be signed in.
func FolderID(provider string, folder usage.Folder) string {
	return usage.AccountID(provider, folder.Path)
}

// Owner is the id of the account that is credited with a label's requests. Use
// stays with whoever made it; but where the log or the folder names nobody,
// it goes to the folder's account.
func Owner(accounts []usage.Account, label Label) string {
	for _, account := range accounts {
		if account.ID == label.Account {
			return account.ID
		}
	}
	for _, account := range accounts {
		for _, folder := range account.Folders {
			nameless := label.Account == label.Folder || account.ID == label.Folder
			if nameless && account.Provider == label.Source && FolderID(account.Provider, folder) == label.Folder {
				return account.ID
			}
		}
	}
	return label.Account
}
