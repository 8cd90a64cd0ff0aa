package engine

import (
	"slices"
	"time"

	"brimline/app/provider"
	"brimline/app/usage"
)

// secondReading is how soon an implausible reading is checked with another.
const secondReading = 30 * time.Second

func (r *run) demandAll(d demand) {
	for _, s := range r.providers {
		s.demand = max(s.demand, d)
	}
	for _, s := range r.syncs {
		s.demanded = s.demanded || d == demandUser
	}
	r.scanner.demand = max(r.scanner.demand, d)
	r.toolsFoundAt = time.Time{}
}

// dispatch starts whatever is demanded or due.
func (r *run) dispatch(now time.Time) {
	for _, s := range r.providers {
		// Sign-ins are looked at just before asking, as a token may have lapsed or been renewed.
		anyDue := slices.ContainsFunc(s.accounts, func(a *tracked) bool { return a.due(r.interval(a), now) })
		if anyDue || usage.Age(s.lookedAt, now) >= signInInterval {
			r.checkSignIns(s)
		}
	}
	r.dispatchDemanded()
	if r.scanner.due(now) && !r.scanCanWait(now) {
		r.scan()
	}
}

// findTools notes which tools are installed, so that answers from the cache need not look.
func (r *run) findTools() {
	r.installed = map[string]bool{}
	r.toolsFoundAt = r.Now()
	for _, s := range r.providers {
		if r.settings.Providers[s.info.ID] || r.settings.Undecided(s.info.ID) {
			r.installed[s.info.ID] = provider.Found(s.Provider, r.settings)
		}
	}
}

func (r *run) dispatchDemanded() {
	if usage.Age(r.toolsFoundAt, r.Now()) >= toolsInterval {
		r.findTools()
	}
	for _, s := range r.providers {
		if s.demand != demandNone {
			r.checkSignIns(s)
		}
	}
	r.syncSources()
	if r.scanner.demand != demandNone {
		r.scan()
	}
}

func (r *run) interval(a *tracked) time.Duration {
	interval := time.Duration(r.settings.RefreshMinutes * float64(time.Minute))
	if slices.ContainsFunc(a.Limits, usage.Limit.Disputed) {
		interval = secondReading
	}
	if within, ok := r.readWithin[a.ID]; ok {
		return min(within, interval)
	}
	return interval
}

// checkSignIns finds a provider's sign-ins, then asks for a reading of each account that is due.
func (r *run) checkSignIns(s *providerState) {
	if s.looking {
		return
	}
	wanted := s.demand
	settings := r.settings
	finder := s.Provider
	s.demand = demandNone
	if !settings.Providers[s.info.ID] {
		// Its accounts keep their last readings, for when it is turned on again.
		for _, account := range s.accounts {
			account.signIns = nil
			account.budgetErr = nil
		}
		s.lookedAt = time.Time{}
		return
	}
	s.looking = true
	search := &provider.Search{UserAsked: wanted == demandUser}
	if r.lasting {
		search.Again = func() { r.send(func() { s.demand = max(s.demand, demandEngine) }) }
	}
	r.background(func() func() {
		signIns := finder.SignIns(provider.WithSearch(r.ctx, search), settings)
		return func() {
			s.looking = false
			if s.demand != demandNone {
				s.demand = max(s.demand, wanted)
				return // the settings changed meanwhile, so these may be the wrong sign-ins
			}
			now := r.Now()
			r.addLiveReadings(signIns)
			s.accounts = regroup(s.accounts, signIns, now)
			s.lookedAt = now
			r.mergePassiveReadings()
			r.join(s)
			r.checkStatusPage(s)
			for _, account := range s.accounts {
				// A change of settings needs a request only where it brought a new token, which regroup has seen.
				if wanted == demandUser && len(account.signIns) > 0 && !account.asking {
					account.demand = demandUser
				}
				if account.due(r.interval(account), now) {
					r.poll(account)
				}
			}
		}
	})
}

func (r *run) addLiveReadings(signIns []provider.SignIn) {
	for i, signIn := range signIns {
		reading := r.earlier.Accounts[signIn.ID].LiveReading
		if reading != nil {
			signIns[i].Saved = append(signIns[i].Saved, *reading)
		}
		delete(r.earlier.Accounts, signIn.ID)
	}
}

func (r *run) poll(account *tracked) {
	id := account.ID
	signIns := account.signIns
	userAsked := account.demand == demandUser
	account.asking = true
	account.askedAt = r.Now()
	account.demand = demandNone
	r.background(func() func() {
		outcome := r.ask(r.ctx, id, signIns, userAsked)
		return func() {
			account.apply(outcome, r.Now())
			// Someone is waiting for this answer, so a change that is likely to be real is confirmed at once.
			likely := func(l usage.Limit) bool { return l.Unconfirmed.ShowsUse }
			if userAsked && outcome.reading != nil && len(account.signIns) > 0 &&
				slices.ContainsFunc(account.Limits, likely) {
				r.poll(account)
			}
			if userAsked && outcome.reading != nil && signIns[0].LogsFollow {
				r.scanner.demand = max(r.scanner.demand, demandEngine)
			}
		}
	})
}

// settled reports whether everything that was demanded has been read.
func (r *run) settled() bool {
	busy := func(s *providerState) bool {
		return s.looking || s.checking || s.demand != demandNone ||
			slices.ContainsFunc(s.accounts, func(a *tracked) bool { return a.asking })
	}
	return !slices.ContainsFunc(r.providers, busy) && !r.scanner.busy() && !r.heldBySources()
}

// accountsKnown reports whether every provider's sign-ins have been checked under the current settings.
func (r *run) accountsKnown() bool {
	return !slices.ContainsFunc(r.providers, func(s *providerState) bool {
		return r.settings.Providers[s.info.ID] && (s.lookedAt.IsZero() || s.demand != demandNone)
	})
}
