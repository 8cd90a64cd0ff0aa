package limits

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"brimline/app/forecast"
	"brimline/app/guard"
	"brimline/app/guard/job"
	"brimline/app/pick"
	"brimline/app/report"
	"brimline/app/text"
	"brimline/app/usage"
)

// RunQuery asks where a job should start.
type RunQuery struct {
	// Shell is the account that the shell selects. The job stays in its pool or, if Stay is set, on that very account.
	Shell usage.AccountRef
	Stay  bool
	// Account and Any are the flags of those names.
	Account string
	Any     bool
	Model   string
	// Need and Budget are 0 when not given.
	Need, Budget float64
	// Earlier are this project's runs, oldest first.
	Earlier []job.Record
	Costs   forecast.Costs
}

// Placement is where a job can start now, with the words for when it cannot.
type Placement struct {
	pick.Placement

	// view has only the accounts that may take the job.
	view  View
	query RunQuery
}

// Place picks among the accounts that may take a job. It fails if waiting could not help.
func (v View) Place(q RunQuery, arming guard.Arming, control guard.Control) (Placement, error) {
	named, err := v.Find(q.Account)
	if err == nil && strings.Contains(q.Account, ":") && named.Provider != q.Shell.Provider {
		const refusal = "--account names %s, which this agent cannot use"
		return Placement{}, usage.InputError(fmt.Sprintf(refusal, named.Name))
	}
	v.View, err = v.For(report.RoomQuery{Provider: q.Shell.Provider, Model: q.Model})
	if err = cmp.Or(err, v.Ready()); err != nil {
		return Placement{}, err
	}
	allowed, err := v.allowedFor(q)
	if err != nil {
		return Placement{}, err
	}
	// A job must not use a reserve until its window ends, even after the time that it was kept for.
	v.View = v.WithTerms(guard.Terms{
		Settings: v.Settings.Guard,
		Arming:   arming,
		Control:  control,
		Reserve:  arming.Reserve,
		Costs:    func() forecast.Costs { return q.Costs },
		ForJob:   true,
		Now:      v.Now,
	})
	v.Visible = slices.DeleteFunc(v.Visible, func(a usage.NamedAccount) bool {
		folder := a.WorkingFolder() // There is none on another machine, and one with Via is another agent's.
		return folder.Path == "" || folder.Via != nil || !allowed(a)
	})
	v.Caller = report.Caller{} // The job is a new session, which goes where its folder is set up to.
	switch {
	case len(v.Visible) == 0:
		return Placement{}, usage.InputError("the account that this shell selects is hidden, and no other may " +
			"take its work; name one with --account, or give --any")
	case len(v.Candidates()) == 0 && !v.NarrowedByModel():
		return Placement{}, usage.InputError(fmt.Sprintf("%s is set up to use another plan in every folder that "+
			"may take this job; start it without `run`", v.Catalog[0].Tool))
	case len(v.Candidates()) == 0:
		const advice = "no %s plan has the model %q; leave the model out, or start its own agent"
		return Placement{}, usage.InputError(fmt.Sprintf(advice, v.Catalog[0].Name, text.Name(q.Model)))
	}
	placed, err := pick.Place(v.Candidates(), q.job(), v.Now)
	return Placement{Placement: placed, view: v, query: q}, err
}

func (q RunQuery) job() pick.Job {
	sized := pick.Job{Need: q.Need, Budget: q.Budget}
	sized.PerUSD = func(a usage.NamedAccount) float64 {
		return q.Costs.Accounts[a.ID].Cost(a, usage.Limit{Seconds: usage.FiveHours}).PerUSD
	}
	for _, run := range q.Earlier {
		sized.EarlierUSD = append(sized.EarlierUSD, run.Weight)
		if run.Rated {
			sized.EarlierPoints = append(sized.EarlierPoints, run.Points)
		}
	}
	return sized
}

