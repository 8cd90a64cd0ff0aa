package engine

import (
	"cmp"
	"slices"
	"time"

	"brimline/app/engine/quota"
	"brimline/app/provider"
	"brimline/app/text"
	"brimline/app/usage"
)

// afterReset gives a provider time to start the new window before it is asked.
const afterReset = 20 * time.Second

const (
	pendingMessage   = "Waiting for the first reading."
	tokenFreeMessage = "Tokens are not read (read_tokens is off). Limits come with the agent's next reply, " +
		"while the app or `brimline daemon` runs. Claude Code needs `brimline connect --statusline` once."
	withheldMessage = "Not asked again yet, because asking too often could get your agents throttled."
)

// tracked is an account together with what the engine needs to read it.
type tracked struct {
	usage.Account
	signIns []provider.SignIn // those that can be asked
	// emailSignIn is set for a folder whose files name nobody, so that only the email in its readings tells who is
	// there.
	emailSignIn *provider.SignIn

	askedAt  time.Time
	asking   bool
	demand   demand
	recorded []usage.Limit // as last written to the history

	budgetErr error // why the last attempt could not store its budget
}

// demand is a reason to read ahead of the schedule.
type demand int

const (
	demandNone   demand = iota
	demandEngine        // the settings or a token changed
	demandUser          // may skip a back-off
)

// adopt updates the account from its current sign-ins: its folders, its details and the tokens to ask with.
func (a *tracked) adopt(signIns []provider.SignIn, now time.Time) {
	// The clock was set back. Without this, every passive reading would seem older than the sign-in.
	if a.SignedInAt.After(now) {
		a.SignedInAt = now.UTC()
	}
	a.Folders = nil
	for _, signIn := range slices.Backward(signIns) {
		a.Email = cmp.Or(text.Name(signIn.Email), a.Email)
		a.Organization = cmp.Or(text.Name(signIn.Organization), a.Organization)
		a.APIKey = signIn.APIKey
	}
	for _, signIn := range signIns {
		if !usage.HasFolder(a.Folders, signIn.Folder.Path) {
			a.Folders = append(a.Folders, signIn.Folder)
		}
		for _, saved := range signIn.Saved {
			if saved.Source.Official() || !saved.At.Before(a.SignedInAt) {
				a.Account = a.Merge(saved, now)
			}
		}
	}

	askable := slices.DeleteFunc(slices.Clone(signIns), func(s provider.SignIn) bool { return s.Ask == nil })
	sameToken := func(x, y provider.SignIn) bool { return x.TokenHash == y.TokenHash }
	tokensChanged := !slices.EqualFunc(askable, a.signIns, sameToken)
	// The plan named in a token is as old as the token, so a plan from a reading wins.
	i := slices.IndexFunc(signIns, func(s provider.SignIn) bool { return s.Plan != "" })
	if i >= 0 && !a.PlanWasRead {
		a.Plan = text.Name(signIns[i].Plan)
	}
	a.signIns = askable
	switch {
	case len(askable) == 0:
		a.explainNoToken(signIns)
	case tokensChanged:
		a.demand = max(a.demand, demandEngine)
		if a.Status == "" {
			a.Status = usage.StatusPending
			a.Message = pendingMessage
		}
	}
}

// explainNoToken sets the status of an account that has no token to send.
func (a *tracked) explainNoToken(signIns []provider.SignIn) {
	a.Status = usage.StatusPending
	a.Message = tokenFreeMessage
	a.RetryAt = time.Time{}
	a.budgetErr = nil
	for _, signIn := range slices.Backward(signIns) {
		// An expired sign-in in one folder is reported ahead of a missing one in another.
		if signIn.Problem != nil && a.Status != usage.StatusExpired {
			a.Status = signIn.Problem.Status
			a.Message = signIn.Problem.Message
		}
	}
	a.okOnceItHasFigures()
}

// okOnceItHasFigures turns "pending" or "not readable" into "ok" once the account has figures.
func (a *tracked) okOnceItHasFigures() {
	tokenFree := slices.ContainsFunc(a.Limits, func(l usage.Limit) bool { return l.Source != usage.SourceEndpoint })
	switch {
	case tokenFree && (a.Status == usage.StatusPending || a.Status == usage.StatusNotReadable):
		a.Status = usage.StatusOK
		a.Message = ""
	case a.Status == usage.StatusPending && a.WasRead():
		a.Status = usage.StatusOK // its message still says why nothing newer comes
	}
}

func (a *tracked) apply(outcome answer, now time.Time) {
	a.asking = false
	a.budgetErr = outcome.budgetErr
	if outcome.reading != nil {
		a.Account = a.Merge(*outcome.reading, now)
		a.ReadFrom = outcome.folder
		if a.ReadFrom == a.Folder().Path {
			a.ReadFrom = ""
		}
	}
	if len(a.signIns) == 0 {
		return // signed out while the request was under way
	}
	a.RetryAt = outcome.retryAt.UTC()
	switch {
	case outcome.reading != nil:
		a.Status = usage.StatusOK
		a.Message = outcome.reading.Note
	case outcome.failure != quota.Failure{}:
		a.Status = outcome.failure.Status
		a.Message = outcome.failure.Message
	case a.WasRead():
		a.Status = usage.StatusOK
		a.Message = withheldMessage
	default:
		a.Status = usage.StatusPending
		a.Message = withheldMessage
	}
}

// due reports whether it is time to ask. It goes by the wall clock, so a
// machine that wakes from sleep finds its accounts overdue.
func (a *tracked) due(interval time.Duration, now time.Time) bool {
	switch {
	case a.asking || len(a.signIns) == 0:
		return false
	case a.demand != demandNone || now.Before(a.askedAt):
		return true
	case !a.RetryAt.IsZero():
		return !now.Before(a.RetryAt)
	}
	return now.Sub(a.askedAt) >= max(interval, a.signIns[0].MinInterval) ||
		slices.ContainsFunc(a.Limits, func(l usage.Limit) bool {
			settled := l.ResetsAt.Add(afterReset)
			return !l.ResetsAt.IsZero() && a.askedAt.Before(settled) && !now.Before(settled)
		})
}
