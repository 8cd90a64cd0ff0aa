package service

import (
	"cmp"
	"time"

	"brimline/app/forecast"
	"brimline/app/report"
	"brimline/app/report/breakdown"
	"brimline/app/spend/ledger"
)

// ReadLedger gives the counted tokens, as the writer last stored them.
func (s *Service) ReadLedger(v report.View, need ledger.Need) (ledger.Result, error) {
	return ledger.Read(s.Ledger, need, v.Now)
}

// Breakdown says where one window of a limit went.
func (s *Service) Breakdown(v report.View, query breakdown.Query) (breakdown.Breakdown, error) {
	return breakdown.Of(v).Breakdown(s.Shares, query)
}

// Recap reports on the time from since to now.
func (s *Service) Recap(v report.View, since time.Time) (breakdown.Recap, error) {
	jobs, jobsErr := s.jobRecords(v, since)
	pauses, pausesErr := s.Pauses()
	recap, err := breakdown.Of(v).
		Recap(breakdown.Records{Shares: s.Shares, Readings: s.Limits, Jobs: jobs, Pauses: pauses}, since)
	return recap, cmp.Or(jobsErr, err, pausesErr)
}

// WindowSizes are the samples of how much work an account's shortest window held, oldest first.
func (s *Service) WindowSizes(account string) ([]forecast.Sample, error) {
	return s.Shares.Samples(account)
}
