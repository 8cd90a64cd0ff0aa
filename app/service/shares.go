package service

import (
	"errors"
	"slices"
	"sync"

	"brimline/app/config"
	"brimline/app/engine"
	"brimline/app/engine/observer"
	"brimline/app/forecast"
	"brimline/app/forecast/share"
	"brimline/app/report"
	"brimline/app/report/breakdown"
	"brimline/app/spend/ledger"
	"brimline/app/text"
	"brimline/app/usage"
)

func (s *Service) keeper(learner *forecast.Learner) *share.Keeper {
	return &share.Keeper{
		Store:     s.Shares,
		Ledger:    ledger.Joined{Reader: s.Ledger},
		History:   s.Limits,
		Learner:   learner,
		Unreached: s.unreachedSources,
	}
}

// unreachedSources lists, by account id, the machines whose last run failed, so that their later requests are missing.
func (s *Service) unreachedSources(
	settings config.Settings,
	accounts []usage.NamedAccount,
) map[string][]share.Unreached {
	unreached := map[string][]share.Unreached{}
	for _, state := range s.Sources.States(settings) {
		for _, account := range accounts {
			if state.Problem != "" && slices.Contains(account.Sources, state.Name) {
				source := share.Unreached{Name: state.Name, Since: state.ReadAt}
				unreached[account.ID] = append(unreached[account.ID], source)
			}
		}
	}
	return unreached
}

// WorkOutShares computes the shares of a history that the engine did not write, such as the demo's. No engine may be
// running at the time.
func (s *Service) WorkOutShares(accounts []usage.NamedAccount) error {
	keeper := s.keeper(forecast.NewLearner(s.Shares))
	in := observer.Input{Now: s.Host.Now(), Accounts: accounts}
	in.Ledger = observer.Ledger{ScannedAt: in.Now, Asked: true}
	_, learnerErr := keeper.Learner.Observe(in)
	_, err := keeper.Observe(in)
	return errors.Join(learnerErr, err)
}

// keepShares adds to an engine the observer that works out where each window went.
func (s *Service) keepShares(e *engine.Engine, learner *forecast.Learner) {
	e.Observers = append(e.Observers, s.keeper(learner))
}

// whereItWent is a sentence for a notice about a limit that is running out, or "".
func (s *Service) whereItWent(v report.View, notice observer.Notice) string {
	account, found := usage.WithID(v.All, notice.Account)
	if !found || notice.Window == "" {
		return ""
	}
	return text.Sentence(breakdown.Of(v).TopShares(s.Shares, account, notice.Window))
}

// lazyCosts reads costs.json at most once, and only if it is needed. Without it, typical sizes stand in.
func (s *Service) lazyCosts() func() forecast.Costs {
	return sync.OnceValue(func() forecast.Costs {
		costs, _ := s.Shares.Costs()
		return costs
	})
}
