package engine

import (
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"brimline/app/host"
	"brimline/app/usage"
)

const statusPageInterval = 5 * time.Minute

// checkStatusPage reads the status page of a provider that is in use. The time of the last check is stored with the
// provider's accounts, so that the interval holds across processes.
func (r *run) checkStatusPage(s *providerState) {
	page := s.info.StatusPage
	now := r.Now().UTC()
	record := func(state usage.ServiceState) {
		for _, account := range s.accounts {
			account.Service = state
		}
	}
	if !r.settings.StatusPages || page.URL == "" {
		record(usage.ServiceState{})
		return
	}
	checkedRecently := func(a *tracked) bool { return usage.Age(a.Service.ReadAt, now) < statusPageInterval }
	signedIn := func(a *tracked) bool { return a.EverSignedIn() }
	recent := slices.ContainsFunc(s.accounts, checkedRecently)
	if r.live || recent || s.checking || !slices.ContainsFunc(s.accounts, signedIn) {
		return
	}
	s.checking = true
	r.background(func() func() {
		var listed struct{ Components []usage.Component }
		reply, err := r.Get(r.ctx, host.Request{URL: page.URL, Timeout: 10 * time.Second, MaxBytes: 1 << 20})
		if err == nil && reply.Status == http.StatusOK {
			_ = json.Unmarshal(reply.Body, &listed) // what does not parse is unknown
		}
		return func() {
			s.checking = false
			record(usage.ServiceState{State: page.Worst(listed.Components), ReadAt: now})
		}
	})
}
