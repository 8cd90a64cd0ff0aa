package simulation_test

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"brimline/app/budget"
	"brimline/app/config"
	"brimline/app/engine"
	"brimline/app/forecast"
	"brimline/app/guard"
	"brimline/app/observer"
	"brimline/app/provider"
	"brimline/app/usage"
)

const account = "claude:simulated"

// rig is everything outside the engine: provider, logs and folder, all in memory.
type rig struct {
	mu       sync.Mutex
	world    *world
	resetsAt time.Time

	budgets budget.All
	control guard.Control
	replies []usage.Reply
	passive []usage.PassiveReading
}

// playBrimline starts a new engine with the work, so the guard has learned nothing yet.
func playBrimline(t *testing.T, s scenario, statusLine bool) *world {
	r := &rig{world: newWorld(s)}
	synctest.Test(t, func(t *testing.T) {
		r.resetsAt = time.Now().Add(time.Duration(windowLength-s.start) * time.Second)
		learner := forecast.NewLearner(nil)
		e := engine.Engine{
			Providers: provider.Fixed(r), Settings: r.Settings, Store: r, Logs: r, Now: time.Now,
			Observers: []observer.Observer{learner, guard.NewObserver(r, learner)}, Warn: func(err error) { t.Error(err) },
		}
		changed := make(chan struct{}, 1)
		go func() {
			if err := e.Run(t.Context(), changed); err != nil {
				t.Error(err)
			}
		}()
		// Half a second apart, the world and the engine's ticks never race.
		time.Sleep(time.Second / 2)
		for over := false; !over; time.Sleep(time.Second) {
			var reported bool
			if over, reported = r.step(statusLine); reported {
				changed <- struct{}{}
			}
		}
	})
	return r.world
}

func (r *rig) step(statusLine bool) (over, reported bool) {
	defer r.lock()()
	now := time.Now()
	for _, reply := range r.world.step(r.control.Find(account).Paused(now)) {
		r.replies = append(r.replies, usage.Reply{Account: account, At: now, Weight: reply.dollars})
		if statusLine && reply.statusLine != nil {
			r.passive = append(r.passive, usage.PassiveReading{Provider: "claude", AccountID: account, Reading: r.reading(usage.SourceStatusLine, *reply.statusLine)})
			r.world.readAt, reported = r.world.now, true
		}
	}
	return r.world.over(), reported
}

func (r *rig) lock() (unlock func()) {
	r.mu.Lock()
	return r.mu.Unlock
}

func (r *rig) reading(source usage.Source, percent float64) usage.Reading {
	return usage.Reading{Source: source, At: time.Now(), Limits: []usage.Limit{{Seconds: usage.FiveHours, Percent: &percent, ResetsAt: r.resetsAt}}}
}

func (*rig) Info() usage.ProviderInfo {
	return usage.ProviderInfo{ID: "claude", Handle: "claude", Name: "Claude", OnByDefault: true}
}

func (*rig) Installed() bool { return true }

func (r *rig) SignIns(context.Context, config.Settings) []provider.SignIn {
	ask := func(context.Context) (usage.Reading, error) {
		defer r.lock()()
		if percent, ok := r.world.ask(); ok {
			return r.reading(usage.SourceEndpoint, percent), nil
		}
		return usage.Reading{}, &provider.Problem{Status: usage.StatusUnavailable, Message: "429", Throttled: true}
	}
	return []provider.SignIn{{Identity: usage.Identity{ID: account, Provider: "claude"}, Folder: usage.Folder{Path: "~/.claude", Default: true}, Ask: ask}}
}

func (r *rig) Scan(context.Context, []usage.Account, config.Settings, bool) (news usage.LogUpdate, err error) {
	defer r.lock()()
	news.Replies, r.replies = r.replies, nil
	return news, nil
}

func (r *rig) TakePassiveReadings() (taken []usage.PassiveReading) {
	defer r.lock()()
	taken, r.passive = r.passive, nil
	return taken
}

func (r *rig) UpdateBudgets(change func(*budget.All)) error {
	defer r.lock()()
	change(&r.budgets)
	return nil
}

func (r *rig) SaveGuardControl(c guard.Control) error {
	defer r.lock()()
	r.control = c
	return nil
}

func (r *rig) GuardControl() (guard.Control, error) {
	defer r.lock()()
	return r.control, nil
}

func (r *rig) Settings() (config.Settings, error) {
	return config.Defaults(usage.Catalog{r.Info()}), nil
}

func (*rig) Budgets() (budget.All, error)              { return budget.All{}, nil }
func (*rig) Arming() (guard.Arming, error)             { return guard.Arming{All: true}, nil }
func (*rig) RecordPause(guard.Pause) error             { return nil }
func (*rig) ResumeSnapshot() (usage.Snapshot, error)   { return usage.Snapshot{}, nil }
func (*rig) SaveSnapshot(usage.Snapshot) error         { return nil }
func (*rig) SnapshotIntact(usage.Snapshot) bool        { return true }
func (*rig) RecordHistory(string, []usage.Limit) error { return nil }
func (*rig) RefreshRequests() []string                 { return nil }
func (*rig) AnswerRefresh([]string)                    {}
func (*rig) Tidy(time.Time)                            {}

func (*rig) PassiveReadings() []usage.PassiveReading { return nil } // only --live asks
