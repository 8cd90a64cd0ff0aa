package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"brimline/app/forecast"
	"brimline/app/guard"
	"brimline/app/text"
	"brimline/app/usage"
)

const (
	// firstNeed is expected of a project's first run.
	firstNeed = 20
	// A need that was not given is at most this share of an empty window, so that some account can take the job.
	largestGuess = 0.9
	// farAhead is after the reset of every window.
	farAhead = 400 * 24 * time.Hour
)

var fiveHours = usage.Limit{Seconds: usage.FiveHours}

// RunQuery asks where a job should start.
type RunQuery struct {
	// Shell is the account that the shell selects now, whose pool the job stays in. With Stay, only it will do.
	Shell usage.AccountRef
	Stay  bool
	// Account and Any are the flags of those names.
	Account string
	Any     bool
	Model   string
	// Need and Budget are 0 when not given.
	Need, Budget float64
	// Earlier are this project's runs, oldest first.
	Earlier []guard.Run
	Costs   forecast.Costs
}

// WithClaims takes from the pick what running jobs are yet to use, what was used since the last reading, and the
// reserves.
func (v View) WithClaims(arming guard.Arming, control guard.Control, reserve guard.Reserve) View {
	sized := v.Need
	v.Need.Claimed = func(a usage.NamedAccount, l usage.Limit, at time.Time) float64 {
		if at.After(v.Now) {
			return 0
		}
		claimed := control.Claimed(arming, a.Account)
		if claimed > 0 {
			claimed = usage.Need{Points: claimed, Scale: sized.Scale}.Of(a, l)
		}
		return claimed + max(control.EstimateOf(a.ID, l, at).Percent-*cmp.Or(l.Current(at), new(0.0)), 0)
	}
	v.Need.Kept = func(a usage.NamedAccount, l usage.Limit, at time.Time) float64 {
		endsAt := l.ResetsAt
		if !endsAt.After(at) { // the window has begun unread, or begins with the job
			endsAt = cmp.Or(control.EstimateOf(a.ID, l, at).EndsAt, at.Add(time.Duration(l.Seconds)*time.Second))
		}
		points, _ := reserve.Of(a, l, endsAt)
		return points
	}
	return v
}

// Placement is where a job can start now, if Found, and the points that it claims there.
type Placement struct {
	Room  usage.Room
	Found bool
	Claim float64

	// view has only the accounts that may take the job.
	view View
}

// Place picks among the accounts that may take a job. It fails if waiting could not help.
func (v View) Place(q RunQuery, arming guard.Arming, control guard.Control) (Placement, error) {
	v, err := v.For(RoomQuery{Provider: q.Shell.Provider, Model: q.Model})
	if err = cmp.Or(err, v.Ready()); err != nil {
		return Placement{}, err
	}
	allowed, err := v.allowedFor(q)
	if err != nil {
		return Placement{}, err
	}
	v.Visible = slices.DeleteFunc(v.Visible, func(a usage.NamedAccount) bool {
		folder := a.WorkingFolder() // there is none on another machine, and one with Via is another agent's
		return folder.Path == "" || folder.Via != nil || !allowed(a)
	})
	switch {
	case len(v.Visible) == 0:
		return Placement{}, usage.InputError(
			"the account that this shell selects is hidden, and no other may take its work; name one with --account, or give --any",
		)
	case len(v.candidates()) == 0:
		return Placement{}, usage.InputError(
			fmt.Sprintf(
				"no %s plan has the model %q; leave the model out, or start its own agent",
				v.Catalog[0].Name,
				text.Name(q.Model),
			),
		)
	}
	// The job will be guarded wherever it starts. It also keeps off a reserve whose time has come, until that window
	// ends.
	v = v.WithSizes(func() forecast.Costs { return q.Costs }, guard.Arming{All: true}).
		WithClaims(arming, control, arming.Reserve)
	return v.sized(q)
}

func (v View) allowedFor(q RunQuery) (func(usage.NamedAccount) bool, error) {
	own, known := q.Shell.Find(v.All)
	switch {
	case q.Account != "":
		named, err := v.Find(q.Account)
		if bySuffix, suffixErr := v.Find(v.Catalog[0].Handle + ":" + q.Account); err != nil {
			named = bySuffix
			err = suffixErr
		}
		return func(a usage.NamedAccount) bool { return a.ID == named.ID }, err
	case !known && q.Shell.Folder != "" && (q.Stay || !q.Any):
		return nil, usage.InputError(unknownFolderAdvice(v.Catalog[0], q.Shell.Folder))
	case q.Stay:
		return func(a usage.NamedAccount) bool { return a.ID == own.ID }, nil
	}
	return func(a usage.NamedAccount) bool { return q.Any || a.Pool() == own.Pool() }, nil
}

