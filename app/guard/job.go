package guard

import (
	"maps"
	"slices"
	"time"

	"brimline/app/usage"
)

const (
	// RunVariable lists, for an agent's hooks, the ids of the runs that it is part of.
	RunVariable = "BRIMLINE_RUN"
	// linger keeps readings going after a run, so that a loop's next one finds its use counted and its cost learned.
	linger = 2 * time.Minute
	// A job is warned when the larger of these is left of its budget.
	warnShare, warnPoints = 0.15, 2
	// leastClaim is the share of its need that a run still claims when it has used more than the rest.
	leastClaim = 0.25
	maxRuns    = 500
)

// Job is work whose use is counted: a `brimline run`, or a session with a budget.
type Job struct {
	// AccountRef is empty while a run waits for room.
	usage.AccountRef
	Run bool `json:"run,omitempty"`
	// Need and Budget are in points of a 5-hour window. A Budget of 0 is none.
	Need     float64                     `json:"need,omitempty"`
	Budget   float64                     `json:"budget,omitempty"`
	Started  time.Time                   `json:"started"`
	Ended    time.Time                   `json:"ended,omitzero"`
	Sessions map[string]usage.AccountRef `json:"sessions,omitempty"` // by SessionKey
	Disarmed bool                        `json:"disarmed,omitempty"`
	// Refused counts the calls refused for the budget. Interrupt asks the run to stop an agent that goes on regardless.
	Refused   int  `json:"refused,omitempty"`
	Interrupt bool `json:"interrupt,omitempty"`
}

func (j Job) working() bool { return j.Provider != "" && j.Ended.IsZero() }

func (j Job) guards(session string) bool {
	_, has := j.Sessions[session]
	return has && j.working() && !j.Disarmed
}

func (j Job) over(now time.Time) bool { return !j.Ended.IsZero() && usage.Age(j.Ended, now) >= linger }

// SetJob stores a job, and forgets those that are over.
func (a *Arming) SetJob(id string, job Job, now time.Time) {
	if a.Jobs == nil {
		a.Jobs = map[string]Job{}
	}
	a.Jobs[id] = job
	maps.DeleteFunc(a.Jobs, func(key string, j Job) bool { return j.over(now) || (!j.Run && !a.Sessions[key].Armed) })
}

// ChangeJob edits a job, if it is still there.
func (a *Arming) ChangeJob(id string, change func(*Job)) {
	if job, ok := a.Jobs[id]; ok {
		change(&job)
		a.Jobs[id] = job
	}
}

// Joined reports whether a session is part of all the runs with those ids that are still at work.
func (a Arming) Joined(ids []string, session string) bool {
	return !slices.ContainsFunc(ids, func(id string) bool {
		_, known := a.Jobs[id].Sessions[session]
		return !known && a.Jobs[id].working()
	})
}

// Join makes a session part of the runs with those ids.
func (a *Arming) Join(ids []string, session string, ref usage.AccountRef) {
	for _, id := range ids {
		a.ChangeJob(id, func(j *Job) {
			if j.Sessions == nil {
				j.Sessions = map[string]usage.AccountRef{}
			}
			j.Sessions[session] = ref
		})
	}
}

// Release ends a session's own budget and reserve and, unless onlyOwn, the guard of the runs that it is part of.
func (a *Arming) Release(session string, onlyOwn bool) {
	delete(a.Jobs, session)
	if a.Reserve.Session == session {
		a.Reserve = Reserve{}
	}
	for id := range a.Jobs {
		a.ChangeJob(id, func(j *Job) { j.Disarmed = j.Disarmed || (!onlyOwn && j.guards(session)) })
	}
}

func (a Arming) inRun(session string) bool {
	return slices.ContainsFunc(
		slices.Collect(maps.Values(a.Jobs)),
		func(j Job) bool { return j.Run && j.guards(session) },
	)
}

// runSessions has an entry for each guarded run, and one for each other account that its children use.
func (a Arming) runSessions() (sessions []Session) {
	for _, job := range a.Jobs {
		if !job.Run || !job.working() || job.Disarmed {
			continue
		}
		refs := map[usage.AccountRef]bool{job.AccountRef: true}
		for _, ref := range job.Sessions {
			refs[ref] = true
		}
		for ref := range refs {
			sessions = append(sessions, Session{AccountRef: ref, Armed: true})
		}
	}
	return sessions
}

