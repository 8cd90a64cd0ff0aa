package ledger

import (
	"brimline/app/engine/observer"
	"brimline/app/spend"
	"brimline/app/usage"
)

// PlanStore keeps the record of each account's plans.
type PlanStore interface {
	// ChangePlans reads the record anew, since a backup may have been restored, and stores it if it was changed.
	ChangePlans(change func(spend.PlanHistory) (changed bool)) error
}

// PlanRecorder is the observer that notes each change of plan, so that earlier days keep the price that they had.
type PlanRecorder struct {
	Store PlanStore
	// Earlier are the accounts as the last writer left them. It may have been a release that kept no such record.
	Earlier []usage.Account
}

// Observe implements observer.Observer.
func (p *PlanRecorder) Observe(in observer.Input) (observer.Output, error) {
	err := p.Store.ChangePlans(func(history spend.PlanHistory) (changed bool) {
		for _, account := range p.Earlier {
			if len(history[account.ID]) == 0 {
				changed = history.Note(account, nil, in.Now) || changed
			}
		}
		for _, account := range in.Accounts {
			changed = history.Note(account.Account, in.Settings.Accounts[account.ID].PlanUSD, in.Now) || changed
		}
		return changed
	})
	if err == nil {
		p.Earlier = nil
	}
	return observer.Output{}, err
}
