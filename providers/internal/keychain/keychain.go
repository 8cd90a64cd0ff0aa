// Package keychain reads other programs' items in the macOS Keychain, and never writes one.
//
// A secret is read through /usr/bin/security, because Claude Code withdraws
// every other program's permission at each renewal. Even that tool can raise a
// dialog, so it is asked only after the item changed or, if it was refused, when the user asks.
package keychain

import (
	"context"
	"errors"
	"io/fs"
	"sync"
	"time"

	"brimline/app/host"
	"brimline/app/provider"
)

// patience is how long a read may hold up the provider's other accounts. One that takes longer has raised a dialog.
const patience = 2 * time.Second

// ErrUnavailable means that an item may exist, but could not be read.
var ErrUnavailable = errors.New("the Keychain is locked or has not allowed it")

// Item names a generic password. An empty Account matches any.
type Item struct{ Service, Account string }

// Reader remembers the items that it has read. Its zero value is ready.
type Reader struct {
	mu    sync.Mutex
	items map[Item]*attempt
}

// attempt is one request for an item's secret.
type attempt struct {
	search   *provider.Search
	modified time.Time // the item's date, or zero if none was given
	// datedNow marks an item so new that it can still change under the same date, which is in whole seconds.
	datedNow bool

	done   chan struct{} // closed once secret and err are set
	secret []byte
	err    error
}

// Read returns the item's secret. It fails with fs.ErrNotExist when there is no
// such item, as on any system but macOS, and otherwise with ErrUnavailable.
func (r *Reader) Read(ctx context.Context, h host.Host, item Item) ([]byte, error) {
	if h.OS != host.MacOS {
		return nil, fs.ErrNotExist
	}
	modified, err := modifiedAt(ctx, h, item)
	if err != nil {
		return nil, err
	}
	search := provider.SearchOf(ctx)
	a, started := r.attemptFor(ctx, h, item, modified, search)
	if search.Again == nil {
		<-a.done
	} else if started {
		select {
		case <-a.done:
		case <-time.After(patience):
			go func() { <-a.done; search.Again() }()
			return nil, ErrUnavailable
		}
	}
	if !a.finished() {
		return nil, ErrUnavailable
	}
	return a.secret, a.err
}

// attemptFor returns the last attempt if it still stands, and otherwise starts one.
func (r *Reader) attemptFor(
	ctx context.Context,
	h host.Host,
	item Item,
	modified time.Time,
	search *provider.Search,
) (a *attempt, started bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	last := r.items[item]
	if last != nil && last.stands(modified, search) {
		return last, false
	}
	a = &attempt{
		search:   search,
		modified: modified,
		datedNow: h.Now().Sub(modified).Abs() < 2*time.Second,
		done:     make(chan struct{}),
	}
	if r.items == nil {
		r.items = map[Item]*attempt{}
	}
	r.items[item] = a
	go func() {
		defer close(a.done)
		a.secret, a.err = readSecret(ctx, h, item)
		if a.err != nil && ctx.Err() != nil {
			a.err = errNotRefused
		}
	}()
	return a, true
}

func (a *attempt) stands(modified time.Time, search *provider.Search) bool {
	switch {
	case !a.finished() || a.search == search:
		return true
	case !modified.Equal(a.modified) || errors.Is(a.err, errNotRefused) || errors.Is(a.err, fs.ErrNotExist):
		return false
	case a.err != nil:
		return !search.UserAsked
	}
	return !modified.IsZero() && !a.datedNow
}

func (a *attempt) finished() bool {
	select {
	case <-a.done:
		return true
	default:
		return false
	}
}
