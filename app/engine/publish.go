package engine

import (
	"cmp"
	"fmt"
	"time"

	"brimline/app/engine/observer"
	"brimline/app/usage"
)

const (
	// idleInterval is how often the observers run while nothing is guarded and no agent has replied in that time.
	idleInterval = time.Minute
	// gatherTime is how long a change waits for other requests that are under way, so that fifty readings are stored
	// together and not in fifty writes.
	gatherTime = 500 * time.Millisecond
)

// publishIfDue passes the readings to the observers, and stores them. If that must wait, it returns a channel that
// signals when to call it again.
func (r *run) publishIfDue() (again <-chan time.Time) {
	now := r.Now()
	age := usage.Age(r.publishedAt, now)
	if age < idleInterval && r.idle(now) {
		return nil
	}
	if age < gatherTime && r.requestsUnderWay() > 1 {
		return time.After(gatherTime - age)
	}
	r.dirty = false
	r.publishedAt = now
	r.reportFailing(r.publish())
	if r.refreshing != nil && r.settled() {
		r.Store.AnswerRefresh(r.refreshing)
		r.refreshing = nil
	}
	return nil
}

func (r *run) idle(now time.Time) bool {
	hasWork := r.dirty || r.refreshing != nil || len(r.faults) > 0
	return !hasWork && usage.Age(r.scanner.repliedAt, now) >= idleInterval && r.Guarded != nil && !r.Guarded()
}

func (r *run) requestsUnderWay() (count int) {
	for _, account := range r.tracked() {
		if account.asking {
			count++
		}
	}
	return count
}

// publish passes the readings to the observers, and stores them with the observers' estimates. It returns the first
// reason why something could not be stored.
func (r *run) publish() error {
	notices := r.observe()
	err := r.save()
	// The notices go last, because their words, and any program that they start, read what is stored.
	if r.Notify != nil && len(notices) > 0 {
		r.workers.Go(func() {
			for _, notice := range notices {
				r.Notify(r.ctx, notice)
			}
		})
	}
	return cmp.Or(err, r.budgetErr(), r.scanner.err)
}

// observe shows the readings to each observer, carries out what it asks, and returns the notices that it raises.
func (r *run) observe() (notices []observer.Notice) {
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
		for account, within := range output.ReadWithin {
			if earlier, ok := r.readWithin[account]; !ok || within < earlier {
				r.readWithin[account] = within
			}
		}
		r.takeOutlooks(output.Outlooks)
		if output.ReadLogs && r.lasting && r.scanner.err == nil {
			r.scan()
		}
		notices = append(notices, output.Notices...)
	}
	return notices
}

func (r *run) takeOutlooks(byAccount map[string]map[string]usage.Outlook) {
	if byAccount == nil {
		return
	}
	for _, account := range r.tracked() {
		account.Account = account.WithOutlooks(byAccount[account.ID])
	}
}
