// Package reviewer runs the guard inside the engine: it feeds it the readings,
// stores its decisions and tells the user of them.
package reviewer

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"time"

	"brimline/app/engine"
	"brimline/app/guard"
	"brimline/app/usage"
)

// Store is the guard's part of Brimline's folder.
type Store interface {
	Arming() (guard.Arming, error)
	GuardControl() (guard.Control, error)
	SaveGuardControl(guard.Control) error
	RecordPause(guard.Pause) error
}

// Observer implements engine.Reviewer.
type Observer struct {
	store     Store
	loaded    bool
	control   guard.Control
	unsaved   bool
	checkedAt time.Time
	watches   map[string]*watch // by account id
}

// watch is what is kept in memory about one account.
type watch struct {
	*guard.Judge
	lostAt time.Time // when this process first found it without readings
}

// checkInterval is how often an unchanged control.json is looked at, in case it was deleted or damaged.
const checkInterval = 30 * time.Second

// New returns a reviewer that goes on from the stored decisions.
func New(store Store) *Observer { return &Observer{store: store, watches: map[string]*watch{}} }

// Observe implements engine.Reviewer.
func (r *Observer) Observe(s engine.Situation) (engine.Review, error) {
	arming, err := r.store.Arming()
	if err == nil && !r.loaded {
		r.control, err = r.store.GuardControl()
		r.loaded = err == nil
	}
	if err != nil {
		return engine.Review{}, err
	}
	for _, reply := range s.Replies {
		r.watch(reply.Account).Log(reply.At, reply.Weight)
	}
	next, readWithin := r.decide(arming, s)
	review := engine.Review{ReadWithin: readWithin}
	for i := range next.Accounts {
		review.Notices = append(review.Notices, r.notices(&next.Accounts[i], arming, s)...)
	}
	maps.DeleteFunc(r.watches, func(account string, _ *watch) bool { return next.Find(account).Account == "" })
	return review, errors.Join(r.recordPauses(next, s.Now), r.save(next, s.Now))
}

func (r *Observer) watch(account string) *watch {
	if r.watches[account] == nil {
		r.watches[account] = &watch{Judge: guard.NewJudge(r.control.Find(account))}
	}
	return r.watches[account]
}

func (r *Observer) decide(arming guard.Arming, s engine.Situation) (next guard.Control, readWithin map[string]time.Duration) {
	next.Accounts, readWithin = []guard.Entry{}, map[string]time.Duration{}
	for _, account := range r.guardable(s) {
		armed := arming.Watches(account.Provider, account.Folders, s.Now)
		decision := r.watch(account.ID).Decide(r.control.Find(account.ID), account, armed, s.Settings.Guard, s.Now)
		next.Accounts = append(next.Accounts, decision.Entry)
		if decision.ReadWithin > 0 {
			readWithin[account.ID] = decision.ReadWithin
		}
	}
	if arming.Mock != nil && arming.Any(s.Now) {
		next.Accounts = append(next.Accounts, guard.DecideMock(r.control.Find(guard.MockAccount), *arming.Mock, s.Settings.Guard, s.Now))
	}
	return next, readWithin
}

// guardable lists the accounts whose agents can be held. A paused one stays
// while its provider's accounts are not known, as after usage.json was lost.
func (r *Observer) guardable(s engine.Situation) []usage.NamedAccount {
	accounts := slices.DeleteFunc(slices.Clone(s.Accounts), func(l usage.NamedAccount) bool {
		_, ok := guard.ClientOf(l.Provider)
		return !ok
	})
	for _, e := range r.control.Accounts {
		if e.Paused(s.Now) && s.Settings.Providers[e.Provider] && !slices.ContainsFunc(s.Accounts, func(l usage.NamedAccount) bool { return l.Provider == e.Provider }) {
			accounts = append(accounts, usage.NamedAccount{Name: e.Name, Account: usage.Account{Identity: usage.Identity{ID: e.Account, Provider: e.Provider}, Folders: e.Folders}})
		}
	}
	return accounts
}

func pauseOf(e guard.Entry) guard.Pause {
	if e.PauseReason == nil || e.ResumeAt == nil {
		return guard.Pause{}
	}
	return guard.Pause{Account: e.Account, Reason: *e.PauseReason, Start: e.PausedAt, End: *e.ResumeAt}
}

func (r *Observer) recordPauses(next guard.Control, now time.Time) error {
	var faults []error
	for _, last := range r.control.Accounts {
		if pause := pauseOf(last); pause.End.After(now) && !next.Find(last.Account).PausedAt.Equal(pause.Start) {
			pause.End = now.UTC()
			faults = append(faults, r.store.RecordPause(pause))
		}
	}
	for _, entry := range next.Accounts {
		if pause := pauseOf(entry); entry.State == guard.StatePause && pause != pauseOf(r.control.Find(entry.Account)) {
			faults = append(faults, r.store.RecordPause(pause))
		}
	}
	return errors.Join(faults...)
}

// save writes nothing for someone who does not use the guard. A write that fails is tried again.
func (r *Observer) save(next guard.Control, now time.Time) error {
	if (next.Armed() || r.control.Armed()) && !reflect.DeepEqual(next, r.control) {
		r.unsaved = true
	}
	r.control = next
	if !r.unsaved && next.Armed() && usage.Age(r.checkedAt, now) >= checkInterval {
		stored, _ := r.store.GuardControl()
		r.unsaved, r.checkedAt = !stored.Armed(), now
	}
	if !r.unsaved {
		return nil
	}
	err := r.store.SaveGuardControl(next)
	r.unsaved = err != nil
	return err
}
