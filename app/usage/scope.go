package usage

import (
	"slices"
	"unicode"
)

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
