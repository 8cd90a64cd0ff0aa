package pick

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"brimline/app/usage"
)

const (
	// firstNeed is expected of a project's first job.
	firstNeed = 20
	// A need that was not given is at most this share of an empty window, so that some account can take the job.
	largestGuess = 0.9
)

// Job is what is known of a job's size before it starts.
type Job struct {
	// Need and Budget are in points of a 5-hour window, and 0 when not given.
	Need, Budget float64
	// EarlierUSD and EarlierPoints are the sizes of the project's earlier jobs, oldest first.
	EarlierUSD, EarlierPoints []float64
	// PerUSD gives the points that a dollar uses on an account, or 0 if that is unknown.
	PerUSD func(usage.NamedAccount) float64
}

// Placement is where a job can start now, if Found, and the points that it claims there.
type Placement struct {
	Room  Room
	Found bool
	Claim float64
	// Accounts are those that could take the job, each with the least Need that it would be started for.
	Accounts []usage.NamedAccount
}

// Place picks among the accounts for the most that the job is likely to use or, while none has room for that, for
// the usual: waiting for certainty costs more than an occasional hold. It fails if waiting could not help.
func Place(accounts []usage.NamedAccount, job Job, now time.Time) (Placement, error) {
	byUSD := guessFrom(job.EarlierUSD)
	byPoints := guessFrom(job.EarlierPoints)
	p := Placement{Accounts: slices.Clone(accounts)}
	cautious := slices.Clone(accounts)
	var largest float64
	for i, a := range accounts {
		holds := a.LargestJobEver(now)
		largest = max(largest, holds)
		usual := min(job.size(a, byUSD.usual, byPoints.usual), max(math.Floor(largestGuess*holds), 1))
		p.Accounts[i].Need = cmp.Or(job.Need, usual)
		cautious[i].Need = job.size(a, byUSD.most, byPoints.most)
	}
	if job.Need > largest {
		const advice = "no window could hold a need of %g: with the guard's threshold and reserves, an empty one " +
			"holds %g. Give a smaller --need; a job that outlasts a window is held until the reset"
		return Placement{}, usage.InputError(fmt.Sprintf(advice, job.Need, math.Floor(largest)))
	}
	p.Room, p.Found = Next(cautious, now)
	if !p.Found {
		p.Room, p.Found = Next(p.Accounts, now)
	}
	if p.Found {
		p.Claim = job.size(p.Room.NamedAccount, byUSD.claim, byPoints.claim)
	}
	return p, nil
}

// size prefers a guess in dollars, since the same work takes more points of a smaller plan.
func (j Job) size(a usage.NamedAccount, usd, points float64) float64 {
	guessed := cmp.Or(usd*j.PerUSD(a), points, j.Budget, firstNeed)
	if j.Budget > 0 {
		guessed = min(guessed, j.Budget)
	}
	return cmp.Or(j.Need, math.Ceil(guessed))
}

// guess is what earlier jobs suggest of the next one's size. It may need the most, and claims a little over the usual.
type guess struct{ usual, claim, most float64 }

// guessFrom takes sizes, oldest first. It is the zero guess with none.
func guessFrom(sizes []float64) guess {
	const (
		remembered  = 20
		claimMargin = 1.25
		mostMargin  = 1.4
		firstMargin = 0.9
	)
	sizes = slices.DeleteFunc(slices.Clone(sizes), func(size float64) bool { return size <= 0 })
	sizes = sizes[max(len(sizes)-remembered, 0):]
	if len(sizes) == 0 {
		return guess{}
	}
	slices.Sort(sizes)
	n := len(sizes)
	// One job in ten may be an outlier, and the fewer there were, the more a larger one is to be expected.
	return guess{
		usual: sizes[n/2],
		claim: claimMargin * sizes[n/2],
		most:  sizes[n-1-n/10] * (mostMargin + firstMargin/float64(n)),
	}
}
