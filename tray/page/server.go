// Package page is the dashboard and its settings: tabs that are drawn on the server
// and served on loopback for as long as a browser shows them.
package page

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"brimline/app/service"
)

// Tab names a tab, and is the last part of its address.
type Tab string

// The tabs.
const (
	Overview  Tab = "overview"
	Breakdown Tab = "breakdown"
	Spend     Tab = "spend"
	Accounts  Tab = "accounts"
	Guard     Tab = "guard"
	Agents    Tab = "agents"
	General   Tab = "general"
)

// Backend is what the page needs from the rest of the program.
type Backend struct {
	Service *service.Service
	// Linger is how long the server outlives the last tab.
	Linger time.Duration
	// Notice stands above every tab, as when the numbers are samples.
	Notice string

	// Browse shows an address in the user's browser.
	Browse func(ctx context.Context, address string) error
	// Notify shows a notification on the user's desktop.
	Notify func(ctx context.Context, title, body string) error
}

// Server listens only while the page is in use. Each start has a new port and a new secret.
type Server struct {
	site *site

	mu      sync.Mutex
	current *serving // nil while stopped
}

// serving is one start of the server.
type serving struct {
	*gate
	presence *presence
	http     *http.Server
	stopped  chan struct{}
}

// New returns a server that is not listening yet.
func New(backend Backend) *Server { return &Server{site: &site{Backend: backend}} }

// Address starts the server if need be, and returns a tab's address, which holds the secret.
func (s *Server) Address(tab Tab) (string, error) {
	current, err := s.start()
	if err != nil {
		return "", err
	}
	return current.address(tab), nil
}

// Open starts the server if need be, and shows a tab in the user's browser.
func (s *Server) Open(ctx context.Context, tab Tab) error {
	current, err := s.start()
	if err != nil {
		return err
	}
	return s.site.Browse(ctx, current.ticket(tab))
}

// Wait returns once the server has stopped: by itself, or because ctx ended.
func (s *Server) Wait(ctx context.Context) {
	s.mu.Lock()
	current := s.current
	s.mu.Unlock()
	if current == nil {
		return
	}
	select {
	case <-current.stopped:
	case <-ctx.Done():
		s.stop(current)
	}
}

func (s *Server) start() (*serving, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current != nil && s.current.presence.expect() {
		return s.current, nil
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("starting the page's server: %w", err)
	}
	next := &serving{stopped: make(chan struct{})}
	next.presence = newPresence(s.site.Linger, func() { s.stop(next) })
	next.gate = newGate(listener.Addr().String(), next.presence.count(s.site.routes()))
	next.http = &http.Server{Handler: next.gate, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	go func() {
		_ = next.http.Serve(listener) // however it ended, the next visit starts another
		s.stop(next)
		close(next.stopped)
	}()
	s.current = next
	return next, nil
}

func (s *Server) stop(which *serving) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == which {
		s.current = nil
	}
	_ = which.http.Close() // nothing is left to do with a listener that will not close
}

// arrivalTime leaves room to paste the address into a browser, or to forward the port first.
const arrivalTime = 10 * time.Minute

// presence counts running requests, and calls back once there have been none for a while. An open tab always counts,
// because it keeps a request for events running.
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
