package share

import (
	"time"

	"brimline/app/spend"
)

// Cause is a kind of use that could have been avoided.
type Cause string

// The causes. Each is the cost beyond that of the same request without it, and they do not overlap.
const (
	CauseFastTier     Cause = "fast_tier"
	CauseCacheRebuilt Cause = "cache_rebuilt"
	CauseLongContext  Cause = "long_context"
)

// Causes lists them in the order that they are taken off a request.
var Causes = [...]Cause{CauseFastTier, CauseCacheRebuilt, CauseLongContext}

// causeShares has, for each cause, the share of a request's value and of its weight that the cause added.
type causeShares [len(Causes)]struct{ value, weight float64 }

const (
	// cacheLife is the shortest break after which a provider drops a prompt from its cache.
	cacheLife = 5 * time.Minute
	// leastRebuilt is the fewest tokens that count as a rebuilt cache.
	leastRebuilt = 10_000
	// LongContext is the size of a prompt, in tokens, past which the rest counts as avoidable.
	LongContext = 200_000
)

// thread is the last request of a session or one of its subagents. Its prompt is 0 if that was not read.
type thread struct{ at, prompt int64 }

// causes gives the share of a request's cost that each cause added, and moves the thread on.
func (t *thread) causes(r *request) (shares causeShares) {
	last := *t
	e := r.Event
	left := r.use
	*t = thread{at: e.At, prompt: e.Prompt()}
	if !r.priced || r.use.USD == 0 || e.ExtraCalls > 0 {
		return shares
	}
	without := func(cause int) {
		rest := useAt(r.standard, e)
		if rest.USD < left.USD {
			shares[cause].value = (left.USD - rest.USD) / r.use.USD
			shares[cause].weight = (r.weights.Of(left) - r.weights.Of(rest)) / r.weights.Of(r.use)
			left = rest
		}
	}
	if e.Label.Tier != "" {
		without(0)
	}
	if last.prompt == 0 {
		last.prompt = e.Prompt()
	}
	uncached := e.Prompt() - e.CacheRead
	rebuilt := min(uncached, last.prompt-e.CacheRead)
	if last.at > 0 && e.At-last.at >= cacheLife.Milliseconds() &&
		rebuilt >= max(leastRebuilt, last.prompt/2) {
		e.Tokens = scaled(e.Tokens, 1-float64(rebuilt)/float64(uncached), r.CacheRead+rebuilt)
		without(1)
	}
	prompt := e.Prompt()
	if prompt > LongContext {
		// What is new in the request would have been sent in a shorter context too.
		uncached = prompt - e.CacheRead
		e.Tokens = scaled(e.Tokens, min(LongContext/float64(max(uncached, 1)), 1), max(LongContext-uncached, 0))
		without(2)
	}
	return shares
}

// scaled multiplies the uncached part of a prompt, and replaces the cached part.
func scaled(t spend.Tokens, by float64, cacheRead int64) spend.Tokens {
	scale := func(n int64) int64 { return int64(float64(n) * by) }
	return spend.Tokens{
		Input:        scale(t.Input),
		CacheWrite:   scale(t.CacheWrite),
		CacheWrite1h: scale(t.CacheWrite1h),
		CacheRead:    cacheRead,
		Output:       t.Output,
	}
}
