package service

import (
	"brimline/app/report"
	"brimline/app/report/breakdown"
	"brimline/app/report/spending"
	"brimline/app/spend/ledger"
)

// Spend sums up the stored ledger.
func (s *Service) Spend(v report.View, query spending.RowQuery) (spending.Spend, error) {
	return spending.Of(v).Spend(s.Ledger, query)
}

// Activity lists the active sessions of the stored ledger.
func (s *Service) Activity(v report.View) (spending.Activity, error) {
	result, err := s.ReadLedger(v, ledger.Need{Sessions: true})
	if err != nil {
		return spending.Activity{}, err
	}
	return s.ActivityFrom(v, result), spending.LogsReady(result)
}

// ActivityFrom is Activity for a summary that is already at hand.
func (s *Service) ActivityFrom(v report.View, result ledger.Result) spending.Activity {
	activity := spending.Of(v).ActivityFrom(result)
	return breakdown.Of(v).WithShares(activity, s.Shares)
}
