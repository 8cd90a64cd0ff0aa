package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"brimline/app/agent"
	"brimline/app/guard"
	"brimline/app/guard/job"
	"brimline/app/report"
	"brimline/app/report/limits"
	"brimline/app/text"
	"brimline/app/usage"
)

// unknownReset is how long a job waits after a limit whose reset its log does not give, before it looks for room.
const unknownReset = time.Minute

// offer is the answer to one command's request for room.
type offer struct {
	*launch
	found bool
	// err is set if waiting could not help, and unjudgeable if no account has a reading to go by.
	err, unjudgeable error
	// wait says what the command is waiting for, and until is when that wait is due to end.
	wait  string
	until time.Time
}

// awaitRoom waits until one of the commands has claimed room on an account, and returns that command.
func (r *run) awaitRoom(ctx context.Context, launches []*launch) (*launch, error) {
	// A waiting job keeps the readings coming, and has the guard publish its estimates.
	waiting := r.newJob()
	err := r.Guard.ChangeArming(func(a *guard.Arming) { a.SetJob(r.record.ID, waiting, waiting.Started) })
	if err != nil {
		return nil, err
	}
	if err := r.AwaitReader(ctx); err != nil {
		return nil, err
	}
	r.awaitCount(ctx, waiting, func(job.Count) bool { return true })
	return r.awaitClaim(ctx, launches)
}

// newJob is the live state of the run's job, counted from now.
func (r *run) newJob() job.Job {
	j := job.Job{Run: true, Name: r.record.Name, Budget: r.Budget, Started: r.Host.Now().UTC(), Unsettled: true}
	if r.Timeout > 0 {
		j.Deadline = r.record.Asked.Add(r.Timeout)
	}
	return j
}

func (r *run) awaitClaim(ctx context.Context, launches []*launch) (chosen *launch, err error) {
	defer r.addWait(r.Host.Now())
	told := false
	err = r.Follow(ctx, agent.Caller{}, func(report.View) (bool, error) {
		offers := r.askEach(launches)
		if !told && slices.ContainsFunc(offers, offer.lacksReadings) && !offers[len(offers)-1].found {
			_ = r.Refresh(ctx) // The accounts say what failed.
			offers = r.askEach(launches)
		}
		last := offers[len(offers)-1]
		if last.found {
			chosen = last.launch
			return true, nil
		}
		// Readings that fail during a long wait may well come back.
		hopeless := func(o offer) bool { return o.err != nil || (!told && o.unjudgeable != nil) }
		hopeful := slices.DeleteFunc(slices.Clone(offers), hopeless)
		if len(hopeful) == 0 {
			return true, cmp.Or(offers[0].err, offers[0].unjudgeable)
		}
		if !told {
			r.tellWait(offers)
		}
		told = true
		r.waited = true
		r.saveProgress(job.OutcomeWaiting, soonest(hopeful))
		if r.timedOut(time.Time{}) {
			return true, ErrNoRoom
		}
		return false, r.EnsureReader(ctx)
	})
	return chosen, err
}

func (r *run) addWait(since time.Time) {
	r.record.WaitedSeconds += int64(max(r.Host.Now().Sub(since), 0).Seconds())
}

func (o offer) lacksReadings() bool {
	_, unread := errors.AsType[report.NoReadings](cmp.Or(o.err, o.unjudgeable))
	return unread
}

func soonest(offers []offer) (until time.Time) {
	for _, o := range offers {
		if !o.until.IsZero() && (until.IsZero() || o.until.Before(until)) {
			until = o.until
		}
	}
	return until
}

func (r *run) tellWait(offers []offer) {
	for _, o := range offers {
		words := cmp.Or(o.err, o.unjudgeable, errors.New(o.wait+r.giveUpWords(o.until)))
		if len(offers) > 1 {
			words = fmt.Errorf("%s: %w", o.agent.Name, words)
		}
		r.Warn(words)
	}
}

// giveUpWords names the time-out, unless the wait is due to end before it.
func (r *run) giveUpWords(until time.Time) string {
	if r.Timeout == 0 || (!until.IsZero() && !r.timedOut(until)) {
		return ""
	}
	return "; --timeout ends the wait at " + text.Clock(r.record.Asked.Add(r.Timeout), r.Host.Now())
}

// askEach tries to claim room for each command in turn, and stops at the first that gets it.
func (r *run) askEach(launches []*launch) (offers []offer) {
	for _, l := range launches {
		o := r.claim(l)
		offers = append(offers, o)
		if o.found {
			break
		}
	}
	return offers
}

