package report

import (
	"slices"
	"sync"

	"brimline/app/spend"
	"brimline/app/text"
	"brimline/app/usage"
)

// WithModels gives each account the model that work on it would use, where that
// matters. recent is given an account's id and a session's, which may be "".
func (v View) WithModels(recent func(account, session string) string) View {
	main, _ := v.Main()
	callers := sync.OnceValue(func() string {
		if v.Caller.Model != "" {
			return v.Caller.Model
		}
		return recent(main.ID, v.Caller.Session)
	})
	return v.withEach(func(a *usage.NamedAccount) {
		switch {
		case !a.ModelMatters(v.Now):
		case a.Provider == main.Provider && callers() != "": // work that moves to a sibling account keeps its model
			a.Model = callers()
		default:
			a.Model = recent(a.ID, "")
		}
	})
}

// ForModel judges every account for work with that model, and picks only those that can run it.
// An empty model changes nothing.
func (v View) ForModel(model string) View {
	model = text.Name(model)
	if model == "" {
		return v
	}
	makers := spend.MakersOf(model, v.Credit.Catalog)
	v.otherModels = map[string]bool{}
	return v.withEach(func(a *usage.NamedAccount) {
		a.Model = model
		// A provider that makes no models resells many, so it may have any.
		if len(makers) > 0 && a.Info.ModelPrices != nil && !slices.Contains(makers, a.Provider) &&
			!a.LimitsModel(model) {
			v.otherModels[a.Provider] = true
		}
	})
}
