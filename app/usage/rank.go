package usage

import (
	"cmp"
	"slices"
	"time"
	"unicode"
)

// WindowAny asks for every account-wide limit.
const WindowAny Window = "any"

// Ranked is an account with the room left on the limit that decides.
type Ranked struct {
	NamedAccount
	Headroom float64
	Binding  Limit
}

// Rank orders accounts by their room in a window, and in a model's limits when one is named.
func Rank(accounts []NamedAccount, window Window, model string, now time.Time) []Ranked {
	var ranking []Ranked
	for _, account := range accounts {
		limits := account.limitsThatCount(window, model, now)
		if len(limits) == 0 || !account.Status.CanWork() || account.OnlyElsewhere() {
			continue
		}
		// Of equally full limits, the one that resets last keeps the account full the longest.
		binding := slices.MaxFunc(
			limits,
			func(a, b Limit) int { return cmp.Or(byFullness(now)(a, b), a.ResetsAt.Compare(b.ResetsAt)) },
		)
		entry := Ranked{
			NamedAccount: account,
			Binding:      binding,
			Headroom:     roundPercent(max(100-*binding.Current(now), 0)),
		}
		if account.IsBlocked(now) {
			entry.Headroom = 0
		}
		ranking = append(ranking, entry)
	}
	slices.SortStableFunc(ranking, func(a, b Ranked) int {
		return cmp.Or(
			cmp.Compare(a.Status.doubt(), b.Status.doubt()),
			cmp.Compare(b.Headroom, a.Headroom),
			compareResets(a.Binding.ResetsAt, b.Binding.ResetsAt),
		)
	})
	return ranking
}

// doubt is 1 for an account whose numbers could not be brought up to date.
func (s Status) doubt() int {
	if s == StatusUnavailable || s == StatusFormatChanged {
		return 1
	}
	return 0
}

// limitsThatCount falls back to every limit for an account that has none of those asked for.
func (a NamedAccount) limitsThatCount(window Window, model string, now time.Time) []Limit {
	known := slices.DeleteFunc(slices.Clone(a.Limits), func(limit Limit) bool { return limit.Current(now) == nil })
	anyLength := window == WindowAny || (window == WindowPeriod && a.Info.PeriodIsBillingCycle)
	asked := slices.DeleteFunc(slices.Clone(known), func(limit Limit) bool {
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

// LimitsModel reports whether the account has a limit of that model's own.
func (a NamedAccount) LimitsModel(model string) bool {
	return slices.ContainsFunc(a.Limits, func(limit Limit) bool { return a.Covers(limit, model) })
}

// Covers reports whether a limit is the model's own, or that of its pool.
func (a NamedAccount) Covers(limit Limit, model string) bool {
	inPool := func(family string) bool { return slices.Contains(words(model), family) }
	return scopeCovers(limit.Scope, model) || slices.ContainsFunc(a.Info.Pools[limit.Scope], inPool)
}

// scopeCovers matches a model loosely, by the word that sets a scope apart: its
// last. So "opus" and "claude-opus-5-5" find "Opus", while "gpt-5.3-codex" does
// not find "GPT-5.3-Codex-Spark". A scope may list several: "Claude and GPT models".
func scopeCovers(scope, model string) bool {
	names := slices.DeleteFunc(words(scope), func(word string) bool {
		return word == "models" || word == "model" || word == "pool" || unicode.IsDigit(rune(word[0]))
	})
	for i, name := range names {
		isLast := i == len(names)-1 || names[i+1] == "and"
		if isLast && slices.Contains(words(model), name) {
			return true
		}
	}
	return fold(model) != "" && fold(model) == fold(scope)
}
