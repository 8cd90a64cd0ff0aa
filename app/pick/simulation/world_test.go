// Package simulation_test plays weeks of uneven work against the rule that picks an account.
package simulation_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"brimline/app/usage"
)

// The mix. Work is measured in points of one account's 5-hour window.
const (
	weeks = 8
	step  = 10 * time.Minute
	// A week holds so many 5-hour windows.
	fewestWindows, mostWindows = 6.0, 10.0
	// Demand is this share of what all the accounts' weeks hold.
	lightestLoad, heaviestLoad = 0.5, 0.9
	// Jobs are log-normal in size, and use jobSpeed points in each step.
	medianJob, jobSpread, largestJob = 6.0, 0.7, 30.0
	jobSpeed                         = 3.0
	// Each day's work is log-normal too, and falls between 09:00 and 21:00. Weekends have less.
	daySpread, weekendShare = 0.6, 0.4
	workFrom, workUntil     = 9, 21
)

var start = time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)

type account struct {
	windowsInWeek           float64
	session, week           float64 // percent used
	sessionEnds, weekResets time.Time
}

func (a *account) advance(now time.Time) {
	if !now.Before(a.sessionEnds) {
		a.session = 0
		a.sessionEnds = time.Time{}
	}
	if !now.Before(a.weekResets) {
		a.week = 0
		a.weekResets = a.weekResets.AddDate(0, 0, 7)
	}
}

// use reports false if a limit is in the way.
func (a *account) use(points float64, now time.Time) bool {
	if a.session >= 100 || a.week >= 100 {
		return false
	}
	if a.sessionEnds.IsZero() {
		a.sessionEnds = now.Add(5 * time.Hour)
	}
	a.session += points
	a.week += points / a.windowsInWeek
	return true
}

// reading is in whole points, as providers give them.
func (a *account) reading(id int, now time.Time) usage.NamedAccount {
	limit := func(seconds int64, percent float64, resets time.Time) usage.Limit {
		return usage.Limit{
			Seconds:  seconds,
			Percent:  new(math.Round(percent)),
			ResetsAt: resets,
			ReadAt:   now,
			Source:   usage.SourceEndpoint,
		}
	}
	return usage.NamedAccount{Account: usage.Account{
		Identity: usage.Identity{ID: string(rune('0' + id))},
		Status:   usage.StatusOK,
		Limits: []usage.Limit{
			limit(usage.FiveHours, a.session, a.sessionEnds),
			limit(usage.OneWeek, a.week, a.weekResets),
		},
	}}
}

type job struct {
	on   *account
	left float64
}

// rule chooses an account by its place among the readings, or gives -1.
type rule func(readings []usage.NamedAccount, now time.Time) int

type outcome struct {
	offered, turnedAway float64 // points
	started, stranded   int     // jobs
}

// play offers the same jobs for a seed, whatever the rule. A job that is turned away does not come back.
func play(seed uint64, choose rule, o *outcome) {
	random := rand.New(rand.NewPCG(seed, 1))
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	logNormal := func(spread float64) float64 { return math.Exp(spread * random.NormFloat64()) }
	accounts := make([]*account, 2+random.IntN(3))
	capacity := 0.0
	for i := range accounts {
		accounts[i] = &account{
			windowsInWeek: between(fewestWindows, mostWindows),
			weekResets:    start.Add(time.Duration(1+random.IntN(168)) * time.Hour),
		}
		capacity += 100 * accounts[i].windowsInWeek
	}
	meanJob := medianJob * math.Exp(jobSpread*jobSpread/2)
	meanDay := math.Exp(daySpread * daySpread / 2)
	stepsInWeek := (5 + 2*weekendShare) * float64((workUntil-workFrom)*time.Hour/step)
	jobsInStep := between(lightestLoad, heaviestLoad) * capacity / meanJob / stepsInWeek / meanDay

	var running []*job
	var today float64
	for now := start; now.Before(start.AddDate(0, 0, 7*weeks)); now = now.Add(step) {
		if now.Hour() == 0 && now.Minute() == 0 {
			today = logNormal(daySpread)
			if now.Weekday() == time.Saturday || now.Weekday() == time.Sunday {
				today *= weekendShare
			}
		}
		for _, a := range accounts {
			a.advance(now)
		}
		// Jobs that start in one step do not see each other's use.
		working := now.Hour() >= workFrom && now.Hour() < workUntil
		for wait := random.ExpFloat64(); working && wait < jobsInStep*today; wait += random.ExpFloat64() {
			size := min(medianJob*logNormal(jobSpread), largestJob)
			readings := make([]usage.NamedAccount, len(accounts))
			for i, a := range accounts {
				readings[i] = a.reading(i, now)
			}
			o.offered += size
			i := choose(readings, now)
			if i >= 0 {
				running = append(running, &job{accounts[i], size})
				o.started++
			} else {
				o.turnedAway += size
			}
		}
		running = slices.DeleteFunc(running, func(j *job) bool {
			if !j.on.use(min(j.left, jobSpeed), now) {
				o.stranded++
				return true
			}
			j.left -= jobSpeed
			return j.left <= 0
		})
	}
}
