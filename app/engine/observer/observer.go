// Package observer is the contract between the engine and the features that act on its readings.
package observer

import (
	"time"

	"brimline/app/config"
	"brimline/app/usage"
)

// Observer is called on the engine's goroutine after every change. In between it is called every 5 seconds
// while agents work or are guarded, and else every minute.
type Observer interface {
	Observe(Input) (Output, error)
}

// Input is the engine's state at one moment.
type Input struct {
	Now      time.Time
	Settings config.Settings
	Accounts []usage.NamedAccount // hidden ones too
	Replies  []usage.Reply        // logged since the last call
	// LogsReadAt is the time before which every logged reply has been passed on.
	LogsReadAt time.Time
	Ledger     Ledger
}

// Ledger says how far the record of logged requests can be relied on.
type Ledger struct {
	// ScannedAt is when the last successful scan ended. The ledger is complete from CompleteFrom on, or throughout if
	// CompleteFrom is zero.
	ScannedAt, CompleteFrom time.Time
	// Asked means that a scan which a user is waiting for has ended since the last call. Backfilled means that a scan
	// has added past readings to the history.
	Asked, Backfilled bool
}

// Output is what an observer wants done.
type Output struct {
	Notices []Notice
	// ReadWithin asks, by account id, for a reading at most this long after the
	// last. The request budget can still delay it.
	ReadWithin map[string]time.Duration
	// Outlooks replace those of the accounts' limits. They are by account id, then by usage.Limit.Key.
	Outlooks map[string]map[string]usage.Outlook
	// ReadLogs asks for the logs to be read now.
	ReadLogs bool
}

// Notice is a notification for the user.
type Notice struct {
	Title, Body string
	// Account is the id of an account that is running out. The notification then also names another that has room.
	Account string
	// Window is the Title of the limit that is running out. The notification then says where it went.
	Window string
}
