package share

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"brimline/app/engine/observer"
	"brimline/app/forecast"
	"brimline/app/spend"
	"brimline/app/usage"
)

// pass goes through the ledger twice: to measure each span, and then to credit the rows of the windows that changed. So
// it holds a bounded number of requests in memory, and the rows of only the windows that it has reached.
type pass struct {
	*Keeper
	now, completeFrom time.Time
	accounts          []usage.Account
	// whole means all of the history, and not only the windows under way.
	whole  bool
	prices spend.Prices
	// These three are by account id. The first two are copies, since a whole pass can run beside the engine.
	costs     map[string]forecast.AccountCosts
	unreached map[string][]Unreached
	tracks    map[string][]*track
	// asOf is the time that a limit's figure describes, where replies have been logged between then and its arrival.
	asOf map[limitOf]time.Time
	// started is when each session's first request was made, by idOf the session.
	started map[uint64]int64
	days    dayCache
	// requests counts those that were measured.
	requests int64
}

// limitOf names one limit of one account.
type limitOf struct{ account, key string }

func (k *Keeper) newPass(in observer.Input, whole bool) *pass {
	p := &pass{
		Keeper:       k,
		now:          in.Now,
		completeFrom: in.Ledger.CompleteFrom,
		whole:        whole,
		accounts:     usage.Accounts(in.Accounts),
		costs:        map[string]forecast.AccountCosts{},
		unreached:    k.unreached,
		tracks:       map[string][]*track{},
		asOf:         map[limitOf]time.Time{},
		started:      map[uint64]int64{},
	}
	for _, account := range in.Accounts {
		learned := k.Learner.Account(account.ID)
		costs := learned.Costs()
		costs.Recent = maps.Clone(costs.Recent)
		p.costs[account.ID] = costs
		for _, limit := range account.Limits {
			asOf := learned.Replies.AsOf(limit)
			if learned.Replies.Between(asOf, limit.ReadAt) > 0 {
				p.asOf[limitOf{account.ID, limit.Key()}] = asOf
			}
		}
	}
	return p
}

func (p *pass) eachFrame(visit func(*track, *frame)) {
	for _, tracks := range p.tracks {
		for _, t := range tracks {
			for _, f := range t.frames {
				visit(t, f)
			}
		}
	}
}

// cover works out the windows of the wanted limits, and stores those that changed.
func (p *pass) cover(accounts []usage.NamedAccount, wanted func(usage.Limit) bool) error {
	for _, account := range accounts {
		if err := p.plan(account, wanted); err != nil {
			return err
		}
	}
	if len(p.tracks) == 0 {
		return nil
	}
	if err := p.measure(); err != nil {
		return err
	}
	var faults []error
	for id, tracks := range p.tracks {
		if p.whole {
			faults = append(faults, p.fit(id, tracks))
		}
		for _, t := range tracks {
			faults = append(faults, p.explain(t))
		}
	}
	if err := cmp.Or(cmp.Or(faults...), p.credit()); err != nil {
		return err
	}
	for id, tracks := range p.tracks {
		for _, t := range tracks {
			for _, ref := range t.stored {
				faults = append(faults, p.Store.DeleteWindow(id, ref))
			}
		}
	}
	return cmp.Or(faults...)
}

// measure adds each request to the spans that hold it.
func (p *pass) measure() (err error) {
	p.prices, err = p.Ledger.Prices()
	if err != nil {
		return err
	}
	visit := func(r *request) {
		p.requests++
		for _, t := range r.tracks {
			f := t.frameAt(r.at)
			if f != nil {
				f.measure(r)
			}
		}
	}
	return p.walk(func(*frame) bool { return true }, visit, func(time.Time) {})
}

// fit learns the account's usual costs from its windows on the present plan.
func (p *pass) fit(id string, tracks []*track) (err error) {
	costs := p.costs[id]
	costs.Usual = forecast.Usual{}
	for i, t := range tracks {
		var windows []forecast.Window
		for _, f := range t.frames {
			if f.Used != nil && f.USD > 0 && f.comparable(costs) {
				windows = append(windows, f.spans)
			}
		}
		most := forecast.MostPerUSD(t.account, t.limit)
		if i == 0 {
			costs.Weights = forecast.FitWeights(windows, most)
		}
		fit := forecast.FitSize(windows, costs.Weights, most)
		costs.Take(t.limit, fit)
		if i == 0 && len(fit.Samples) > 0 {
			err = p.Store.SaveSamples(id, fit.Samples)
		}
	}
	p.costs[id] = costs
	return err
}

