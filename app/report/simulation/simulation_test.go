package simulation_test

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"brimline/app/config"
	"brimline/app/engine/observer"
	"brimline/app/engine/quota"
	"brimline/app/forecast"
	"brimline/app/guard"
	guardjob "brimline/app/guard/job"
	"brimline/app/report"
	"brimline/app/report/limits"
	"brimline/app/spend"
	"brimline/app/usage"
	"brimline/tests/simulated"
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
	runWithBudgets
	runWithReserve
)

var wayNames = [...]string{
	"best --env once",
	"best --env for each job",
	"run",
	"run --budget",
	"run, with a reserve",
}

// score adds up nights. Times are a worker's, so eight that wait count eight times.
type score struct {
	stalled, needlessly     time.Duration
	jobs, full, shortOfKeep int
	// stopped counts the jobs that their budget ended, and nearBudget those that had truly used about that much.
	stopped, nearBudget int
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
	observers  []observer.Observer
	records    simulated.Records
	// hit is set once a job's request has ended with a limit full.
	hit     bool
	arming  guard.Arming
	control guard.Control
	earlier []guardjob.Record
}

func (p *play) Arming() (guard.Arming, error)          { return p.arming, nil }
func (p *play) GuardControl() (guard.Control, error)   { return p.control, nil }
func (p *play) SaveGuardControl(c guard.Control) error { p.control = c; return nil }
func (*play) RecordPause(guard.Pause) error            { return nil }

func (p *play) HeldCalls() []guard.Held { return nil }

func (p *play) AgentsAtWork(id string, _ time.Time) (count int) {
	for _, w := range p.workers {
		if w.started && p.readings[w.on].ID == id {
			count++
		}
	}
	return count
}

// add plays a night on which the project has had no run. Brimline has learned only what each account's past shows.
func (s *score) add(t *testing.T, seed uint64, how way) {
	p := &play{
		night:    newNight(seed),
		t:        t,
		way:      how,
		settings: config.Defaults(catalog),
		learner:  forecast.NewLearner(nil),
		arming:   guard.Arming{All: how < run || how == runWithReserve},
	}
	// Only a budget needs the shares often.
	keeper := &simulated.Throttled{Observer: p.records.Keeper(p.learner), Every: time.Hour}
	if how == runWithBudgets {
		keeper.Every = 5 * time.Minute
	}
	p.observers = []observer.Observer{p.learner, keeper, guard.NewObserver(p, p.learner)}
	p.readings = make([]usage.Account, len(p.accounts))
	p.budgets = make([]quota.Budget, len(p.accounts))
	for _, a := range p.accounts {
		p.records.AddPast(rand.New(rand.NewPCG(seed, 1)), a.past)
	}
	if how >= run {
		p.arming.SetJob("waiting", guardjob.Job{Run: true, Started: evening}, evening)
	}
	if how == runWithReserve {
		p.arming.Reserve = guard.Reserve{Keep: p.keep, At: morning}
	}
	for range p.night.workers {
		p.workers = append(p.workers, &worker{})
	}
	for p.now = evening; p.now.Before(morning); p.now = p.now.Add(tick) {
		p.step(s)
	}
	if p.hit {
		s.full++
	}
	if slices.ContainsFunc(p.accounts, func(a account) bool {
		return a.worked && !a.disturbed && a.window.resetsAt.After(morning) && 100-a.window.used < p.keep-3
	}) {
		s.shortOfKeep++
		if how == runWithReserve {
			t.Logf("night %d is short of its reserve of %g", seed, p.keep)
		}
	}
}

func (p *play) step(s *score) {
	for i := range p.accounts {
		a := &p.accounts[i]
		a.reset(p.now)
		if p.now.After(a.elsewhereFrom) && !p.now.After(a.elsewhereUntil) {
			a.charge(a.elsewhere, p.now)
			a.disturbed = true
		}
	}
	for _, w := range p.workers {
		w.busyFor--
		if w.busyFor == 0 {
			p.finishRequest(w)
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
		if w.started && w.busyFor <= 0 && len(w.job) > 0 && p.spent(w) {
			s.stopped++
			if math.Abs(w.used-p.budget) <= max(2, p.budget/4) {
				s.nearBudget++
			}
			w.job = nil
		}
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
			s.stalled += tick
			s.needlessly += tick
		default:
			s.stalled += tick
		}
	}
}

func (p *play) finishRequest(w *worker) {
	a := &p.accounts[w.on]
	dollars := w.job[0]
	w.job = w.job[1:]
	w.used += a.charge(dollars, p.now)
	a.worked = true
	p.hit = p.hit || a.full()
	took := time.Duration(p.requestTicks) * tick
	p.replies = append(p.replies, usage.Reply{Account: a.id(), Session: w.id, At: p.now, Weight: dollars, Took: took})
	p.records.Log(spend.Label{Account: a.id(), Session: w.id}, p.now, simulated.Dollars(dollars))
}

