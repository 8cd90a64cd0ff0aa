package share

import (
	"sync"
	"sync/atomic"

	"brimline/app/spend"
)

const (
	// cachedRequests is how many requests a pass keeps for its second walk, in about 6 MB.
	cachedRequests = 180_000
	// labelWeight is how many requests take the memory of one label.
	labelWeight = 15
)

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
	labels := map[*spend.Label]bool{}
	err := ledger.ReadDay(day, func(e spend.Event) {
		weight := int64(1)
		if !labels[e.Label] {
			labels[e.Label] = true
			weight += labelWeight
		}
		if c.requests.Add(weight) > cachedRequests {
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
