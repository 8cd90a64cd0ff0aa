// Package quota decides when each account's provider may be asked, so that
// Brimline never causes a 429 for the agents themselves.
package quota

import (
	"maps"
	"slices"
	"time"

	"brimline/app/provider"
	"brimline/app/usage"
)

const (
	// The budget is a token bucket: it holds burstRequests requests, and regains one every requestSpacing.
	burstRequests  = 10
	requestSpacing = 150 * time.Second
	// throttleFloor is the shortest wait after a 429, whatever its Retry-After says.
	throttleFloor = 5 * time.Minute
	// firstOfflineWait is short because Wi-Fi returns some seconds after a laptop wakes.
	firstOfflineWait = 15 * time.Second
	firstBackoff     = 2 * time.Minute
	lastBackoff      = time.Hour
	keptHashes       = 16
	// keptAccounts bounds budget.json by count, not age, so that a clock jump cannot erase refused tokens.
	keptAccounts = 500
)

// All holds every account's request budget. It is kept on disk, because
// the app, refresh and --live all draw on it.
type All struct {
	Accounts map[string]Budget `json:"accounts"`
}

// Budget says when an account's provider may be asked. Its waits count from
// AskedAt, so they keep their length when the clock is set back.
type Budget struct {
	AskedAt time.Time `json:"asked_at"`
	// Spent is how many of the burst's 10 requests were used up at AskedAt.
	Spent float64 `json:"spent"`
	// SilenceSeconds is the wait after a 429, which nobody skips. BackoffSeconds is the
	// wait after any other failure, which a user who asks for a reading skips.
	SilenceSeconds float64 `json:"silence_seconds,omitempty"`
	BackoffSeconds float64 `json:"backoff_seconds,omitempty"`
	// WaitedSeconds is how much of the back-off had passed at AskedAt. It keeps a request that the user asked for
	// from restarting the back-off.
	WaitedSeconds float64 `json:"waited_seconds,omitempty"`
	// UntilAsked means that polling has stopped, and only the user can ask for a reading.
	UntilAsked bool `json:"until_asked,omitempty"`
	// Offline means that the last attempt got no connection. The next then
	// waits only for OfflineSeconds, which doubles up to the first back-off.
	Offline        bool    `json:"offline,omitempty"`
	OfflineSeconds float64 `json:"offline_seconds,omitempty"`

	// Failure is the outcome of the last request, if it failed.
	Failure Failure `json:"failure,omitzero"`
	// Refused are hashes of tokens that are not sent again.
	Refused []string `json:"refused,omitempty"`
	Refusal Failure  `json:"refusal,omitzero"`
	// Planless are hashes of tokens that are sent only when no other is left.
	Planless []string `json:"planless,omitempty"`

	// LiveReading is the last answer if `--live` or `doctor` got it, since they do not write
	// usage.json. Without it, a run with no budget left would show an older reading.
	LiveReading *usage.Reading `json:"live_reading,omitempty"`
}

// Failure is a failed request's status and advice, stored for processes that have no budget to ask again.
type Failure struct {
	Status  usage.Status `json:"status"`
	Message string       `json:"message"`
}

// Change edits one account's budget, and adds it if it is new.
func (all *All) Change(account string, now time.Time, change func(*Budget)) {
	if all.Accounts == nil {
		all.Accounts = map[string]Budget{}
	}
	budget := all.Accounts[account]
	if budget.AskedAt.After(now) {
		budget.AskedAt = now.UTC()
	}
	change(&budget)
	if _, known := all.Accounts[account]; !known && len(all.Accounts) >= keptAccounts {
		oldest := slices.MinFunc(slices.Collect(maps.Keys(all.Accounts)), func(a, b string) int {
			return all.Accounts[a].AskedAt.Compare(all.Accounts[b].AskedAt)
		})
		delete(all.Accounts, oldest)
	}
	all.Accounts[account] = budget
}

// AllowedAt is the earliest time for the next request.
func (b Budget) AllowedAt(minInterval time.Duration, userAsked bool) time.Time {
	refill := time.Duration((b.Spent + 1 - burstRequests) * float64(requestSpacing))
	wait := max(refill, seconds(b.SilenceSeconds), 0)
	// Polling that stopped until the user asks (UntilAsked) skips minInterval when they do.
	if !userAsked || !b.UntilAsked {
		wait = max(wait, minInterval)
	}
	switch {
	case userAsked:
	case b.Offline:
		wait = max(wait, seconds(b.OfflineSeconds))
	default:
		wait = max(wait, seconds(b.BackoffSeconds-b.WaitedSeconds))
	}
	return b.AskedAt.Add(wait)
}

