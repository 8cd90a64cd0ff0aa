package simulation_test

import (
	"cmp"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"brimline/app/agent"
	"brimline/app/config"
	"brimline/app/engine/observer"
	"brimline/app/engine/quota"
	"brimline/app/forecast"
	"brimline/app/guard"
	guardjob "brimline/app/guard/job"
	"brimline/app/report"
	"brimline/app/usage"
)

var (
	nights = flag.Uint64("nights", 6, "how many nights to play")
	first  = flag.Uint64("first", 0, "the first night's seed")

	catalog = usage.Catalog{
		{
			ID:          "claude",
			Handle:      "claude",
			Name:        "Claude",
			Command:     "claude",
			OnByDefault: true,
			Windows:     []usage.Window{usage.WindowSession, usage.WindowWeek},
			PlanPrices:  map[string]float64{"Medium": 100, "Large": 200},
		},
	}
)

// way is how jobs are started.
type way int

const (
	bestOnce way = iota // `best --env` before the loop, and `guard wait` before each job
	bestEach            // both before each job
	run
	runWithReserve
)

// score adds up nights. Times are a worker's, so eight that wait count eight times.
type score struct {
	stalled, needlessly     time.Duration
	jobs, full, shortOfKeep int
}

// play is one night under way. It is also Brimline's folder.
type play struct {
	night
	t        *testing.T
	way      way
	now      time.Time
	settings config.Settings
	workers  []*worker

	readings   []usage.Account
	budgets    []quota.Budget
	readWithin map[string]time.Duration
	replies    []usage.Reply
	learner    *forecast.Learner
	observer   *guard.Observer
	arming     guard.Arming
	control    guard.Control
	earlier    []guardjob.Record
}

func (p *play) Arming() (guard.Arming, error)          { return p.arming, nil }
func (p *play) GuardControl() (guard.Control, error)   { return p.control, nil }
func (p *play) SaveGuardControl(c guard.Control) error { p.control = c; return nil }
func (*play) RecordPause(guard.Pause) error            { return nil }

func (p *play) AgentsAtWork(id string, _ time.Time) (count int) {
	for _, w := range p.workers {
		if w.started && p.readings[w.on].ID == id {
			count++
		}
	}
	return count
}

// add plays a night from a cold start: no cost is learned, and the project has had no run.
func (s *score) add(t *testing.T, seed uint64, how way) {
	p := &play{
		night:    newNight(seed),
		t:        t,
		way:      how,
		settings: config.Defaults(catalog),
		learner:  forecast.NewLearner(nil),
		arming:   guard.Arming{All: how != run},
	}
	p.observer, p.readings, p.budgets = guard.NewObserver(p, p.learner), make(
		[]usage.Account,
		len(p.accounts),
	), make([]quota.Budget, len(p.accounts))
	if how >= run {
		p.arming.SetJob("waiting", guardjob.Job{Run: true, Started: evening}, evening)
	}
	if how == runWithReserve {
		p.arming.Reserve = guard.Reserve{Keep: p.keep, At: morning}
	}
	for range p.night.workers {
		p.workers = append(p.workers, &worker{})
	}
	full := false
	for p.now = evening; p.now.Before(morning); p.now = p.now.Add(tick) {
		p.step(s)
		full = full ||
			slices.ContainsFunc(p.accounts, func(a account) bool { return a.window.used >= 100 || a.week.used >= 100 })
	}
	if full {
		s.full++
	}
	if slices.ContainsFunc(p.accounts, func(a account) bool {
		return a.worked && a.window.resetsAt.After(morning) && 100-a.window.used < p.keep-3
	}) {
		s.shortOfKeep++
		if how == runWithReserve {
			t.Logf("night %d is short of its reserve of %g", seed, p.keep)
		}
	}
}

func (p *play) step(s *score) {
	for i := range p.accounts {
		p.accounts[i].reset(p.now)
	}
	for _, w := range p.workers {
		w.busyFor--
		if w.busyFor == 0 {
			p.accounts[w.on].charge(w.job[0], p.now)
			p.replies = append(
				p.replies,
				usage.Reply{
					Account: p.readings[w.on].ID,
					Session: w.id,
					At:      p.now,
					Weight:  w.job[0],
					Took:    time.Duration(p.requestTicks) * tick,
				},
			)
			w.job = w.job[1:]
		}
	}
	if len(p.jobs) == 0 && !slices.ContainsFunc(p.workers, func(w *worker) bool { return w.id != "" }) {
		return
	}
	// With no news, a look every 2 minutes is enough, and saves most of the simulation's time.
	look := p.read() || len(p.replies) > 0 || p.now.Sub(evening)%(2*time.Minute) == 0
	if look {
		p.observe()
	}
	room := newRoom(p.workers, p.accounts)
	for _, w := range p.workers {
		if w.started && len(w.job) == 0 {
			p.finish(w)
			s.jobs++
		}
		if w.id == "" && len(p.jobs) > 0 {
			w.id = fmt.Sprint("job ", len(p.jobs))
			w.job = p.jobs[0]
			w.size = p.jobs[0].dollars()
			p.jobs = p.jobs[1:]
		}
		if w.id != "" && !w.started && look {
			look = p.start(w)
			room = newRoom(p.workers, p.accounts)
		}
		switch {
		case w.id == "" || w.busyFor > 0:
		case w.started && !p.held(w):
			w.busyFor = p.requestTicks
		case room.take(w):
			s.stalled = s.stalled + tick
			s.needlessly = s.needlessly + tick
		default:
			s.stalled += tick
		}
	}
}