// sized sets the need. A learned one is the most that the job is likely to use or, while no account has
// room for that, the usual: waiting for certainty costs more than an occasional hold.
func (v View) sized(q RunQuery) (Placement, error) {
	var weights, points []float64
	for _, run := range q.Earlier {
		weights = append(weights, run.Weight)
		if run.Rated {
			points = append(points, run.Points)
		}
	}
	byWeight := guard.GuessFrom(weights)
	byPoints := guard.GuessFrom(points)
	most := map[string]float64{}
	usual := map[string]float64{}
	claim := map[string]float64{}
	var largest float64
	for _, a := range v.candidates() {
		// The same work takes more points of a smaller plan.
		perUSD := q.Costs.Accounts[a.ID].Cost(a, fiveHours).PerUSD
		holds := v.emptyHolds(a)
		size := func(weight, points float64) float64 {
			return cmp.Or(
				q.Need,
				math.Ceil(min(cmp.Or(weight*perUSD, points, q.Budget, firstNeed), cmp.Or(q.Budget, math.Inf(1)))),
			)
		}
		most[a.ID] = size(byWeight.Most, byPoints.Most)
		claim[a.ID] = size(byWeight.Claim, byPoints.Claim)
		usual[a.ID] = cmp.Or(q.Need, min(size(byWeight.Usual, byPoints.Usual), max(math.Floor(largestGuess*holds), 1)))
		largest = max(largest, holds)
	}
	if q.Need > largest {
		return Placement{}, usage.InputError(
			fmt.Sprintf(
				"no window could hold a need of %g: with the guard's threshold and reserves, an empty one holds %g. "+
					"Give a smaller --need; a job that outlasts a window is held until the reset",
				q.Need,
				math.Floor(largest),
			),
		)
	}
	p := Placement{view: v.needing(usual)}
	p.Room, p.Found = v.needing(most).Pick()
	if !p.Found {
		p.Room, p.Found = p.view.Pick()
	}
	p.Claim = claim[p.Room.ID]
	return p, nil
}

// needing takes a job's size on each account.
func (v View) needing(points map[string]float64) View {
	scale := v.Need.Scale
	smallest := slices.Min(slices.Collect(maps.Values(points)))
	v.Need.Points = smallest
	v.Need.Scale = func(a usage.NamedAccount, l usage.Limit) float64 { return scale(a, l) * points[a.ID] / smallest }
	return v
}

// emptyHolds is the largest need that an account could take once all its windows have reset.
func (v View) emptyHolds(a usage.NamedAccount) float64 {
	holds := 100.0
	for _, l := range a.Limits {
		if a.Binds(l) {
			holds = min(holds, v.Need.Free(a, l, v.Now.Add(farAhead))/v.Need.Scale(a, l))
		}
	}
	return holds
}

// Unjudgeable fails with NoReadings if none of the accounts has figures that say when it will have room.
func (p Placement) Unjudgeable() error {
	v := p.view
	var reasons []string
	for _, a := range v.candidates() {
		switch {
		case !a.Status.CanWork() || (a.Stale(v.Now) && a.Status != usage.StatusExpired):
			reasons = append(
				reasons,
				a.Name+": "+cmp.Or(a.Advice(v.Now), "its reading is old. Run `brimline refresh`."),
			)
		case len(a.Limits) == 0:
			reasons = append(
				reasons,
				a.Name+": "+cmp.Or(a.Advice(v.Now), "it reports no limit, so start its agent without `run`."),
			)
		default:
			return nil
		}
	}
	return unjudgeable{NoReadings{text.Join(" ", reasons...)}}
}

type unjudgeable struct{ NoReadings }

func (e unjudgeable) Error() string { return "no account has a reading to go by. " + e.Advice }
func (e unjudgeable) Unwrap() error { return e.NoReadings }

// WaitWords says what a job that has no room is waiting for.
func (p Placement) WaitWords(arming guard.Arming) string {
	v := p.view
	words := "no account has room" + v.needWords()
	if len(v.Visible) < len(v.All) {
		words = "no account that may take this job has room" + v.needWords()
	}
	var waits []string
	if next, at := v.Need.NextRoom(v.candidates(), v.Now); !at.IsZero() {
		waits = append(waits, fmt.Sprintf("until %s, when %s will", text.Clock(at, v.Now), next.Name))
	}
	if slices.ContainsFunc(
		v.Visible,
		func(a usage.NamedAccount) bool { return guard.Control{}.Claimed(arming, a.Account) > 0 },
	) {
		waits = append(waits, "until a running job ends")
	}
	reserve := arming.Reserve.Words(v.Now)
	if reserve != "" {
		words += ", beside the reserve of " + reserve
	} else if r := arming.Reserve; r.Keep > 0 && v.Now.Sub(r.At).Seconds() < float64(usage.FiveHours) {
		words += ", beside what was kept for " + text.Clock(r.At, v.Now) + ", which `brimline guard disarm` frees"
	}
	return words + "; waiting " + cmp.Or(text.Join(", or ", waits...), "until one has")
}
