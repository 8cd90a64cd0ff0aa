package share

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"brimline/app/forecast"
	"brimline/app/spend"
	"brimline/app/usage"
)

// pass reads the ledger twice: to measure each span, and then to credit the rows of the windows
// that changed. So it holds no request in memory, and the rows of only the windows under way.
type pass struct {
	*Keeper
	now      time.Time
	accounts []usage.Account
	whole    bool // all of the history, and not only the windows under way
	prices   spend.Prices
	costs    map[string]forecast.AccountCosts // by account id; a copy, since a whole pass can run beside the engine
	tracks   map[string][]*track              // by account id; the shortest limit first
	started  map[uint64]int64                 // by idOf the session
	// work counts what was read, in units of about one request.
	work int64
}

// request is a logged request on a plan.
type request struct {
	spend.Event
	*route
	at     time.Time
	weight float64
	priced bool
}

// route is what the requests of one label have in common.
type route struct {
	tracks           []*track
	row              spend.Label
	tariff, standard *spend.Tariff
	factor           float64
	thread           *thread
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

// walk visits, in order, the requests of the days that the wanted frames cover.
func (p *pass) walk(wanted func(*frame) bool, visit func(*request), dayDone func(end time.Time)) error {
	days := map[spend.Day]bool{}
	p.eachFrame(func(_ *track, f *frame) {
		for d := spend.DayOf(f.Start.UTC()); wanted(f) && d.Start(time.UTC).Before(f.End) && d <= spend.DayOf(p.now.UTC()); d++ {
			days[d] = true
		}
	})
	for _, d := range slices.Sorted(maps.Keys(days)) {
		routes := map[*spend.Label]*route{}
		tariffs := p.prices.On(d)
		var next request
		err := p.Ledger.ReadDay(d, func(e spend.Event) {
			r := routes[e.Label]
			p.work++
			if r == nil {
				p.work += labelWork
				r = p.route(*e.Label, tariffs)
				routes[e.Label] = r
				if len(r.tracks) > 0 && p.started[idOf(r.row.Session, "")] == 0 {
					p.started[idOf(r.row.Session, "")] = e.At
				}
			}
			if len(r.tracks) > 0 {
				usd, priced := r.tariff.Value(e)
				if !priced {
					usd = r.tariff.Weight(e)
				}
				next = request{Event: e, route: r, at: time.UnixMilli(e.At), weight: usd, priced: priced}
				visit(&next)
			}
		})
		if err != nil {
			return err
		}
		dayDone((d + 1).Start(time.UTC))
	}
	return nil
}

func (p *pass) route(label spend.Label, tariff func(*spend.Label) *spend.Tariff) *route {
	owner := spend.PlanAccount(p.accounts, label)
	r := &route{row: label, factor: p.costs[owner].Factors.Of(label.Model)}
	for _, t := range p.tracks[owner] {
		if t.limit.AccountWide() || t.account.Covers(t.limit, label.Model) {
			r.tracks = append(r.tracks, t)
		}
	}
	r.tariff = tariff(&r.row)
	r.row.Tier = ""
	r.standard = tariff(&r.row)
	r.row.Source = ""
	r.row.Account = ""
	r.row.Folder = ""
	r.row.Region = ""
	r.row.Rules = 0
	r.row.Headless = false
	return r
}

// run works out the planned windows, and stores those that changed.
func (p *pass) run() (err error) {
	if len(p.tracks) == 0 {
		return nil
	}
	if p.prices, err = p.Ledger.Prices(); err != nil {
		return err
	}
	err = p.walk(func(*frame) bool { return true }, func(r *request) {
		for _, t := range r.tracks {
			f := t.frameAt(r.at)
			if f != nil {
				f.measure(r)
			}
		}
	}, func(time.Time) {})
	if err != nil {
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

// fit learns the account's usual costs from its windows on the present plan.
func (p *pass) fit(id string, tracks []*track) (err error) {
	costs := p.costs[id]
	usual := forecast.Usual{}
	for i, t := range tracks {
		var runs []forecast.Run
		for _, f := range t.frames {
			if f.Used != nil && f.USD > 0 && !f.Restarted && !f.uncounted && !f.Start.Before(costs.PlanSince) {
				runs = append(runs, f.run)
			}
		}
		most := forecast.MostPerUSD(t.account, t.limit)
		if i == 0 {
			usual.Factors = forecast.FitFactors(runs, most)
		}
		size, samples := forecast.FitSize(runs, usual.Factors, most)
		if size.USD == 0 {
			continue
		}
		if usual.Sizes == nil {
			usual.Sizes = map[string]forecast.Size{}
		}
		usual.Sizes[t.limit.Key()] = size
		if i == 0 {
			err = p.Store.SaveSamples(id, samples)
		}
	}
	costs.Usual = usual
	p.costs[id] = costs
	return err
}

// explain marks the frames that are to be stored anew, and leaves in t.stored the files that are to go.
func (p *pass) explain(t *track) error {
	costs := p.costs[t.account.ID]
	logged := len(costs.Sizes) > 0 || slices.ContainsFunc(t.frames, func(f *frame) bool { return f.USD > 0 })
	t.frames = slices.DeleteFunc(t.frames, func(f *frame) bool { return f.Used == nil && f.USD == 0 })
	p.work += windowWork * int64(len(t.frames))
	for _, f := range t.frames {
		f.explain(costs, costs.Cost(t.account, t.limit), logged)
		stored, err := p.Store.Window(t.account.ID, f.Ref())
		if err != nil {
			return err
		}
		t.stored = slices.DeleteFunc(t.stored, func(r Ref) bool { return r == f.Ref() })
		// A window of an earlier plan keeps what was known of it then. New factors reach those of the last day.
		keep := f.End.Before(costs.PlanSince) && !stored.End.IsZero() && stored.USD == f.USD
		if !keep && (f.differs(stored) || (p.whole && f.USD > 0 && p.now.Sub(f.End) < day)) {
			f.rows, f.Causes = map[*route]*Row{}, map[Cause]Amount{}
		}
	}
	return nil
}

// credit fills in the marked frames, and stores each once the ledger has been read past it.
func (p *pass) credit() error {
	var faults []error
	store := func(until time.Time) {
		p.eachFrame(func(t *track, f *frame) {
			if f.rows != nil && (until.IsZero() || !f.End.After(until)) {
				faults = append(
					faults,
					p.Store.SaveWindow(
						t.account.ID,
						f.finish(func(r Row) int64 { return p.startOf(r.Session, r.Last) }),
					),
				)
				f.rows = nil
			}
		})
	}
	threads := map[uint64]*thread{}
	err := p.walk(func(f *frame) bool { return f.rows != nil && f.USD > 0 }, func(r *request) {
		if r.thread == nil {
			key := idOf(r.row.Session, r.row.Agent)
			r.thread = threads[key]
			if r.thread == nil {
				r.thread = new(thread)
				if r.row.Agent == "" && r.row.Session != "" {
					r.thread.at = p.startOf(r.row.Session, r.At)
				}
				threads[key] = r.thread
			}
		}
		causes := r.thread.causes(r)
		for _, t := range r.tracks {
			f := t.frameAt(r.at)
			if f != nil && f.rows != nil {
				f.credit(r, causes)
			}
		}
	}, store)
	if err == nil {
		store(time.Time{})
	}
	return cmp.Or(err, cmp.Or(faults...))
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
