package engine

import (
	"fmt"
	"time"

	"brimline/app/observer"
	"brimline/app/usage"
)

// observe shows the readings to each observer and carries out what it asks.
func (r *run) observe() {
	catalog := make(usage.Catalog, len(r.sources))
	for i, s := range r.sources {
		catalog[i] = s.info
	}
	input := observer.Input{Now: r.Now(), Settings: r.settings, Accounts: r.settings.NameAccounts(catalog, r.accounts()), Replies: r.scanner.replies}
	r.scanner.replies = nil
	r.readWithin = map[string]time.Duration{}
	for _, each := range r.Observers {
		output, err := each.Observe(input)
		r.fault(fmt.Sprintf("%T", each), err)
		for account, wish := range output.ReadWithin {
			if earlier, ok := r.readWithin[account]; !ok || wish < earlier {
				r.readWithin[account] = wish
			}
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
