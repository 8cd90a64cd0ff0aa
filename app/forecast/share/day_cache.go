package share

import (
	"sync"
	"sync/atomic"

	"brimline/app/spend"
)

// cachedRequests is how many requests a pass keeps for its second walk, in about 5 MB.
const cachedRequests = 150_000

// dayCache spares a pass the second reading of as many days as fit. Several days may be read at once.
type dayCache struct {
	days     sync.Map // *spend.Timeline by spend.Day
	requests atomic.Int64
}

// read is Ledger.ReadDay. A day that was kept is given once more, and then forgotten.
func (c *dayCache) read(ledger Ledger, day spend.Day, visit func(spend.Event)) error {
	kept, found := c.days.LoadAndDelete(day)
	if found {
		kept.(*spend.Timeline).Each(visit)
		return nil
	}
	timeline := new(spend.Timeline)
	err := ledger.ReadDay(day, func(e spend.Event) {
		if c.requests.Add(1) > cachedRequests {
			timeline = nil
		} else {
			timeline.Add(e)
		}
		visit(e)
	})
	if err == nil && timeline != nil {
		c.days.Store(day, timeline)
	}
	return err
}
