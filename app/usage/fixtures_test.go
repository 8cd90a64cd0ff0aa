package usage_test

import (
	"time"

	"brimline/app/usage"
)

var now = time.Date(2027, 1, 2, 7, 0, 0, 0, time.UTC)

const day = 24 * time.Hour

func limit(seconds int64, percent float64, resetsIn time.Duration) usage.Limit {
	l := usage.Limit{Seconds: seconds, Percent: &percent, ReadAt: now, Source: usage.SourceEndpoint}
	if resetsIn != 0 {
		l.ResetsAt = now.Add(resetsIn)
	}
	return l
}

func session(percent float64, resetsIn time.Duration) usage.Limit {
	return limit(usage.FiveHours, percent, resetsIn)
}

// week is half over, so 50% is its even pace.
func week(percent float64) usage.Limit { return limit(usage.OneWeek, percent, 84*time.Hour) }

func scoped(scope string, l usage.Limit) usage.Limit {
	l.Scope = scope
	return l
}

func aged(age time.Duration, l usage.Limit) usage.Limit {
	l.ReadAt = now.Add(-age)
	return l
}

func account(limits ...usage.Limit) usage.NamedAccount {
	return usage.NamedAccount{Account: usage.Account{Status: usage.StatusOK, Limits: limits}}
}

func named(name string, status usage.Status, limits ...usage.Limit) usage.NamedAccount {
	l := account(limits...)
	l.Name, l.Status = name, status
	return l
}

func blocked(l usage.NamedAccount) usage.NamedAccount {
	l.Blocked = true
	return l
}
