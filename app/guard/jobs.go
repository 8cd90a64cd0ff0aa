package guard

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"brimline/app/guard/job"
	"brimline/app/text"
	"brimline/app/usage"
)

// SetJob stores a job, and forgets those that are over.
func (a *Arming) SetJob(id string, next job.Job, now time.Time) {
	if a.Jobs == nil {
		a.Jobs = map[string]job.Job{}
	}
	a.Jobs[id] = next
	maps.DeleteFunc(a.Jobs, func(key string, j job.Job) bool {
		return j.Over(now) || (!j.Run && !a.Sessions[key].Armed)
	})
}

// ChangeJob edits a job, if it is still there.
func (a *Arming) ChangeJob(id string, change func(*job.Job)) {
	if j, ok := a.Jobs[id]; ok {
		change(&j)
		a.Jobs[id] = j
	}
}

func (a Arming) anyJob(wanted func(job.Job) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(a.Jobs)), wanted)
}

// Release ends a session's own budget and reserve. Those of a run were set from outside it, and so they stay.
func (a *Arming) Release(session string) {
	delete(a.Jobs, session)
	if a.Reserve.Session == session {
		a.Reserve = Reserve{}
	}
}

// JobOf is the name of the run that a session is part of, or "". Of runs within runs, the innermost that has one
// counts.
func (a Arming) JobOf(session string) string {
	var inner job.Job
	for _, j := range a.Jobs {
		if j.Name != "" && j.Guards(session) && j.Started.After(inner.Started) {
			inner = j
		}
	}
	return inner.Name
}

// GuardedRuns counts the runs that are at work under the guard.
func (a Arming) GuardedRuns() (count int) {
	for _, j := range a.Jobs {
		if j.Run && j.Working() && !j.Disarmed {
			count++
		}
	}
	return count
}

// BudgetWords names the budgets that are in force, which disarming every session lifts: "the budget of hints cart.py
// (20 points)". It is "" if there is none.
func (a Arming) BudgetWords() string {
	var budgets []string
	for _, j := range a.Jobs {
		if j.Budget == 0 || !j.Working() || j.Disarmed {
			continue
		}
		owner := "a session"
		if j.Run {
			owner = cmp.Or(j.Name, "a job with no name")
		}
		budgets = append(budgets, fmt.Sprintf("%s (%g points)", owner, j.Budget))
	}
	slices.Sort(budgets)
	switch len(budgets) {
	case 0:
		return ""
	case 1:
		return "the budget of " + budgets[0]
	}
	return "the budgets of " + text.List(budgets)
}

// InsideRun reports whether a process with that value of job.Variable is part of a run that is guarded.
func (a Arming) InsideRun(variable string) bool {
	return slices.ContainsFunc(job.Memberships(variable), func(m job.Member) bool {
		return a.Jobs[m.ID].Working() && !a.Jobs[m.ID].Disarmed
	})
}

func (a Arming) inRun(session string) bool {
	return a.anyJob(func(j job.Job) bool { return j.Run && j.Guards(session) })
}

// runSessions has an entry for each account that a guarded run uses.
func (a Arming) runSessions() (sessions []Session) {
	for _, j := range a.Jobs {
		if !j.Run || !j.Working() || j.Disarmed {
			continue
		}
		for _, ref := range j.Accounts() {
			sessions = append(sessions, Session{AccountRef: ref, Armed: true})
		}
	}
	return sessions
}

// HooksHaveCalled reports whether the guard's hooks are known to work, because they have already called. That is so
// for a session that is part of a run. For a terminal (an empty session), it is so if only runs guard the account,
// and a hook has called in each. A run can bring its own hooks, so these need not be installed.
func (a Arming) HooksHaveCalled(session, provider string, folders []usage.Folder, now time.Time) bool {
	rest := a
	rest.Jobs = maps.Clone(a.Jobs)
	maps.DeleteFunc(rest.Jobs, func(_ string, j job.Job) bool { return len(j.Sessions) > 0 })
	return a.inRun(session) ||
		(session == "" && !rest.Watches(provider, folders, now) && a.Watches(provider, folders, now))
}

// NeedsReadings reports whether anything is guarded, or a run is waiting, working or has only just ended.
func (a Arming) NeedsReadings(now time.Time) bool {
	return a.Any(now) || a.anyJob(func(j job.Job) bool { return j.Run && !j.Over(now) })
}

// Claimed returns the points of a 5-hour window that an account's runs are still expected to use.
func (c Control) Claimed(arming Arming, account usage.Account) (points float64) {
	for id, j := range arming.Jobs {
		if j.Working() && j.In(account.Provider, account.Folders) {
			points += j.Claim(c.Jobs[id])
		}
	}
	return points
}

// Spending returns the spending of whichever of the session's jobs has the least budget left.
func (c Control) Spending(arming Arming, session string) (tightest job.Spending) {
	for id, j := range arming.Jobs {
		if j.Budget == 0 || !j.Guards(session) {
			continue
		}
		spending := j.Spending(id, j.CountIn(c.Jobs, id))
		if tightest.Job == "" || spending.Left < tightest.Left {
			tightest = spending
		}
	}
	return tightest
}

// budgetsReadWithin is how soon the budgets of an account's jobs need a reading.
func (c Control) budgetsReadWithin(arming Arming, account usage.Account) time.Duration {
	soonest := noHurry
	for id, j := range arming.Jobs {
		within, needed := j.ReadWithin(c.Jobs[id])
		if needed && c.Jobs[id].Account == account.ID {
			soonest = min(soonest, within)
		}
	}
	return soonest
}