// read takes the readings that are due, within the request budget.
func (p *play) read() (some bool) {
	for i, last := range p.readings {
		if p.now.Sub(last.VerifiedAt) >= min(cmp.Or(p.readWithin[last.ID], time.Hour), 5*time.Minute) &&
			!p.now.Before(p.budgets[i].AllowedAt(tick, false)) {
			p.budgets[i].Spend(p.now)
			p.readings[i] = p.accounts[i].read(p.now)
			some = true
		}
	}
	return some
}

func (p *play) observe() {
	in := observer.Input{
		Now:        p.now,
		Settings:   p.settings,
		Accounts:   p.settings.NameAccounts(catalog, p.readings),
		Replies:    p.replies,
		LogsReadAt: p.now,
	}
	_, learnerErr := p.learner.Observe(in)
	output, err := p.observer.Observe(in)
	if err = cmp.Or(learnerErr, err); err != nil {
		p.t.Fatal(err)
	}
	p.replies = nil
	p.readWithin = output.ReadWithin
}

func (p *play) held(w *worker) bool {
	caller := guard.Caller{AccountRef: p.accounts[w.on].ref, Session: guard.SessionKey(w.id)}
	return p.control.EffectiveFor(p.control.EntryAt(caller.AccountRef), p.arming, caller, p.now).
		Act(guard.CallWork, config.ModeHold) ==
		guard.ActionHold
}

// start reports whether the job has started.
func (p *play) start(w *worker) bool {
	v := report.NewView(usage.Snapshot{Accounts: p.readings}, p.settings, catalog, p.now, agent.Caller{}).
		WithPauses(p.arming, p.control)
	choose := func(id string) { w.on = slices.IndexFunc(p.readings, func(a usage.Account) bool { return a.ID == id }) }
	if p.way < run {
		best, err := v.Best(report.BestQuery{Window: "any"})
		if err != nil {
			p.t.Fatal(err)
		}
		if best.ToSelect != nil && (p.way == bestEach || p.now.Equal(evening)) {
			choose(best.ToSelect.ID)
		}
		w.started = true
		return true
	}
	query := report.RunQuery{
		Shell:   p.accounts[0].ref,
		Earlier: p.earlier,
		Costs:   forecast.Costs{Accounts: map[string]forecast.AccountCosts{}},
	}
	for _, a := range p.readings {
		query.Costs.Accounts[a.ID] = p.learner.Account(a.ID).Costs()
	}
	place, err := v.Place(query, p.arming, p.control)
	if err != nil {
		p.t.Fatal(err)
	}
	w.started = place.Found
	if place.Found {
		choose(place.Room.ID)
		p.arming.SetJob(
			w.id,
			guardjob.Job{AccountRef: p.accounts[w.on].ref, Run: true, Need: place.Claim, Started: p.now},
			p.now,
		)
		p.arming.ChangeJob(
			w.id,
			func(j *guardjob.Job) { j.Join(guard.SessionKey(w.id), j.AccountRef, guardjob.Agent{}) },
		)
	}
	return place.Found
}

func (p *play) finish(w *worker) {
	p.earlier = append(p.earlier, guardjob.Record{Use: p.control.Jobs[w.id].Use})
	p.arming.ChangeJob(w.id, func(j *guardjob.Job) { j.Ended = p.now })
	w.id = ""
	w.started = false
}

func TestJobsSeldomStallAndTheReserveIsThere(t *testing.T) {
	var scores [runWithReserve + 1]score
	t.Run("nights", func(t *testing.T) {
		for how := range runWithReserve + 1 {
			t.Run(fmt.Sprint(how), func(t *testing.T) {
				t.Parallel()
				for seed := *first; seed < *first+*nights; seed++ {
					scores[how].add(t, seed, how)
				}
			})
		}
	})
	var table strings.Builder
	table.WriteString(
		"| Way | Jobs done | Hours stalled | While another account had room | Nights with a limit hit | Nights short of the reserve |\n",
	)
	for how, s := range scores {
		name := []string{"best --env once", "best --env for each job", "run", "run, with the reserve"}[how]
		fmt.Fprintf(
			&table,
			"| %s | %d | %.0f | %.1f | %d | %d |\n",
			name,
			s.jobs,
			s.stalled.Hours(),
			s.needlessly.Hours(),
			s.full,
			s.shortOfKeep,
		)
	}
	t.Log("\n" + table.String())
	if scores[run].needlessly > scores[bestOnce].needlessly/5 ||
		scores[runWithReserve].shortOfKeep > int(*nights/100) ||
		scores[run].jobs <= scores[bestOnce].jobs {
		t.Error("too much time was stalled, or the reserve was missed too often")
	}
}
