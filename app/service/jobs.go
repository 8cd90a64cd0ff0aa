package service

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"time"

	"brimline/app/agent"
	"brimline/app/engine/observer"
	"brimline/app/guard"
	"brimline/app/guard/job"
	"brimline/app/host"
	"brimline/app/report"
	"brimline/app/report/jobs"
)

// RecentJobs is how far back the menu, the page and `jobs` look, unless they are told otherwise.
const RecentJobs = 24 * time.Hour

// Jobs lists the jobs that are under way, and those that ended after since.
func (s *Service) Jobs(v report.View, since time.Time) (jobs.Jobs, error) {
	records, err := s.jobRecords(v, since)
	return jobs.Of(v).Jobs(records, since), err
}

// jobRecords are the records from which every list of jobs is made. Those that ended after since have their shares.
func (s *Service) jobRecords(v report.View, since time.Time) ([]job.Record, error) {
	records, err := s.currentRecords()
	records = slices.DeleteFunc(records, func(r job.Record) bool { return r.Outcome == job.OutcomeNone })
	jobs.Of(v).TakeShares(s.Shares, records, since)
	return records, err
}

// currentRecords are the stored records, with those that had not ended brought up to date.
func (s *Service) currentRecords() ([]job.Record, error) {
	records, err := s.Guard.Runs()
	if !slices.ContainsFunc(records, func(r job.Record) bool { return !r.Outcome.Ended() }) {
		return records, err
	}
	state, stateErr := s.jobState()
	held := s.Guard.HeldCalls()
	for i := range records {
		r := &records[i]
		if r.Outcome.Ended() || s.concludeIfLost(r, state) {
			continue
		}
		r.TakeCount(state.of(r.ID))
		pause, isHeld := state.holding(r.ID, held)
		if isHeld {
			r.Outcome = job.OutcomeHeld
			r.Until = *cmp.Or(pause.ResumeAt, new(time.Time))
		}
	}
	return records, errors.Join(err, stateErr)
}

// jobState is what the hooks and the guard have stored about the jobs.
type jobState struct {
	arming  guard.Arming
	control guard.Control
}

func (s *Service) jobState() (jobState, error) {
	arming, armingErr := s.Guard.Arming()
	control, controlErr := s.Guard.GuardControl()
	return jobState{arming: arming, control: control}, errors.Join(armingErr, controlErr)
}

func (state jobState) of(id string) (job.Job, job.Count) {
	j := state.arming.Jobs[id]
	return j, j.CountIn(state.control.Jobs, id)
}

// holding returns the guard's entry for the account on which one of a job's calls is held.
func (state jobState) holding(id string, held []guard.Held) (guard.Entry, bool) {
	for _, call := range held {
		_, own := state.arming.Jobs[id].Sessions[call.Session]
		if own {
			return state.control.Find(call.Account), true
		}
	}
	return guard.Entry{}, false
}

// concludeIfLost gives a record its outcome, if neither its `run` nor any of its agents is left to do that.
func (s *Service) concludeIfLost(r *job.Record, state jobState) bool {
	j, count := state.of(r.ID)
	if s.Guard.Running(r.ID) || j.Open() {
		return false
	}
	if !j.Started.IsZero() {
		r.TakeCount(j, count)
	}
	r.Conclude(s.evidence(r.ID, j, nil))
	if r.Outcome == job.OutcomeUnknown {
		r.Reason = "`run` was ended before it could record the job's end"
	}
	r.End = j.Ended
	return true
}

// evidence reads how a job's unattended sessions ended. The others are left out, because a person ended them.
func (s *Service) evidence(id string, j job.Job, exit *host.Ending) job.Evidence {
	evidence := job.Evidence{Job: j, Stop: s.Guard.Stop(id), Exit: exit}
	for _, session := range j.Agents {
		client, err := agent.Find(session.ID)
		if err != nil {
			continue
		}
		log := s.Host.Expand(session.Log)
		if !host.Exists(log) && client.FindLog != nil { // An agent may move a log when its session changes folder.
			folder := cmp.Or(j.Sessions[guard.SessionKey(session.Session)].Folder, "~/"+client.Folders.Default)
			log = client.FindLog(s.Host.Expand(folder), session.Session)
		}
		evidence.Unlogged = evidence.Unlogged || client.Unlogged(log, session.LogStart)
		if session.Unattended {
			ending := client.EndingOf(log, session.LogStart)
			evidence.Sessions = append(evidence.Sessions, job.Session{Agent: session, Ending: ending})
		}
	}
	return evidence
}

// jobKeeper is the observer that completes what a `run` could not: the record of a job whose `run` was killed, and a
// count that was not ready in time.
type jobKeeper struct{ *Service }

// Observe implements observer.Observer. It must follow the guard, which does the counting.
func (k jobKeeper) Observe(in observer.Input) (observer.Output, error) {
	arming, err := k.Guard.Arming()
	for id, j := range arming.Jobs {
		switch {
		case !j.Unsettled || j.Open():
		case j.Lost:
			end := func(j *job.Job) { j.Ended = cmp.Or(j.Ended, k.lastSignOfLife(*j, in.Now)) }
			err = errors.Join(err, k.Guard.ChangeArming(func(a *guard.Arming) { a.ChangeJob(id, end) }))
		case !k.Guard.Running(id):
			err = errors.Join(err, k.settle(id))
		}
	}
	return observer.Output{}, err
}

// lastSignOfLife is when a lost job's agents last wrote to their logs. With no log, it is taken to be now.
func (k jobKeeper) lastSignOfLife(j job.Job, now time.Time) time.Time {
	var last time.Time
	for _, session := range j.Agents {
		info, err := os.Stat(k.Host.Expand(session.Log))
		if err == nil && info.ModTime().After(last) {
			last = info.ModTime().Add(time.Second)
		}
	}
	if last.Before(j.Started) || last.After(now) {
		return now.UTC()
	}
	return last.UTC()
}

// settle completes an ended job's record, once its count is final.
func (k jobKeeper) settle(id string) error {
	state, err := k.jobState()
	j, count := state.of(id)
	if err != nil || !count.Final {
		return err
	}
	var concluded []job.Record
	err = k.Guard.ChangeRuns(func(history *job.History) {
		r := history.Find(id)
		switch {
		case r == nil:
		case r.Outcome.Ended():
			r.TakeCount(j, count)
		case k.concludeIfLost(r, state):
			concluded = append(concluded, *r)
		}
	})
	if err != nil {
		return err
	}
	for _, record := range concluded {
		k.announceEnd(record)
	}
	return k.markSettled(id)
}

func (s *Service) markSettled(id string) error {
	err := s.Guard.ChangeArming(func(a *guard.Arming) { a.ChangeJob(id, func(j *job.Job) { j.Unsettled = false }) })
	if err == nil {
		s.Guard.ForgetRunning(id)
	}
	return err
}
