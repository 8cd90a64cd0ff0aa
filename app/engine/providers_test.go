package engine_test

import (
	"testing"
	"time"

	"brimline/app/config"
	"brimline/app/provider"
	"brimline/app/usage"
)

func TestAProviderThatSettingsDefineComesAndGoesWithThem(t *testing.T) {
	simulate(t, func(w *world) {
		e := w.engine()
		// Any setting serves as the definition. The provider's own switch stays on throughout.
		e.Providers = func(settings config.Settings) []provider.Provider {
			if settings.Main == "acme" {
				return []provider.Provider{w}
			}
			return nil
		}
		expectGone := func(requests int) {
			t.Helper()
			pass(20 * time.Minute)
			w.expectRequests(requests)
			accounts := w.accounts()
			if len(accounts) > 0 {
				w.t.Errorf("an undefined provider has accounts: %+v", accounts)
			}
		}
		w.run(e)
		expectGone(0)
		for round, percent := range []float64{40, 55} {
			w.replyWith(used(percent, 0), nil)
			w.configure(`{"main": "acme"}`)
			pass(10 * time.Second)
			w.expect("a", usage.StatusOK, percent)
			w.configure(`{}`)
			expectGone(round + 1)
		}
	})
}
