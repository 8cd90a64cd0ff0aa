package host

import (
	"context"
	"os"
	"sync"
	"time"
)

const zoneCheckInterval = time.Minute

// wallClock follows the system's time zone, which Go reads only once, so that
// "today" stays right on a laptop that travels.
type wallClock struct {
	zoneFile string // "" when TZ pins the zone

	mu      sync.Mutex
	zone    *time.Location
	checked time.Time
}

// now has no monotonic reading: that clock stops during sleep, and every age
// and deadline in Brimline must count the time asleep.
func (c *wallClock) now() time.Time {
	now := time.Now().Round(0)
	if c.zoneFile == "" {
		return now
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if now.Sub(c.checked).Abs() > zoneCheckInterval {
		c.checked = now
		c.zone = loadZone(c.zoneFile)
	}
	return now.In(c.zone)
}

func loadZone(file string) *time.Location {
	data, _ := os.ReadFile(file) // a missing file fails to parse
	zone, err := time.LoadLocationFromTZData("Local", data)
	if err != nil {
		return time.UTC
	}
	return zone
}

// Sleep waits for d, and reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
