package main

import (
	"fmt"
	"time"
)

// rng uses integers only, so that results match across CPUs.
type rng struct{ state uint64 }

// next is SplitMix64.
func (r *rng) next() uint64 {
	r.state += 0x9e3779b97f4a7c15
	z := r.state
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

func (r *rng) between(lo, hi int) int     { return lo + int(r.next()%uint64(hi-lo+1)) }
func (r *rng) oneIn(n int) bool           { return r.between(1, n) == 1 }
func (r *rng) pick(from ...string) string { return from[r.between(0, len(from)-1)] }
func (r *rng) millis(lo, hi int) time.Duration {
	return time.Duration(r.between(lo, hi)) * time.Millisecond
}

// skewed returns a roughly log-normal number. It doubles lo for each head in n coin tosses, and then picks a number
// between the result and twice that.
func (r *rng) skewed(lo, n int) int {
	for range n {
		lo <<= r.next() & 1
	}
	return r.between(lo, 2*lo)
}

const (
	hexChars    = "0123456789abcdef"
	idChars     = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	base64Chars = idChars + "+/"
)

func (r *rng) chars(alphabet string, n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = alphabet[r.between(0, len(alphabet)-1)]
	}
	return string(b)
}

func (r *rng) uuid() string {
	h := r.chars(hexChars, 30)
	return h[:8] + "-" + h[8:12] + "-4" + h[12:15] + "-a" + h[15:18] + "-" + h[18:]
}

// uuid7 starts with the time, as Codex's ids do.
func (r *rng) uuid7(t time.Time) string {
	ms := fmt.Sprintf("%012x", t.UnixMilli())
	return ms[:8] + "-" + ms[8:] + "-7" + r.uuid()[15:]
}