// ShownToHold reports that hooks have called for all that a caller's answer is about: its own run or, from
// a terminal, the runs that alone guard the account. Such hooks need not be installed.
func (a Arming) ShownToHold(session, provider string, folders []usage.Folder, now time.Time) bool {
	rest := a
	rest.Jobs = maps.Clone(a.Jobs)
	maps.DeleteFunc(rest.Jobs, func(_ string, j Job) bool { return len(j.Sessions) > 0 })
	return a.inRun(session) ||
		(session == "" && !rest.Watches(provider, folders, now) && a.Watches(provider, folders, now))
}

// NeedsReadings is Any that also holds while a run waits, and shortly after one.
func (a Arming) NeedsReadings(now time.Time) bool {
	return a.Any(now) ||
		slices.ContainsFunc(slices.Collect(maps.Values(a.Jobs)), func(j Job) bool { return j.Run && !j.over(now) })
}

// Claimed is the points of a 5-hour window that an account's runs are expected to use yet.
func (c Control) Claimed(arming Arming, account usage.Account) (points float64) {
	for id, job := range arming.Jobs {
		if job.working() && job.In(account.Provider, account.Folders) {
			points += max(job.Need-c.Jobs[id].Points, leastClaim*job.Need)
		}
	}
	return points
}

// Spending is how a job stands against its budget.
type Spending struct {
	Job          string
	Started      time.Time
	Budget, Used float64
	Near, Spent  bool
}

// Spending is that of the session's job with the least budget left. The zero Spending restricts nothing.
func (c Control) Spending(arming Arming, session string) (tightest Spending) {
	var least float64
	for id, job := range arming.Jobs {
		if job.Budget == 0 || !job.guards(session) {
			continue
		}
		use := c.UseOf(id, job)
		left := job.Budget - use.Points - use.Ahead
		if job.Refused > 0 {
			left = min(left, 0) // work that has stopped has nothing under way, but must not start again
		}
		if tightest.Job == "" || left < least {
			near := left <= max(warnShare*job.Budget, min(warnPoints, job.Budget/2))+use.Ahead
			least = left
			tightest = Spending{
				Job:     id,
				Started: job.Started,
				Budget:  job.Budget,
				Used:    use.Points,
				Near:    near,
				Spent:   left <= 0,
			}
		}
	}
	return tightest
}

// Run is a finished `brimline run`.
type Run struct {
	Account string    `json:"account"`
	Project Project   `json:"project"`
	Start   time.Time `json:"start"`
	End     time.Time `json:"end"`
	// WaitedSeconds is how long it waited for room before Start.
	WaitedSeconds int64 `json:"waited_seconds,omitempty"`
	Use
	Budget      float64 `json:"budget,omitempty"`
	BudgetSpent bool    `json:"budget_spent,omitempty"`
	// Guarded is false if no hook ever called, so that nothing was counted either.
	Guarded  bool `json:"guarded"`
	ExitCode int  `json:"exit_code"`
}

// Runs is the record of runs, oldest first.
type Runs struct {
	Runs []Run `json:"runs"`
}

// Record adds a run.
func (r *Runs) Record(run Run) { r.Runs = append(r.Runs[max(len(r.Runs)-maxRuns+1, 0):], run) }

// Guess is what earlier jobs suggest of the next one's size: it may need Most, and claims a little over the Usual.
type Guess struct{ Usual, Claim, Most float64 }

// GuessFrom takes sizes, oldest first. It is the zero Guess with none.
func GuessFrom(sizes []float64) Guess {
	const remembered, claimMargin, mostMargin, firstMargin = 20, 1.25, 1.4, 0.9
	sizes = slices.DeleteFunc(slices.Clone(sizes), func(size float64) bool { return size <= 0 })
	sizes = sizes[max(len(sizes)-remembered, 0):]
	if len(sizes) == 0 {
		return Guess{}
	}
	slices.Sort(sizes)
	n := len(sizes)
	// One job in ten may be an outlier, and the fewer there were, the more a larger one is to be expected.
	return Guess{
		Usual: sizes[n/2],
		Claim: claimMargin * sizes[n/2],
		Most:  sizes[n-1-n/10] * (mostMargin + firstMargin/float64(n)),
	}
}