func (v View) allowedFor(q RunQuery) (func(usage.NamedAccount) bool, error) {
	own, known := q.Shell.Find(v.All)
	switch {
	case q.Account != "":
		named, err := v.Find(q.Account)
		bySuffix, suffixErr := v.Find(v.Catalog[0].Handle + ":" + q.Account)
		if err != nil && (suffixErr == nil || !strings.Contains(q.Account, ":")) {
			named = bySuffix
			err = suffixErr
		}
		return func(a usage.NamedAccount) bool { return a.ID == named.ID }, err
	case !known && q.Shell.Folder != "" && (q.Stay || !q.Any):
		return nil, usage.InputError(v.Catalog[0].FolderAdvice(q.Shell.Folder))
	case q.Stay:
		return func(a usage.NamedAccount) bool { return a.ID == own.ID }, nil
	}
	return func(a usage.NamedAccount) bool { return q.Any || a.Pool() == own.Pool() }, nil
}

// Unjudgeable fails with NoReadings if none of the accounts has figures that say when it will have room.
func (p Placement) Unjudgeable() error {
	v := p.view
	var reasons []string
	for _, a := range p.Accounts {
		switch {
		case !a.Status.CanWork() || (a.Stale(v.Now) && a.Status != usage.StatusExpired):
			advice := cmp.Or(a.Advice(v.Now), "its reading is old; "+v.nextReading(a)+".")
			reasons = append(reasons, a.Name+": "+advice)
		case len(a.Limits) == 0:
			advice := cmp.Or(a.Advice(v.Now), "it reports no limit, so start its agent without `run`.")
			reasons = append(reasons, a.Name+": "+advice)
		default:
			return nil
		}
	}
	return unjudgeable{report.NoReadings{Advice: text.Join(" ", reasons...)}}
}

type unjudgeable struct{ report.NoReadings }

func (e unjudgeable) Error() string { return "no account has a reading to go by. " + e.Advice }
func (e unjudgeable) Unwrap() error { return e.NoReadings }

// RoomAt is when an account is next due to have room for the job, or zero if that is not known.
func (p Placement) RoomAt() time.Time {
	_, at := pick.FirstToClear(p.Accounts, p.view.Now)
	return at
}

// sizeWords explains why a job with a budget waits for another number of points than that.
func (q RunQuery) sizeWords(need float64) string {
	switch {
	case q.Need > 0 || need >= q.Budget:
		return ""
	case slices.ContainsFunc(q.Earlier, func(run job.Record) bool { return run.Weight > 0 }):
		return " (a guess from this project's earlier jobs; --need sets the size)"
	}
	return fmt.Sprintf(" (nearly an empty window, for its budget of %g; --need sets the size)", q.Budget)
}

// WaitWords says what a job that has no room is waiting for.
func (p Placement) WaitWords(arming guard.Arming) string {
	v := p.view
	least := slices.MinFunc(p.Accounts, func(a, b usage.NamedAccount) int { return cmp.Compare(a.Need, b.Need) })
	words := "no account has room for " + report.PointsWords(least.Need)
	if len(v.Visible) < len(v.All) {
		words = "no account that may take this job has room for " + report.PointsWords(least.Need)
	}
	words += p.query.sizeWords(least.Need)
	var waits []string
	next, at := pick.FirstToClear(p.Accounts, v.Now)
	if !at.IsZero() {
		waits = append(waits, fmt.Sprintf("until %s, when %s will have room", text.Clock(at, v.Now), next.Name))
	}
	if slices.ContainsFunc(p.Accounts, func(a usage.NamedAccount) bool { return a.Terms.Claimed(a) > 0 }) {
		waits = append(waits, "until a running job ends")
	}
	r := arming.Reserve
	reserve := r.Words(v.Now)
	if reserve != "" {
		words += ", beside the reserve of " + reserve
	} else if r.Keep > 0 && v.Now.Sub(r.At).Seconds() < float64(usage.FiveHours) {
		words += ", beside what was kept for " + text.Clock(r.At, v.Now) + ", which `brimline guard disarm` frees"
	}
	return words + "; waiting " + cmp.Or(text.Join(", or ", waits...), "until one has")
}
