package pick

import (
	"cmp"
	"slices"
	"time"

	"brimline/app/usage"
)

// Ranked is an account with the points left on the limit that decides.
type Ranked struct {
	usage.NamedAccount
	Left    float64
	Binding usage.Limit
}

// Rank orders accounts by the points left in a window, and in a model's limits when one is named.
func Rank(accounts []usage.NamedAccount, window usage.Window, model string, now time.Time) []Ranked {
	var ranking []Ranked
	for _, account := range accounts {
		var headrooms []usage.Headroom
		for _, l := range limitsThatCount(account, window, model, now) {
			headrooms = append(headrooms, account.Headroom(l, now))
		}
		if len(headrooms) == 0 || !account.Status.CanWork() || account.OnlyElsewhere() {
			continue
		}
		// Of equally full limits, the one that resets last keeps the account full the longest.
		least := slices.MinFunc(headrooms, func(a, b usage.Headroom) int {
			return cmp.Or(cmp.Compare(a.Left(), b.Left()), b.Limit.ResetsAt.Compare(a.Limit.ResetsAt))
		})
		entry := Ranked{NamedAccount: account, Binding: least.Limit, Left: least.Left()}
		if account.IsBlocked(now) {
			entry.Left = 0
		}
		ranking = append(ranking, entry)
	}
	slices.SortStableFunc(ranking, func(a, b Ranked) int {
		return cmp.Or(
			// An account that may have room goes before one that surely has next to none.
			usage.CompareBools(a.nearlyOut(now), b.nearlyOut(now)),
			usage.CompareBools(a.unreadable(), b.unreadable()),
			cmp.Compare(b.Left, a.Left),
			usage.CompareResets(a.Binding.ResetsAt, b.Binding.ResetsAt),
		)
	})
	return ranking
}

func (r Ranked) nearlyOut(now time.Time) bool {
	return r.Left == 0 || r.Pace(r.Binding, now).NearlyOut()
}

// unreadable reports an account whose numbers could not be brought up to date.
func (r Ranked) unreadable() bool {
	return r.Status == usage.StatusUnavailable || r.Status == usage.StatusFormatChanged
}

// limitsThatCount falls back to every limit for an account that has none of those asked for.
func limitsThatCount(a usage.NamedAccount, window usage.Window, model string, now time.Time) []usage.Limit {
	known := slices.DeleteFunc(slices.Clone(a.Limits), func(l usage.Limit) bool {
		return !l.Known(now) && !l.HasReset(now)
	})
	anyLength := window == usage.WindowAny || (window == usage.WindowPeriod && a.Info.PeriodIsBillingCycle)
	asked := slices.DeleteFunc(slices.Clone(known), func(limit usage.Limit) bool {
		if limit.AccountWide() {
			return !anyLength && limit.Window() != window
		}
		return !a.Covers(limit, model)
	})
	if len(asked) == 0 {
		return known
	}
	return asked
}

// LeastBad is for a shell that must select some account while none has room: the one with the most points left,
// preferring any that is not at STOP. It reports false if all are paused.
func LeastBad(accounts []usage.NamedAccount, model string, now time.Time) (usage.NamedAccount, bool) {
	ranking := slices.DeleteFunc(
		Rank(accounts, usage.WindowAny, model, now),
		func(r Ranked) bool { return r.Paused(now) },
	)
	if len(ranking) == 0 {
		return usage.NamedAccount{}, false
	}
	i := slices.IndexFunc(ranking, func(r Ranked) bool { return r.Judge(now).Verdict != usage.VerdictStop })
	return ranking[max(i, 0)].NamedAccount, true
}
