package service

import (
	"cmp"
	"time"

	"brimline/app/forecast"
	"brimline/app/report"
	"brimline/app/spend/ledger"
)

// ReadLedger gives the counted tokens, as the writer last stored them.
func (s *Service) ReadLedger(v report.View, need ledger.Need) (ledger.Result, error) {
	return ledger.Read(s.Ledger, need, v.Now)
}

// Breakdown says where one window of a limit went.
func (s *Service) Breakdown(v report.View, query report.BreakdownQuery) (report.Breakdown, error) {
	return v.Breakdown(s.Shares, query)
}

// Recap reports on the time from since to now.
func (s *Service) Recap(v report.View, since time.Time) (report.Recap, error) {
	jobs, jobsErr := s.JobRecords()
	pauses, pausesErr := s.Guard.Pauses()
	recap, err := v.Recap(report.Records{Shares: s.Shares, Readings: s.Limits, Jobs: jobs, Pauses: pauses}, since)
	return recap, cmp.Or(jobsErr, err, pausesErr)
}

// WindowSizes are the samples of how much work an account's shortest window held, oldest first.
func (s *Service) WindowSizes(account string) ([]forecast.Sample, error) {
	return s.Shares.Samples(account)
}
