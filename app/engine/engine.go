// Package engine takes readings: it asks providers, follows logs, stores the
// numbers and raises notices. It reaches the outside through small interfaces.
package engine

import (
	"context"
	"time"

	"brimline/app/config"
	"brimline/app/engine/observer"
	"brimline/app/engine/quota"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/usage"
)

// Engine holds what a run needs. Logs, Observers, Imports, Sync, Notify and Failing are optional.
type Engine struct {
	Providers provider.List
	Settings  func() (config.Settings, error)
	Store     Store
	Now       func() time.Time
	// Get fetches a status page.
	Get       func(context.Context, host.Request) (host.Response, error)
	Logs      LogReader
	Observers []observer.Observer
	// LogNamed signals that a hook or the status line has named a log. It is optional.
	LogNamed <-chan struct{}
	// Without Sync no source is run, and the Imports stand as they are.
	Imports Imports
	Sync    SyncFunc
	// WaitForSources has Refresh wait until each source has ended, and not only for a moment.
	WaitForSources bool
	// Guarded reports that the guard has work. The observers and the sources then run more often.
	Guarded func() bool
	// MinInterval is the least time between two requests for one account, beyond the budget's.
	MinInterval time.Duration
	// Notify shows a notice. It is called on a goroutine of its own.
	Notify func(context.Context, observer.Notice)
	// Warn reports a fault that does not stop the engine. Any goroutine may call it.
	Warn func(error)
	// Failing is called with the reason when Run cannot store readings, and with nil
	// once it can again. It is called before any refresh request is answered.
	Failing func(error)

	// live marks a run that leaves usage.json alone.
	live bool
}

// Store is Brimline's folder.
type Store interface {
	ResumeSnapshot() (usage.Snapshot, error)
	SaveSnapshot(usage.Snapshot) error
	// SnapshotIntact is false once usage.json is gone or was changed by someone else.
	SnapshotIntact(usage.Snapshot) bool
	RecordHistory(account string, limits []usage.Limit) error
	// FillHistory records past figures, oldest first, where the history has none.
	FillHistory(account string, limits []usage.Limit) error
	Budgets() (quota.All, error)
	UpdateBudgets(func(*quota.All)) error
	// PassiveReadings returns what status lines have left. TakePassiveReadings also removes it.
	PassiveReadings() []usage.PassiveReading
	TakePassiveReadings() []usage.PassiveReading
	// RefreshRequests lists the callers that wait for a reading; AnswerRefresh lets them go.
	RefreshRequests() []string
	AnswerRefresh(requests []string)
	// WaitsForSources reports whether a caller wants to wait for slow sources too.
	WaitsForSources(request string) bool
	// Tidy removes what is too old to keep.
	Tidy(now time.Time)
}

// LogReader follows the agents' logs and keeps the ledger.
type LogReader interface {
	// Scan reads what was appended. A thorough scan looks at every file and has
	// stored its findings when it returns. Calls never overlap.
	Scan(
		ctx context.Context,
		accounts []usage.Account,
		settings config.Settings,
		thorough bool,
	) (usage.LogUpdate, error)
}
