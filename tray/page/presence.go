package page

import (
	"net/http"
	"sync"
	"time"
)

// arrivalTime leaves room to paste the address into a browser, or to forward the port first.
const arrivalTime = 10 * time.Minute

// presence notices that nobody is looking. An open tab keeps a request for events running.
type presence struct {
	linger time.Duration

	mu       sync.Mutex
	requests int
	timer    *time.Timer
	over     bool
}

func newPresence(linger time.Duration, gone func()) *presence {
	p := &presence{linger: linger}
	p.timer = time.AfterFunc(arrivalTime, func() {
		p.mu.Lock()
		p.over = p.requests == 0
		over := p.over
		p.mu.Unlock()
		if over {
			gone()
		}
	})
	return p
}

// expect waits for a visitor who was just given the address. It is false if that is too late.
func (p *presence) expect() bool { return p.adjust(0, arrivalTime) }

func (p *presence) count(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.adjust(+1, p.linger)
		defer p.adjust(-1, p.linger)
		next.ServeHTTP(w, r)
	})
}

func (p *presence) adjust(requests int, wait time.Duration) (inTime bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests += requests
	if !p.over {
		p.timer.Reset(wait)
	}
	return !p.over
}
