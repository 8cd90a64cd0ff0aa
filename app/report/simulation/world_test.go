// Package simulation_test plays nights of queued jobs on two or three accounts, against the real
// pick, guard and learned cost. docs/contributing/simulations.md gives its results and assumptions.
package simulation_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"brimline/app/usage"
	"brimline/tests/simulated"
)

const (
	tick   = 30 * time.Second
	window = 5 * time.Hour
	week   = 7 * 24 * time.Hour
)

var (
	evening = time.Date(2027, 1, 4, 22, 0, 0, 0, time.UTC)
	morning = evening.Add(10 * time.Hour)
)

// limit is a true figure. resetsAt is zero until a window has begun.
type limit struct {
	used     float64
	resetsAt time.Time
}

// account is what the provider knows.
type account struct {
	ref          usage.AccountRef
	plan         string
	window, week limit
	// dollarsPoint is what a point of the window holds on average, and weekSize how many windows the week does.
	dollarsPoint, weekSize float64
	// costs multiply what a dollar uses, each for 15 minutes.
	costs []float64
	past  simulated.Past
	// elsewhere is what another machine or the web uses in each tick from elsewhereFrom until elsewhereUntil, in
	// dollars.
	elsewhere                     float64
	elsewhereFrom, elsewhereUntil time.Time
	// worked is set once the night's jobs have used the running window, and disturbed once anything else has.
	worked, disturbed bool
}

// job lists the cost of its requests, in dollars.
type job []float64

func (j job) dollars() (sum float64) {
	for _, cost := range j {
		sum += cost
	}
	return sum
}

// night is the same for every way of working.
type night struct {
	accounts []account
	jobs     []job
	workers  int
	// requestTicks is how long a request and its tool take.
	requestTicks int
	keep         float64
	// budget is that of every third job, in points.
	budget float64
}

func newNight(seed uint64) night {
	r := rand.New(rand.NewPCG(seed, 0))
	between := func(low, high float64) float64 { return low + r.Float64()*(high-low) }
	within := func(d time.Duration) time.Time {
		return evening.Add(time.Duration(between(0.02, 1) * float64(d))).Truncate(time.Minute)
	}
	logNormal := func(deviation float64) float64 { return simulated.LogNormal(r, deviation) }
	n := night{
		workers:      []int{1, 1, 1, 2, 4, 8}[r.IntN(6)],
		requestTicks: 1 + r.IntN(3),
		keep:         []float64{30, 50, 70}[r.IntN(3)],
	}
	dollarsPoint := between(0.4, 2)
	for i := range 2 + r.IntN(2) {
		a := account{
			ref: usage.AccountRef{
				Provider: "claude",
				Folder:   fmt.Sprint("~/.claude-", i),
			},
			plan:         "Medium",
			dollarsPoint: dollarsPoint,
			week:         limit{between(0, 85), within(week)},
			weekSize:     between(5, 12),
		}
		if r.IntN(5) == 0 {
			a.plan = "Large"
			a.dollarsPoint = 4 * dollarsPoint
		}
		if r.IntN(3) > 0 {
			a.window = limit{between(1, 85), within(window)}
		}
		noise := simulated.DrawNoise(r)
		levels := [...]float64{logNormal(noise.Window), logNormal(noise.Window)}
		for i := range 41 {
			a.costs = append(a.costs, levels[i/21]*logNormal(noise.Stretch))
		}
		a.past = simulated.Past{
			Account:     a.id(),
			Days:        []int{0, 2, 4}[r.IntN(3)],
			Until:       a.week.resetsAt.Add(-week),
			Noise:       noise,
			USDPerPoint: a.dollarsPoint,
			WeekSize:    a.weekSize,
		}
		if r.IntN(3) == 0 {
			length := time.Duration(between(10, 60)) * time.Minute
			a.elsewhere = between(5, 15) * a.dollarsPoint / float64(length/tick)
			a.elsewhereFrom = within(8 * time.Hour)
			a.elsewhereUntil = a.elsewhereFrom.Add(length)
		}
		n.accounts = append(n.accounts, a)
	}
	jobPoints := between(4, 25)
	n.budget = math.Ceil(0.7 * jobPoints)
	requestPoints := between(0.2, 0.8)
	for total := between(100, 500); total > 0; {
		points := jobPoints * logNormal(0.4)
		j := make(job, int(points/requestPoints)+1)
		for i := range j {
			j[i] = requestPoints * dollarsPoint * logNormal(0.6)
		}
		n.jobs = append(n.jobs, j)
		total -= points
	}
	return n
}

func (a *account) reset(now time.Time) {
	if !a.window.resetsAt.IsZero() && !now.Before(a.window.resetsAt) {
		a.window = limit{}
		a.worked = false
		a.disturbed = false
	}
	if !now.Before(a.week.resetsAt) {
		a.week = limit{resetsAt: a.week.resetsAt.Add(week)}
	}
}

func (a *account) id() string { return "claude:" + a.ref.Folder }

// charge returns the points that the dollars used.
func (a *account) charge(dollars float64, now time.Time) (points float64) {
	if a.window.resetsAt.IsZero() {
		a.window.resetsAt = now.Add(window)
	}
	points = dollars / a.dollarsPoint * a.costs[now.Sub(evening)/(15*time.Minute)]
	a.window.used += points
	a.week.used += points / a.weekSize
	return points
}

func (a *account) full() bool { return a.window.used >= 100 || a.week.used >= 100 }

// holds reports whether that much more work fits under the guard's thresholds.
func (a *account) holds(dollars float64) bool {
	points := dollars / a.dollarsPoint
	return a.window.used+points <= 90 && a.week.used+points/a.weekSize <= 98
}

// read is the usage endpoint, which rounds down.
func (a *account) read(now time.Time) usage.Account {
	figure := func(seconds int64, l limit) usage.Limit {
		return usage.Limit{
			Seconds:  seconds,
			Percent:  new(math.Floor(min(l.used, 100))),
			ResetsAt: l.resetsAt,
			ReadAt:   now,
			Source:   usage.SourceEndpoint,
		}
	}
	return usage.Account{
		Identity: usage.Identity{
			ID:       a.id(),
			Provider: "claude",
			Plan:     a.plan,
		},
		Folders:    []usage.Folder{{Path: a.ref.Folder}},
		Status:     usage.StatusOK,
		VerifiedAt: now,
		Limits:     []usage.Limit{figure(usage.FiveHours, a.window), figure(usage.OneWeek, a.week)},
	}
}

// worker takes one job after another, as a loop or one slot of xargs does.
type worker struct {
	id  string // of its job
	job job    // the requests still to make
	// size is the whole job's, in dollars.
	size float64
	// used is the points that the job has truly used.
	used float64
	// on is the index of its account. started is false while a run waits for one.
	on      int
	started bool
	// busyFor is the ticks until its request ends, or 0 while it has none under way.
	busyFor int
}

// room is what each account is committed to, in dollars: the rest of the jobs that have started there.
type room struct {
	accounts  []account
	committed []float64
}

func newRoom(workers []*worker, accounts []account) room {
	r := room{accounts, make([]float64, len(accounts))}
	for _, w := range workers {
		if w.started {
			r.committed[w.on] += w.job.dollars()
		}
	}
	return r
}

// take reports an account, other than the one that holds a worker, that truly has room for its whole job. The same room
// counts for one job only.
func (r room) take(stalled *worker) bool {
	for i := range r.accounts {
		if (!stalled.started || stalled.on != i) && r.accounts[i].holds(r.committed[i]+stalled.size) {
			r.committed[i] += stalled.size
			return true
		}
	}
	return false
}
