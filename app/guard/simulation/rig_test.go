package simulation_test

import (
	"context"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"brimline/app/config"
	"brimline/app/engine"
	"brimline/app/engine/observer"
	"brimline/app/forecast"
	"brimline/app/guard"
	"brimline/app/provider"
	"brimline/app/spend"
	"brimline/app/spend/ledger"
	"brimline/app/usage"
	"brimline/tests/simulated"
)

const account = "claude:simulated"

// rig joins a world to Brimline: it is the provider, its logs and the hook.
type rig struct {
	folder
	t     *testing.T
	world *world
	epoch time.Time // the world's second 0

	// kill ends the reader, and is nil while none runs.
	kill    context.CancelFunc
	changed chan struct{}
	// unread is what was logged since the last scan, and logged counts every reply.
	unread map[spend.Day]*spend.Packer
	logged uint64
	// records are what the keeper of shares learns the sizes from.
	records simulated.Records
}

// playBrimline arms the guard with the work. Brimline has learned only what the scenario's past shows.
func playBrimline(t *testing.T, s scenario, statusLine bool) *world {
	w := newWorld(s)
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, world: w, epoch: time.Now().Add(-seconds(s.start)), unread: map[spend.Day]*spend.Packer{}}
		// The past ends before the night's week began.
		s.past.Until = r.epoch.Add(seconds(s.week.resetsAt - weekLength))
		r.records.AddPast(rand.New(rand.NewPCG(s.seed, 1<<32)), s.past)
		for r.startReader(); !w.over(); {
			skipped := w.skipRest()
			if (skipped > 0 || w.kills[w.now]) && r.kill != nil {
				r.kill()
				r.kill = nil
			}
			time.Sleep(seconds(skipped + 1))
			synctest.Wait() // the engine's tick never races the world's step
			for _, reply := range w.step(r.hook) {
				r.log(reply)
				if statusLine && reply.statusLine != nil {
					r.statusLine(*reply.statusLine)
				}
			}
		}
	})
	return w
}

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }

// startReader returns once the first readings are judged, as a hook waits for that.
func (r *rig) startReader() {
	if r.kill != nil {
		return
	}
	ctx, kill := context.WithCancel(r.t.Context())
	learner := forecast.NewLearner(r)
	started := time.Now()
	changed := make(chan struct{}, 1)
	e := engine.Engine{
		Providers: provider.Fixed(r),
		Settings:  r.Settings,
		Store:     r,
		Now:       time.Now,
		// The scanner's clock stands still, which spares it a garbage collection every minute.
		Logs: &ledger.Scanner{
			Providers: provider.Fixed(r),
			Store:     noLedger{},
			Now:       func() time.Time { return started },
		},
		Observers: []observer.Observer{
			learner,
			forecast.Estimator{Learner: learner},
			guard.NewObserver(r, learner),
			&simulated.Throttled{Observer: r.records.Keeper(learner), Every: 30 * time.Minute},
		},
		Warn: func(err error) { r.t.Error(err) },
	}
	r.kill = kill
	r.changed = changed
	go func() {
		if err := e.Run(ctx, changed); err != nil {
			r.t.Error(err)
		}
	}()
	synctest.Wait()
}

func (r *rig) RecordHistory(account string, limits []usage.Limit) error {
	return r.records.RecordHistory(account, limits)
}

func (r *rig) hook() (holds bool) {
	r.startReader()
	arming, _ := r.Arming()
	caller := guard.Caller{AccountRef: usage.AccountRef{Provider: "claude"}, Session: "agent"}
	entry := r.control.EffectiveFor(r.control.EntryAt(caller.AccountRef), arming, caller, time.Now())
	return entry.Act(guard.CallWork, config.ModeHold) == guard.ActionHold
}

func (r *rig) HeldCalls() []guard.Held { return nil }

func (r *rig) AgentsAtWork(_ string, since time.Time) int {
	return r.world.agentsAtWork(int(since.Sub(r.epoch).Seconds()))
}

func (r *rig) statusLine(f figures) {
	r.startReader()
	r.passive = append(
		r.passive,
		usage.PassiveReading{Provider: "claude", AccountID: account, Reading: r.reading(usage.SourceStatusLine, f)},
	)
	r.world.readAt = r.world.now
	r.changed <- struct{}{}
	synctest.Wait()
}

func (r *rig) log(done reply) {
	r.logged++
	event := spend.Event{
		Key:    r.logged,
		At:     time.Now().UnixMilli(),
		Label:  &spend.Label{Account: account},
		Tokens: simulated.Dollars(done.dollars),
	}
	r.records.Log(*event.Label, time.Now(), event.Tokens)
	if r.unread[event.UTCDay()] == nil {
		r.unread[event.UTCDay()] = &spend.Packer{Packed: spend.Packed{Took: map[uint64]time.Duration{}}}
	}
	r.unread[event.UTCDay()].Add(event)
	r.unread[event.UTCDay()].Took[event.Key] = seconds(done.took)
}

func (r *rig) reading(source usage.Source, f figures) usage.Reading {
	limits := []usage.Limit{
		{Seconds: usage.OneWeek, Percent: &f.week.used, ResetsAt: r.epoch.Add(seconds(f.week.resetsAt))},
		{Seconds: usage.FiveHours, Percent: &f.window.used},
	}
	if f.noWindow {
		limits = limits[:1]
	} else if f.window.resetsAt != 0 {
		limits[1].ResetsAt = r.epoch.Add(seconds(f.window.resetsAt))
	}
	return usage.Reading{Source: source, At: time.Now(), Limits: limits}
}

func (*rig) Info() usage.ProviderInfo {
	return usage.ProviderInfo{ID: "claude", Handle: "claude", Name: "Claude", OnByDefault: true, PlanPrices: planPrices}
}

func (*rig) Installed() bool { return true }

func (r *rig) Settings() (config.Settings, error) {
	return config.Defaults(usage.Catalog{r.Info()}), nil
}

func (r *rig) SignIns(context.Context, config.Settings) []provider.SignIn {
	ask := func(context.Context) (usage.Reading, error) {
		if f, ok := r.world.ask(); ok {
			return r.reading(usage.SourceEndpoint, f), nil
		}
		return usage.Reading{}, &provider.Problem{Status: usage.StatusUnavailable, Message: "429", Throttled: true}
	}
	return []provider.SignIn{
		{
			Identity: usage.Identity{ID: account, Provider: "claude", Plan: r.world.plan},
			Folder:   usage.Folder{Path: "~/.claude", Default: true},
			Ask:      ask,
		},
	}
}

func (r *rig) Logs(usage.Folder) spend.Logs { return r }

func (r *rig) Look(time.Time, bool, func(id, stamp uint64) bool) (listing spend.Listing) {
	if len(r.unread) == 0 {
		return listing
	}
	found := spend.Findings{Events: r.unread}
	r.unread = map[spend.Day]*spend.Packer{}
	return spend.Listing{
		Files: []spend.LogFile{
			{ID: 1, Size: 1, Read: func(context.Context, spend.Start) (spend.Findings, error) { return found, nil }},
		},
	}
}