// claim takes room for a command, if there is any. It picks once more under the arming's lock, so that runs that start
// together see each other's claims.
func (r *run) claim(l *launch) offer {
	arming, err := r.Guard.Arming()
	if err != nil {
		return offer{launch: l, err: err}
	}
	o, _ := r.place(l, arming)
	if !o.found {
		return o
	}
	err = r.Guard.ChangeArming(func(a *guard.Arming) {
		var need float64
		o, need = r.place(l, *a)
		if !o.found {
			return
		}
		claimed := a.Jobs[r.record.ID]
		if claimed.Provider == "" {
			claimed = r.newJob()
		}
		claimed.AccountRef = l.ref()
		claimed.Need = need
		a.SetJob(r.record.ID, claimed, r.Host.Now())
	})
	if err != nil {
		return offer{launch: l, err: err}
	}
	return o
}

// place picks an account for a command, and returns the points to claim there.
func (r *run) place(l *launch, arming guard.Arming) (o offer, need float64) {
	if l.agent.Launch.NoAccounts {
		return offer{launch: l, found: true}, 0
	}
	query := limits.RunQuery{
		Shell:   l.shell,
		Stay:    l.stay,
		Account: r.Account,
		Any:     r.Any,
		Need:    r.Need,
		Budget:  r.Budget,
		Earlier: l.earlier,
	}
	_, query.Model = l.flag(l.agent.Launch.Model)
	query.Costs, _ = r.Shares.Costs()    // Without them, typical sizes stand in.
	control, _ := r.Guard.GuardControl() // Without it, the readings stand.
	v, _ := r.LastGoodView(agent.Caller{Accounts: []usage.AccountRef{l.shell}, IsAgent: true})
	place, err := limits.Of(v).Place(query, arming, control)
	switch {
	case err != nil:
		return offer{launch: l, err: err}, 0
	case !place.Found:
		return offer{
			launch:      l,
			unjudgeable: place.Unjudgeable(),
			wait:        place.WaitWords(arming),
			until:       place.RoomAt(),
		}, 0
	case l.stay && !l.shell.In(place.Room.Provider, place.Room.Folders):
		refusal := "the conversation is not on " + place.Room.Name + ", and is never moved; leave out --account"
		return offer{launch: l, err: usage.InputError(refusal)}, 0
	}
	l.account = place.Room.NamedAccount
	if l.stay {
		// The account may be signed in to several folders, and only one has the conversation.
		l.account.Folders = slices.DeleteFunc(slices.Clone(l.account.Folders), func(f usage.Folder) bool {
			return !l.shell.In(l.account.Provider, []usage.Folder{f})
		})
	}
	return offer{launch: l, found: true}, place.Claim
}

// ref is the folder that the command is to run in.
func (l *launch) ref() usage.AccountRef {
	if l.agent.Launch.NoAccounts {
		return l.shell
	}
	ref := usage.AccountRef{Provider: l.account.Provider}
	folder := l.account.WorkingFolder()
	if !folder.Default {
		ref.Folder = folder.Path
	}
	return ref
}

// awaitReset waits until the limit that stopped a job has reset, and the same account has room again.
func (r *run) awaitReset(ctx context.Context, l *launch) error {
	settings, _ := r.Settings.Load() // Broken settings only lose the margin.
	began := r.Host.Now()
	margin := time.Duration(settings.Guard.CooldownMarginSeconds * float64(time.Second))
	until := cmp.Or(r.record.Until, began.Add(unknownReset)).Add(margin).UTC()
	r.Warn(fmt.Errorf("%s is at a limit; the job goes on in the same session after %s",
		l.account.Name, text.Clock(until, began)))
	r.saveProgress(job.OutcomeWaiting, until)
	r.Guard.NoteStop(r.record.ID, job.Stop{})
	err := r.Guard.ChangeArming(func(a *guard.Arming) { a.ChangeJob(r.record.ID, func(j *job.Job) { j.Need = 0 }) })
	if err != nil {
		return err
	}
	err = r.Follow(ctx, agent.Caller{}, func(v report.View) (bool, error) {
		return !v.Now.Before(until) || r.timedOut(time.Time{}), nil
	})
	r.addWait(began)
	if err != nil {
		return err
	}
	_ = r.Refresh(ctx) // The accounts say what failed.
	l.shell = l.ref()
	l.stay = true
	_, err = r.awaitClaim(ctx, []*launch{l})
	if errors.Is(err, ErrNoRoom) {
		return errors.New("the account had no room within the time-out")
	}
	return err
}
