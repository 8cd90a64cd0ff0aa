package engine_test

import (
	"context"
	"testing"
	"testing/synctest"

	"brimline/app/config"
	"brimline/app/provider"
	"brimline/app/usage"
)

// asking is a provider whose store of sign-ins has a question for the user.
type asking struct {
	*world
	search *provider.Search
}

func (a *asking) SignIns(ctx context.Context, settings config.Settings) []provider.SignIn {
	a.locked(func() { a.search = provider.SearchOf(ctx) })
	return a.world.SignIns(ctx, settings)
}

func TestAnAnsweredDialogBringsAReadingAtOnce(t *testing.T) {
	simulate(t, func(w *world) {
		w.signIn(withoutToken("a", "~/.acme", problem(usage.StatusUnavailable)))
		store := &asking{world: w}
		e := w.engine()
		e.Providers = provider.Fixed(store)
		w.must(e.Refresh(w.t.Context()))
		if !store.search.UserAsked || store.search.Again != nil {
			w.t.Errorf("a single refresh must ask again and wait, but its search is %+v", store.search)
		}

		w.run(e)
		if store.search.UserAsked {
			w.t.Error("a routine look would repeat a dialog that was refused")
		}
		w.signIn(w.token("a", "~/.acme", "token-a"))
		store.search.Again()
		synctest.Wait()
		w.expect("a", usage.StatusOK, 40)
	})
}
