package service

import (
	"time"

	"brimline/app/guard"
	"brimline/app/report"
	"brimline/app/report/breakdown"
	"brimline/app/report/spending"
	"brimline/app/usage"
)

// Pauses lists the guard's pauses, oldest first, each with the end that is shown. The last may not have ended.
func (s *Service) Pauses() ([]guard.Pause, error) {
	pauses, err := s.Guard.Pauses()
	now := s.Host.Now()
	for i := range pauses {
		pauses[i].End = pauses[i].Until(now)
	}
	return pauses, err
}

// RecentCheckpoints lists the newest checkpoints of all projects.
func (s *Service) RecentCheckpoints(most int) ([]guard.Checkpoint, error) {
	return s.Guard.Checkpoints("", most)
}

// PastReadings gives an account's readings of the days that can be read, and an error for any others.
func (s *Service) PastReadings(account string, from, to time.Time) (usage.History, error) {
	return s.Limits.History(account, from, to)
}

// TopShares is the menu's line on where an account's running window went, or "".
func (s *Service) TopShares(v report.View, account usage.NamedAccount) string {
	return breakdown.Of(v).TopShares(s.Shares, account, "")
}

// SpendLine is the menu's line on today's spend, or "".
func (s *Service) SpendLine(v report.View) string { return spending.Of(v).SpendLine(s.Ledger) }

// LogsScannedAt is when the logs were last read into the ledger. It is zero if that is not known.
func (s *Service) LogsScannedAt() time.Time {
	overview, _, _ := s.Ledger.SpendOverview()
	return overview.ScannedAt
}
