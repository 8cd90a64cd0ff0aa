package page

import (
	"net/http"
	"sync"
	"time"
)

// arrivalTime leaves room to paste the address into a browser, or to forward the port first.
const arrivalTime = 10 * time.Minute

// presence calls back once no tab is open. An open tab keeps a request for events running.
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

// expect allows 10 more minutes for a tab to open. It is false if the server is already stopping.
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
