package service

import (
	"context"
	"errors"
	"sync"
	"time"

	"brimline/app/config"
	"brimline/app/engine"
	"brimline/app/engine/observer"
	"brimline/app/forecast"
	"brimline/app/forecast/share"
	"brimline/app/report"
	"brimline/app/spend/ledger"
	"brimline/app/text"
	"brimline/app/usage"
)

func (s *Service) keeper(learner *forecast.Learner) *share.Keeper {
	return &share.Keeper{Store: s.Shares, Ledger: ledger.Joined{Reader: s.Ledger}, History: s.Limits, Learner: learner}
}

// WorkOutShares takes in a history that was written past the engine, as the demo's is. No engine may be running.
func (s *Service) WorkOutShares(accounts []usage.NamedAccount) error {
	keeper := s.keeper(forecast.NewLearner(s.Shares))
	in := observer.Input{Now: s.Host.Now(), Accounts: accounts}
	keeper.Scanned(in.Now, true)
	_, learnerErr := keeper.Learner.Observe(in)
	_, err := keeper.Observe(in)
	return errors.Join(learnerErr, err)
}

// keepShares adds to an engine the observer that works out where each window went.
func (s *Service) keepShares(e *engine.Engine, learner *forecast.Learner) {
	keeper := s.keeper(learner)
	e.Observers = append(e.Observers, keeper)
	e.Logs = reportedScans{e.Logs, keeper, s.Host.Now}
}

// reportedScans tells the keeper whenever the ledger is complete.
type reportedScans struct {
	logs   engine.LogReader
	keeper *share.Keeper
	now    func() time.Time
}

func (r reportedScans) Scan(
	ctx context.Context,
	accounts []usage.Account,
	settings config.Settings,
	thorough bool,
) (usage.LogUpdate, error) {
	update, err := r.logs.Scan(ctx, accounts, settings, thorough)
	if err == nil {
		r.keeper.Scanned(r.now(), thorough)
	}
	return update, err
}

// whereItWent is a sentence for a notice about a limit that is running out, or "".
func (s *Service) whereItWent(v report.View, notice observer.Notice) string {
	account, found := usage.WithID(v.All, notice.Account)
	if !found || notice.Window == "" {
		return ""
	}
	return text.Sentence(v.TopShares(s.Shares, account, notice.Window))
}

// lazyCosts reads costs.json at most once, and only if it is needed. Without it, typical sizes stand in.
func (s *Service) lazyCosts() func() forecast.Costs {
	return sync.OnceValue(func() forecast.Costs {
		costs, _ := s.Shares.Costs()
		return costs
	})
}
