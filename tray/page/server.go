package page

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"
)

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
func New(backend Backend) *Server { return &Server{site: &site{backend}} }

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
