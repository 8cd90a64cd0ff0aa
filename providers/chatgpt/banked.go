package chatgpt

import (
	"context"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/host"
	"brimline/app/usage"
	"brimline/providers/internal/endpoint"
	"brimline/providers/internal/field"
)

const (
	// bankedURL only lists the resets. The address that redeems one must never be called.
	bankedURL = "https://chatgpt.com/backend-api/wham/rate-limit-reset-credits"
	// bankedInterval is how long a list stands while the number of resets is unchanged.
	bankedInterval = 6 * time.Hour
	maxBanked      = 50
)

// bankedLists remembers when each account's banked resets lapse, since the usage reply has only their number.
type bankedLists struct {
	mu        sync.Mutex
	byAccount map[string]bankedList
}

type bankedList struct {
	count   int
	askedAt time.Time
	lapses  []time.Time
}

// lapses asks with the header of the usage request. The list is optional, so a failure only leaves the times unknown.
func (b *bankedLists) lapses(ctx context.Context, h host.Host, r endpoint.Request, a auth, count int) []time.Time {
	account := accountID(a.user, a.workspace)
	b.mu.Lock()
	list := b.byAccount[account]
	b.mu.Unlock()
	if list.count != count {
		list = bankedList{count: count}
	}
	if count > 0 && usage.Age(list.askedAt, h.Now()) >= bankedInterval {
		list.askedAt = h.Now()
		r.URL = bankedURL
		if reply, err := endpoint.Get(ctx, h, r); err == nil {
			list.lapses = parseLapses(reply, list.askedAt)
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.byAccount == nil {
		b.byAccount = map[string]bankedList{}
	}
	b.byAccount[account] = list
	return list.lapses
}

// parseLapses leaves out the resets that were redeemed, that have lapsed, and that never do.
func parseLapses(reply gjson.Result, now time.Time) (lapses []time.Time) {
	for _, credit := range reply.Get("credits").Array() {
		lapse := field.Time(credit.Get("expires_at"))
		if credit.Get("status").Str == "available" && lapse.After(now) && lapse.Year() <= 9999 {
			lapses = append(lapses, lapse)
		}
	}
	return lapses[:min(len(lapses), maxBanked)]
}