// explain marks the frames that are to be stored anew, and leaves in t.stored the files that are to go.
func (p *pass) explain(t *track) error {
	costs := p.costs[t.account.ID]
	hasLogs := len(costs.Sizes) > 0 || slices.ContainsFunc(t.frames, func(f *frame) bool { return f.USD > 0 })
	t.frames = slices.DeleteFunc(t.frames, func(f *frame) bool { return f.Used == nil && f.USD == 0 })
	for _, f := range t.frames {
		f.explain(costs, costs.Cost(t.account, t.limit), hasLogs, p.now)
		stored, err := p.Store.Window(t.account.ID, f.Ref())
		if err != nil {
			return err
		}
		t.stored = slices.DeleteFunc(t.stored, func(r Ref) bool { return r == f.Ref() })
		// A window of an earlier plan keeps what was known of it then. New weights reach those of the last day.
		keep := f.End.Before(costs.PlanSince) && !stored.End.IsZero() && stored.USD == f.USD
		reweighed := p.whole && f.USD > 0 && p.now.Sub(f.End) < day
		if !keep && (f.differs(stored) || reweighed) {
			f.rows = map[*route]*Row{}
			f.causes = map[causeKey]Amount{}
		}
	}
	return nil
}

// credit fills in the marked frames, and stores each once the ledger has been read past it.
func (p *pass) credit() error {
	var faults []error
	started := func(r Row) int64 { return p.startOf(r.Session, r.Last) }
	store := func(until time.Time) {
		p.eachFrame(func(t *track, f *frame) {
			if f.rows != nil && (until.IsZero() || !f.End.After(until)) {
				faults = append(faults, p.Store.SaveWindow(t.account.ID, f.finish(started)))
				f.rows = nil
				f.causes = nil
			}
		})
	}
	threads := map[uint64]*thread{}
	visit := func(r *request) {
		if r.thread == nil {
			r.thread = p.threadOf(r, threads)
		}
		causes := r.thread.causes(r)
		for _, t := range r.tracks {
			f := t.frameAt(r.at)
			if f != nil && f.rows != nil {
				f.credit(r, causes)
			}
		}
	}
	err := p.walk(func(f *frame) bool { return f.rows != nil && f.USD > 0 }, visit, store)
	if err == nil {
		store(time.Time{})
	}
	return cmp.Or(err, cmp.Or(faults...))
}

func (p *pass) threadOf(r *request, threads map[uint64]*thread) *thread {
	key := idOf(r.row.Session, r.row.Agent)
	if threads[key] == nil {
		threads[key] = new(thread)
		if r.row.Agent == "" && r.row.Session != "" {
			threads[key].at = p.startOf(r.row.Session, r.At)
		}
	}
	return threads[key]
}

// handOver tells the Learner what each span of the accounts' first limits cost, so that a job is counted by the same
// attribution as a breakdown. Only the engine's goroutine may call it.
func (p *pass) handOver() {
	for id, tracks := range p.tracks {
		t := tracks[0]
		if t.limit.Key() != Limits(t.account.Account)[0].Key() {
			continue
		}
		var spans []forecast.Attributed
		for _, f := range t.frames {
			if len(f.parts) > 0 {
				spans = append(spans, f.attributed(p.costs[id].Weights)...)
			}
		}
		p.Learner.Account(id).SetAttribution(t.limit, spans)
	}
}

// startOf is when a session began. For an active one the ledger's summary may know an earlier day than the pass has
// read.
func (p *pass) startOf(session string, activeAt int64) int64 {
	started := p.started[idOf(session, "")]
	if p.whole {
		return started
	}
	if _, known := p.starts[session]; !known && activeAt >= spend.ActiveSince(p.now) {
		active, _, _ := p.Ledger.SpendSessions() // without it, the days that were read must do
		p.starts[session] = started
		for _, s := range active {
			p.starts[s.Session] = s.Started
		}
	}
	return min(started, cmp.Or(p.starts[session], started))
}

// idOf stands for a session or its subagent, since the names of a whole history's would take megabytes.
func idOf(session, agent string) uint64 {
	return spend.Hash([]byte(session), []byte(agent))
}
