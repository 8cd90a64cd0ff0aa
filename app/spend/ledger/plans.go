package ledger

import (
	"brimline/app/engine/observer"
	"brimline/app/spend"
)

// PlanStore keeps the record of each account's plans.
type PlanStore interface {
	Plans() (spend.PlanHistory, error)
	SavePlans(spend.PlanHistory) error
}

// PlanRecorder is the observer that notes each change of plan, so that earlier days keep the price that they had.
type PlanRecorder struct {
	Store   PlanStore
	history spend.PlanHistory // as stored; nil until it is read
}

// Observe implements observer.Observer.
func (p *PlanRecorder) Observe(in observer.Input) (observer.Output, error) {
	if p.history == nil {
		history, err := p.Store.Plans()
		if err != nil {
			return observer.Output{}, err
		}
		p.history = history
	}
	changed := false
	for _, account := range in.Accounts {
		changed = p.history.Note(account.Account, in.Settings.Accounts[account.ID].PlanUSD, in.Now) || changed
	}
	if !changed {
		return observer.Output{}, nil
	}
	err := p.Store.SavePlans(p.history)
	if err != nil {
		p.history = nil // so that the change is found, and stored, again
	}
	return observer.Output{}, err
}
