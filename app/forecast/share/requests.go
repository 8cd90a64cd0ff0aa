package share

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"brimline/app/forecast"
	"brimline/app/spend"
	"brimline/app/usage"
)

// request is a logged request that some track holds.
type request struct {
	spend.Event
	*route
	at time.Time
	// use is its value. Unless it is priced, a mid-range model's prices stand in.
	use    forecast.Use
	priced bool
}

// route is what the requests of one label have in common on one day.
type route struct {
	tracks []*track
	// row is the label without what no breakdown goes by.
	row spend.Label
	// standard is the tariff at the standard speed.
	tariff, standard *spend.Tariff
	weights          forecast.Weights
	thread           *thread
}

// useAt values a request by a tariff.
func useAt(tariff *spend.Tariff, e spend.Event) forecast.Use {
	kind := forecast.Kind{Model: e.Label.Model, Headless: e.Label.Headless}
	return forecast.Use{Kind: kind, USD: tariff.Weight(e), CacheRead: tariff.CacheReadWeight(e)}
}

// walk visits, in order, the requests of the days that the wanted frames cover.
func (p *pass) walk(wanted func(*frame) bool, visit func(*request), dayDone func(end time.Time)) error {
	days := map[spend.Day]bool{}
	today := spend.DayOf(p.now.UTC())
	p.eachFrame(func(_ *track, f *frame) {
		for d := spend.DayOf(f.Start.UTC()); wanted(f) && d <= today && d.Start(time.UTC).Before(f.End); d++ {
			days[d] = true
		}
	})
	// The ledger reads a day whole before it gives the first request. So the next days are read while one is visited.
	const daysAtOnce = 3
	var reading errgroup.Group
	reading.SetLimit(daysAtOnce)
	previous := make(chan error, 1)
	previous <- nil
	for _, d := range slices.Sorted(maps.Keys(days)) {
		turn := previous
		done := make(chan error, 1)
		previous = done
		reading.Go(func() error {
			wait := sync.OnceValue(func() error { return <-turn })
			visitDay := p.visitorOf(d, visit)
			err := p.days.read(p.Ledger, d, func(e spend.Event) {
				if wait() == nil {
					visitDay(e)
				}
			})
			err = cmp.Or(wait(), err)
			if err == nil {
				dayDone((d + 1).Start(time.UTC))
			}
			done <- err
			return err
		})
	}
	return reading.Wait()
}

// visitorOf routes and prices the requests of one day.
func (p *pass) visitorOf(d spend.Day, visit func(*request)) func(spend.Event) {
	routes := map[*spend.Label]*route{}
	tariffs := p.prices.On(d)
	var next request // reused, so that a request is not allocated
	return func(e spend.Event) {
		r := routes[e.Label]
		if r == nil {
			r = p.route(*e.Label, tariffs)
			routes[e.Label] = r
			session := idOf(r.row.Session, "")
			if len(r.tracks) > 0 && p.started[session] == 0 {
				p.started[session] = e.At
			}
		}
		if len(r.tracks) > 0 {
			_, priced := r.tariff.Value(e)
			next = request{Event: e, route: r, at: time.UnixMilli(e.At), use: useAt(r.tariff, e), priced: priced}
			visit(&next)
		}
	}
}

func (p *pass) route(label spend.Label, tariff func(*spend.Label) *spend.Tariff) *route {
	owner, charged := p.payerOf(label)
	r := &route{weights: p.costs[owner].Weights, tariff: tariff(&label)}
	for _, t := range p.tracks[owner] {
		covers := t.limit.AccountWide() || t.account.Covers(t.limit, label.Model)
		if t.charged() == charged && (charged || covers) {
			r.tracks = append(r.tracks, t)
		}
	}
	label.Tier = ""
	r.standard = tariff(&label)
	r.row = spend.Label{
		Session: label.Session,
		Agent:   label.Agent,
		Project: label.Project,
		Model:   label.Model,
		Machine: label.Machine,
	}
	return r
}

// payerOf gives the account whose plan a request used, or under which its charge by the token is listed.
func (p *pass) payerOf(label spend.Label) (account string, charged bool) {
	resolved := spend.Resolve(p.accounts, label)
	if resolved.Route != spend.RouteKey {
		return spend.PlanAccount(p.accounts, label), false
	}
	if resolved.Account == spend.UnknownAccount {
		// Money was spent whoever's key it was, so the charge is listed under the agent's first account.
		i := slices.IndexFunc(p.accounts, func(a usage.Account) bool { return a.Provider == label.Source })
		if i >= 0 {
			return p.accounts[i].ID, true
		}
	}
	return resolved.Account, true
}
