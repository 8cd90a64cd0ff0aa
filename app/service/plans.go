package service

import "brimline/app/spend"

// planHistory gives no history if its file cannot be read. The writer reports that fault.
func (s *Service) planHistory() spend.PlanHistory {
	history, _ := s.Ledger.Plans()
	return history
}