// Spend takes one request from the budget.
func (b *Budget) Spend(now time.Time) {
	if !b.Offline || now.Sub(b.AskedAt) > 2*firstBackoff { // a longer gap is sleep, and starts a new outage
		b.OfflineSeconds = 0
	}
	b.refill(now)
	b.Spent++
	b.SilenceSeconds = 0
}

func (b *Budget) refill(now time.Time) {
	elapsed := now.Sub(b.AskedAt)
	b.Spent = max(b.Spent-float64(elapsed)/float64(requestSpacing), 0)
	b.SilenceSeconds = max(b.SilenceSeconds-elapsed.Seconds(), 0)
	b.WaitedSeconds = min(b.WaitedSeconds+elapsed.Seconds(), b.BackoffSeconds)
	b.AskedAt = now.UTC()
}

// Settle records how a request went. A success keeps SilenceSeconds, since
// another process may have met a 429 while this request was under way.
func (b *Budget) Settle(tokenHash string, problem *provider.Problem, offline, userAsked bool, now time.Time) {
	b.refill(now)
	b.Offline = offline
	if problem == nil {
		b.BackoffSeconds = 0
		b.WaitedSeconds = 0
		b.UntilAsked = false
		b.Failure = Failure{}
		b.LiveReading = nil
		return
	}
	failure := Failure{Status: problem.Status, Message: problem.Message}
	if problem.Status == usage.StatusReconnect && tokenHash != "" {
		b.Refused = keepHash(b.Refused, tokenHash)
		b.Refusal = failure
		return
	}
	b.Failure = failure
	b.UntilAsked = problem.UntilAsked
	if offline {
		b.Spent = max(b.Spent-1, 0) // nothing was sent
		b.OfflineSeconds = min(max(2*b.OfflineSeconds, firstOfflineWait.Seconds()), firstBackoff.Seconds())
		return
	}
	if problem.Throttled {
		b.SilenceSeconds = max(b.SilenceSeconds, max(problem.RetryAfter, throttleFloor).Seconds())
		return
	}
	switch {
	case !userAsked:
		b.BackoffSeconds = min(max(2*b.BackoffSeconds, firstBackoff.Seconds()), lastBackoff.Seconds())
		b.WaitedSeconds = 0
	case b.WaitedSeconds >= b.BackoffSeconds: // no wait was running
		b.BackoffSeconds = max(b.BackoffSeconds, firstBackoff.Seconds())
		b.WaitedSeconds = 0
	}
}

// Refuses reports whether the provider has rejected the sign-in's token.
func (b Budget) Refuses(signIn provider.SignIn) bool {
	return slices.Contains(b.Refused, signIn.TokenHash)
}

// Pick chooses the token to send, and is -1 when all are refused.
func (b Budget) Pick(signIns []provider.SignIn) int {
	i := slices.IndexFunc(signIns, b.mayHavePlan)
	if i >= 0 {
		return i
	}
	return slices.IndexFunc(signIns, func(s provider.SignIn) bool { return !b.Refuses(s) })
}

func (b Budget) mayHavePlan(signIn provider.SignIn) bool {
	return !b.Refuses(signIn) && !slices.Contains(b.Planless, signIn.TokenHash)
}

// PassOver marks a token as having no plan, and reports whether another is left to try.
// If none is, the marks are cleared, since a plan can be bought without a new token.
func (b *Budget) PassOver(signIn provider.SignIn, signIns []provider.SignIn) bool {
	b.Planless = keepHash(b.Planless, signIn.TokenHash)
	if !slices.ContainsFunc(signIns, b.mayHavePlan) {
		b.Planless = nil
	}
	return b.Planless != nil
}

func keepHash(hashes []string, hash string) []string {
	return append(hashes[max(len(hashes)-keptHashes+1, 0):], hash)
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// RetryAt is when the next automatic request may go, or zero if only the user can ask for one.
func (b Budget) RetryAt(signIn provider.SignIn) time.Time {
	if b.UntilAsked {
		return time.Time{}
	}
	return b.AllowedAt(signIn.MinInterval, false)
}
