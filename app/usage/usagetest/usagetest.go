// Package usagetest makes limits and accounts for the tests of the rules about them.
package usagetest

import (
	"time"

	"brimline/app/usage"
)

// Now is when every limit here was read.
var Now = time.Date(2027, 1, 2, 7, 0, 0, 0, time.UTC)

// Limit has no reset time if resetsIn is 0.
func Limit(seconds int64, percent float64, resetsIn time.Duration) usage.Limit {
	l := usage.Limit{Seconds: seconds, Percent: &percent, ReadAt: Now, Source: usage.SourceEndpoint}
	if resetsIn != 0 {
		l.ResetsAt = Now.Add(resetsIn)
	}
	return l
}

// Session is a 5-hour limit.
func Session(percent float64, resetsIn time.Duration) usage.Limit {
	return Limit(usage.FiveHours, percent, resetsIn)
}

// Week is half over, so 50% is its even pace.
func Week(percent float64) usage.Limit { return Limit(usage.OneWeek, percent, 84*time.Hour) }

// Scoped makes the limit one model's.
func Scoped(scope string, l usage.Limit) usage.Limit {
	l.Scope = scope
	return l
}

// Aged makes the reading that old.
func Aged(age time.Duration, l usage.Limit) usage.Limit {
	l.ReadAt = Now.Add(-age)
	return l
}

// Account is one that was read without a fault.
func Account(limits ...usage.Limit) usage.NamedAccount { return Named("", usage.StatusOK, limits...) }

// Named is an account in any state.
func Named(name string, status usage.Status, limits ...usage.Limit) usage.NamedAccount {
	return usage.NamedAccount{Name: name, Account: usage.Account{Status: status, Limits: limits}}
}

// Blocked has the provider refuse the account's work.
func Blocked(account usage.NamedAccount) usage.NamedAccount {
	account.Blocked = true
	return account
}
