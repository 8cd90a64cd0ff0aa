// Package keychain reads other programs' items in the macOS Keychain, and never writes one.
//
// A secret is read through /usr/bin/security, because Claude Code withdraws
// every other program's permission at each renewal. Even that tool can raise a
// dialog, so it is asked only after the item changed, and not again soon after a failure.
package keychain

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"io/fs"
	"sync"
	"time"

	"brimline/app/host"
)

const (
	firstBackOff = 2 * time.Minute
	lastBackOff  = time.Hour
)

// ErrUnavailable means that an item may exist, but could not be read.
var ErrUnavailable = errors.New("the Keychain is locked or did not allow it")

// Item names a generic password. An empty Account matches any.
type Item struct{ Service, Account string }

// Reader remembers the items that it has read. Its zero value is ready.
type Reader struct {
	mu    sync.Mutex
	items map[Item]memory
}

type memory struct {
	secret   []byte
	modified time.Time // zero when the secret must be read again
	failedAt time.Time
	backOff  time.Duration
}

// Read returns the item's secret. It fails with fs.ErrNotExist when there is no
// such item, as on any system but macOS, and otherwise with ErrUnavailable.
func (r *Reader) Read(ctx context.Context, h host.Host, item Item) ([]byte, error) {
	if h.OS != host.MacOS {
		return nil, fs.ErrNotExist
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.items == nil {
		r.items = map[Item]memory{}
	}
	known := r.items[item]
	if h.Now().Sub(known.failedAt).Abs() < known.backOff {
		return nil, ErrUnavailable
	}
	next, err := refresh(ctx, h, item, known)
	if errors.Is(err, ErrUnavailable) {
		next = memory{failedAt: h.Now(), backOff: min(max(2*known.backOff, firstBackOff), lastBackOff)}
	}
	r.items[item] = next
	return next.secret, err
}

func refresh(ctx context.Context, h host.Host, item Item, known memory) (memory, error) {
	modified, err := modifiedAt(ctx, h, item)
	if err != nil {
		return memory{}, err
	}
	if !modified.IsZero() && modified.Equal(known.modified) {
		return known, nil
	}
	// Dates are whole seconds, so an item this new can still change under the same one.
	if h.Now().Sub(modified).Abs() < 2*time.Second {
		modified = time.Time{}
	}
	secret, err := find(ctx, h, item, "-w")
	if err != nil {
		return memory{}, err
	}
	secret = bytes.TrimSpace(secret)
	// The tool prints a secret in hex when any of it is not printable ASCII.
	if decoded, err := hex.DecodeString(string(secret)); err == nil && bytes.HasPrefix(decoded, []byte("{")) {
		secret = decoded
	}
	return memory{secret: secret, modified: modified}, nil
}
