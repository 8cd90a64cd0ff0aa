package engine

import (
	"fmt"
	"time"

	"brimline/app/usage"
)

// observe shows the readings to each reviewer and carries out what it asks.
func (r *run) observe() {
	catalog := make(usage.Catalog, len(r.sources))
	for i, s := range r.sources {
		catalog[i] = s.info
	}
	situation := Situation{Now: r.Now(), Settings: r.settings, Accounts: r.settings.NameAccounts(catalog, r.accounts()), Replies: r.scanner.replies}
	r.scanner.replies = nil
	r.readWithin = map[string]time.Duration{}
	for _, reviewer := range r.Observers {
		review, err := reviewer.Observe(situation)
		r.fault(fmt.Sprintf("%T", reviewer), err)
		for account, wish := range review.ReadWithin {
			if earlier, ok := r.readWithin[account]; !ok || wish < earlier {
				r.readWithin[account] = wish
			}
		}
		if r.Notify != nil && len(review.Notices) > 0 {
			r.workers.Go(func() {
				for _, notice := range review.Notices {
					r.Notify(r.ctx, notice)
				}
			})
		}
	}
}