// spent is the hook's question about a job's budget.
func (p *play) spent(w *worker) bool {
	j := p.arming.Jobs[w.id]
	return j.Budget > 0 && j.Spending(w.id, j.CountIn(p.control.Jobs, w.id)).Spent
}

// read takes the readings that are due, within the request budget.
func (p *play) read() (some bool) {
	for i, last := range p.readings {
		if p.now.Sub(last.VerifiedAt) >= min(cmp.Or(p.readWithin[last.ID], time.Hour), 5*time.Minute) &&
			!p.now.Before(p.budgets[i].AllowedAt(tick, false)) {
			p.budgets[i].Spend(p.now)
			p.readings[i] = p.accounts[i].read(p.now)
			_ = p.records.RecordHistory(p.readings[i].ID, p.readings[i].Limits)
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
		Ledger:     observer.Ledger{ScannedAt: p.now},
	}
	for _, each := range p.observers {
		output, err := each.Observe(in)
		if err != nil {
			p.t.Fatal(err)
		}
		p.readWithin = output.ReadWithin // the guard is the last
	}
	p.replies = nil
}

func (p *play) held(w *worker) bool {
	caller := guard.Caller{AccountRef: p.accounts[w.on].ref, Session: guard.SessionKey(w.id)}
	return p.control.EffectiveFor(p.control.EntryAt(caller.AccountRef), p.arming, caller, p.now).
		Act(guard.CallWork, config.ModeHold) ==
		guard.ActionHold
}

// start reports whether the job has started.
func (p *play) start(w *worker) bool {
	v := report.NewView(usage.Snapshot{Accounts: p.readings}, p.settings, catalog, p.now).
		WithPauses(p.arming, p.control)
	choose := func(id string) { w.on = slices.IndexFunc(p.readings, func(a usage.Account) bool { return a.ID == id }) }
	if p.way < run {
		best, err := limits.Of(v).Best(limits.BestQuery{Window: "any"})
		if err != nil {
			p.t.Fatal(err)
		}
		if best.ToSelect != nil && (p.way == bestEach || p.now.Equal(evening)) {
			choose(best.ToSelect.ID)
		}
		w.started = true
		return true
	}
	query := limits.RunQuery{
		Shell:   p.accounts[0].ref,
		Earlier: p.earlier,
		Costs:   forecast.Costs{Accounts: map[string]forecast.AccountCosts{}},
	}
	for _, a := range p.readings {
		query.Costs.Accounts[a.ID] = p.learner.Account(a.ID).Costs()
	}
	place, err := limits.Of(v).Place(query, p.arming, p.control)
	if err != nil {
		p.t.Fatal(err)
	}
	w.started = place.Found
	if place.Found {
		choose(place.Room.ID)
		j := guardjob.Job{AccountRef: p.accounts[w.on].ref, Run: true, Need: place.Claim, Started: p.now}
		if p.way == runWithBudgets && len(p.jobs)%3 == 0 {
			j.Budget = p.budget
		}
		j.Join(guard.SessionKey(w.id), j.AccountRef, guardjob.Agent{})
		p.arming.SetJob(w.id, j, p.now)
	}
	return place.Found
}

func (p *play) finish(w *worker) {
	p.earlier = append(p.earlier, guardjob.Record{Use: p.control.Jobs[w.id].Use})
	p.arming.ChangeJob(w.id, func(j *guardjob.Job) { j.Ended = p.now })
	w.id = ""
	w.started = false
	w.used = 0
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
	table.WriteString("| Way | Jobs done | Hours stalled | While another account had room ")
	table.WriteString("| Nights with a limit hit | Nights short of the reserve |\n")
	for how, s := range scores {
		fmt.Fprintf(
			&table,
			"| %s | %d | %.0f | %.1f | %d | %d |\n",
			wayNames[how],
			s.jobs,
			s.stalled.Hours(),
			s.needlessly.Hours(),
			s.full,
			s.shortOfKeep,
		)
	}
	t.Log("\n" + table.String())
	budgets := scores[runWithBudgets]
	t.Logf("%d of %d jobs stopped within 2 points or a quarter of their budget", budgets.nearBudget, budgets.stopped)
	if budgets.stopped == 0 || 100*budgets.nearBudget < 85*budgets.stopped {
		t.Error("under 85% of the budgets were kept")
	}
	if scores[run].needlessly > scores[bestOnce].needlessly/4 || scores[run].jobs <= scores[bestOnce].jobs {
		t.Error("run stalled too often, or did no more jobs than a loop on one account")
	}
	// These shares are rounded down, so a short run is allowed no such night at all.
	for how := run; how <= runWithReserve; how++ {
		if scores[how].full > int(*nights/50) {
			t.Errorf("way %d hit a limit on %d nights", how, scores[how].full)
		}
	}
	if scores[runWithReserve].shortOfKeep > int(*nights/50) {
		t.Errorf("the reserve was missed on %d nights", scores[runWithReserve].shortOfKeep)
	}
}
