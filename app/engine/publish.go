package engine

import (
	"cmp"
	"fmt"
	"time"

	"brimline/app/engine/observer"
	"brimline/app/usage"
)

const (
	// idleInterval is how often the observers run while nothing is guarded, and no agent has replied for as long.
	idleInterval = time.Minute
	// gatherTime is how long news waits for other requests that are under way, so that fifty readings are not stored
	// fifty times.
	gatherTime = 500 * time.Millisecond
)

// publishIfDue has the readings observed and stored. If that must wait, it returns the signal to call it again.
func (r *run) publishIfDue() (again <-chan time.Time) {
	now := r.Now()
	age := usage.Age(r.publishedAt, now)
	if age < idleInterval && r.idle(now) {
		return nil
	}
	if age < gatherTime && r.requestsUnderWay() > 1 {
		return time.After(gatherTime - age)
	}
	r.news = false
	r.publishedAt = now
	r.observe()
	r.reportFailing(cmp.Or(r.save(), r.unbudgeted(), r.scanner.err))
	if r.refreshing != nil && r.settled() {
		r.Store.AnswerRefresh(r.refreshing)
		r.refreshing = nil
	}
	return nil
}

func (r *run) idle(now time.Time) bool {
	waitedFor := r.news || r.refreshing != nil || len(r.faults) > 0
	return !waitedFor && usage.Age(r.scanner.repliedAt, now) >= idleInterval && r.Guarded != nil && !r.Guarded()
}

func (r *run) requestsUnderWay() (count int) {
	for _, account := range r.tracked() {
		if account.asking {
			count++
		}
	}
	return count
}

// observe shows the readings to each observer and carries out what it asks.
func (r *run) observe() {
	input := observer.Input{
		Now:      r.Now(),
		Settings: r.settings,
		Accounts: r.settings.NameAccounts(r.catalog, r.accounts()),
		Replies:  r.scanner.replies,
	}
	input.LogsReadAt = r.scanner.readAt
	input.Ledger = r.scanner.ledger
	r.scanner.replies = nil
	r.scanner.ledger.Asked = false
	r.scanner.ledger.Backfilled = false
	r.readWithin = map[string]time.Duration{}
	for _, each := range r.Observers {
		output, err := each.Observe(input)
		r.fault(fmt.Sprintf("%T", each), err)
		for account, wish := range output.ReadWithin {
			if earlier, ok := r.readWithin[account]; !ok || wish < earlier {
				r.readWithin[account] = wish
			}
		}
		r.takeOutlooks(output.Outlooks)
		if output.ReadLogs && r.lasting && r.scanner.err == nil {
			r.scan()
		}
		if r.Notify != nil && len(output.Notices) > 0 {
			r.workers.Go(func() {
				for _, notice := range output.Notices {
					r.Notify(r.ctx, notice)
				}
			})
		}
	}
}

func (r *run) takeOutlooks(byAccount map[string]map[string]usage.Outlook) {
	if byAccount == nil {
		return
	}
	for _, account := range r.tracked() {
		account.Account = account.WithOutlooks(byAccount[account.ID])
	}
}
