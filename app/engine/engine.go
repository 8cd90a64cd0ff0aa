// Package engine takes readings: it asks providers, follows logs, stores the
// numbers and raises notices. It reaches the outside through small interfaces.
package engine

import (
	"context"
	"time"

	"brimline/app/config"
	"brimline/app/provider"
	"brimline/app/usage"
)

// Engine holds what a run needs. Logs, Reviewers, Notify and Failing are optional.
type Engine struct {
	Providers []provider.Provider
	Store     Store
	Now       func() time.Time
	Logs      LogReader
	Observers []Reviewer
	// Notify shows a notice. It is called on a goroutine of its own.
	Notify func(context.Context, Notice)
	// Warn reports a fault that the engine outlives. Any goroutine may call it.
	Warn func(error)
	// Failing is told why Run's readings do not reach the store, and nil once they
	// do again. It hears of that before any refresh request is answered.
	Failing func(error)

	// live marks a run that leaves usage.json alone.
	live bool
}

// Store is Brimline's folder.
type Store interface {
	Settings() (config.Settings, error)
	ResumeSnapshot() (usage.Snapshot, error)
	SaveSnapshot(usage.Snapshot) error
	// SnapshotIntact is false once usage.json is gone or was changed by someone else.
	SnapshotIntact(usage.Snapshot) bool
	RecordHistory(account string, limits []usage.Limit) error
	Budgets() (Budgets, error)
	UpdateBudgets(func(*Budgets)) error
	// PassiveReadings returns what status lines have left, and TakeSightings removes it too.
	PassiveReadings() []usage.PassiveReading
	TakePassiveReadings() []usage.PassiveReading
	// RefreshRequests lists the callers that wait for a reading; AnswerRefresh lets them go.
	RefreshRequests() []string
	AnswerRefresh(requests []string)
	// Tidy removes what is too old to keep.
	Tidy(now time.Time)
}

// LogReader follows the agents' logs and keeps the ledger.
type LogReader interface {
	// Scan reads what was appended. A thorough scan looks at every file and has
	// stored its findings when it returns. Calls never overlap.
	Scan(ctx context.Context, accounts []usage.Account, settings config.Settings, thorough bool) (LogNews, error)
}

// LogNews is what a scan found that bears on limits.
type LogNews struct {
	Readings []usage.PassiveReading
	Replies  []Reply
}

// Reply is one recent model reply, newly counted against a plan.
type Reply struct {
	Account string
	At      time.Time
	Weight  float64 // its cost in API dollars
}

// Reviewer watches the readings. It is called on the engine's goroutine after
// every change, and every few seconds in between.
type Reviewer interface {
	Observe(Situation) (Review, error)
}

// Situation is what a reviewer is shown.
type Situation struct {
	Now      time.Time
	Settings config.Settings
	Accounts []usage.NamedAccount // hidden ones too
	Replies  []Reply              // logged since the last review
}

// Observe is what a reviewer wants done.
type Review struct {
	Notices []Notice
	// ReadWithin asks, by account id, for a reading at most this long after the
	// last. The request budget still has the last word.
	ReadWithin map[string]time.Duration
}

// Notice is a notification for the user.
type Notice struct {
	Title, Body string
}
