package engine

import (
	"context"
	"errors"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"brimline/app/engine/quota"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/usage"
)

const (
	// askDeadline bounds one request, whatever the provider's own time-outs.
	askDeadline = 30 * time.Second
	// budgetRetry is how soon a budget that could not be stored is tried again.
	budgetRetry = 30 * time.Second
)

// answer is the outcome of trying to read one account.
type answer struct {
	account string
	reading *usage.Reading
	folder  string // whose token got the reading
	failure quota.Failure
	// retryAt is set when the budget, not the schedule, decides the next request.
	retryAt time.Time
	// budgetErr is why the request budget could not be stored. Nothing was sent in that case.
	budgetErr error
}

// ask tries the account's tokens in order, within its budget.
func (e *Engine) ask(ctx context.Context, account string, signIns []provider.SignIn, userAsked bool) answer {
	for {
		signIn, withheld := e.reserve(account, signIns, userAsked)
		if withheld != nil {
			return *withheld
		}
		traced, offline := watchConnections(ctx)
		reading, problem := e.request(traced, signIn)
		if ctx.Err() != nil {
			return answer{account: account} // shutting down is not the provider's failure
		}
		var after quota.Budget
		passedOver := false
		err := e.changeBudget(account, func(b *quota.Budget) {
			if problem != nil && problem.NoPlan {
				passedOver = b.PassOver(signIn, signIns)
			}
			if !passedOver {
				b.Settle(signIn.TokenHash, problem, problem != nil && offline(), userAsked, e.Now())
			}
			if problem == nil && e.live {
				b.LiveReading = new(reading.Plausible())
			}
			after = *b
		})
		if err != nil {
			e.Warn(err)
		}
		switch {
		case problem == nil:
			return answer{account: account, reading: &reading, folder: signIn.Folder.Path}
		case !passedOver && !after.Refuses(signIn):
			return answer{
				account: account,
				failure: quota.Failure{Status: problem.Status, Message: problem.Message},
				retryAt: after.RetryAt(signIn),
			}
		}
	}
}

// reserve takes one request from the budget and picks the token for it, or says why not.
func (e *Engine) reserve(
	account string,
	signIns []provider.SignIn,
	userAsked bool,
) (signIn provider.SignIn, withheld *answer) {
	err := e.changeBudget(account, func(b *quota.Budget) {
		i := b.Pick(signIns)
		if i < 0 {
			withheld = &answer{account: account, failure: b.Refusal}
			return
		}
		signIn = signIns[i]
		now := e.Now()
		allowedAt := b.AllowedAt(max(signIn.MinInterval, e.MinInterval), userAsked)
		if now.Before(allowedAt) || (b.UntilAsked && !userAsked) {
			withheld = &answer{account: account, failure: b.Failure, retryAt: b.RetryAt(signIn)}
			return
		}
		b.Spend(now)
	})
	if err != nil {
		// A request that cannot be counted could end in a 429 for the agent itself.
		message := "Brimline cannot keep count of its requests, so it sends nothing: " + err.Error() + "."
		return signIn, &answer{
			account:   account,
			failure:   quota.Failure{Status: usage.StatusUnavailable, Message: message},
			retryAt:   e.Now().Add(budgetRetry),
			budgetErr: err,
		}
	}
	return signIn, withheld
}

func (e *Engine) changeBudget(account string, change func(*quota.Budget)) error {
	return e.Store.UpdateBudgets(func(all *quota.All) { all.Change(account, e.Now(), change) })
}

// watchConnections tells a network that is down from a server that fails: offline
// reports that a connection was wanted under the returned context, and none was made.
func watchConnections(ctx context.Context) (traced context.Context, offline func() bool) {
	var wanted, made atomic.Bool
	traced = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { wanted.Store(true) },
		GotConn: func(httptrace.GotConnInfo) { made.Store(true) },
	})
	return traced, func() bool { return wanted.Load() && !made.Load() }
}

func (e *Engine) request(ctx context.Context, signIn provider.SignIn) (usage.Reading, *provider.Problem) {
	ctx, cancel := context.WithTimeout(ctx, askDeadline)
	defer cancel()
	if signIn.Route != nil {
		ctx = host.WithRoute(ctx, signIn.Route())
	}
	// The reading is dated when the request starts, since it may miss any later use.
	askedAt := e.Now()
	reading, err := signIn.Ask(ctx)
	if err == nil {
		reading.At = askedAt.UTC()
		return reading, nil
	}
	if problem, ok := errors.AsType[*provider.Problem](err); ok {
		return reading, problem
	}
	// Any other error's text could hold part of a request.
	return reading, &provider.Problem{
		Status:  usage.StatusUnavailable,
		Message: "The request failed. Brimline will try again.",
	}
}
