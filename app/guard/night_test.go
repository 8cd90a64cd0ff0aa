package guard_test

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"brimline/app/config"
	"brimline/app/engine/observer"
	"brimline/app/forecast"
	"brimline/app/guard"
	"brimline/app/usage"
)

const (
	ada, grace = "claude:ada", "claude:grace"
	tick       = 5 * time.Second
)

// night is two accounts under the guard, on a clock that the test moves.
type night struct {
	t        *testing.T
	now      time.Time
	settings config.Settings
	accounts []usage.NamedAccount
	learner  *forecast.Learner
	observer *guard.Observer
	replies  []usage.Reply
	agents   int
	took     time.Duration // each request

	arming  guard.Arming
	stored  []byte
	saveErr error
	saves   int
	pauses  guard.Pauses
	costs   []byte

	notices    []observer.Notice
	readWithin map[string]time.Duration
}

func newNight(t *testing.T) *night {
	t.Parallel()
	info := usage.ProviderInfo{ID: "claude", Handle: "claude", Name: "Claude", OnByDefault: true}
	n := &night{
		t:        t,
		now:      time.Date(2026, 3, 2, 22, 0, 0, 0, time.UTC),
		settings: config.Defaults(usage.Catalog{info}),
		arming:   guard.Arming{All: true},
	}
	n.accounts = n.settings.NameAccounts(usage.Catalog{info}, []usage.Account{
		{
			Identity: usage.Identity{ID: ada, Provider: "claude"},
			Folders:  []usage.Folder{{Path: "~/.claude", Default: true}},
		},
		{
			Identity: usage.Identity{ID: grace, Provider: "claude"},
			Folders:  []usage.Folder{{Path: "~/.claude-work"}},
			Status:   usage.StatusExpired,
		},
	})
	n.restart()
	return n
}

func (n *night) restart() {
	n.learner = forecast.NewLearner(n)
	n.observer = guard.NewObserver(n, n.learner)
}

func (n *night) Costs() (costs forecast.Costs, err error) {
	if n.costs != nil {
		err = json.Unmarshal(n.costs, &costs)
	}
	return costs, err
}

func (n *night) SaveCosts(costs forecast.Costs) (err error) {
	n.costs, err = json.Marshal(costs)
	return err
}

func (n *night) Arming() (guard.Arming, error) { return n.arming, nil }

func (n *night) GuardControl() (control guard.Control, err error) {
	if n.stored != nil {
		err = json.Unmarshal(n.stored, &control)
	}
	return control, err
}

func (n *night) SaveGuardControl(control guard.Control) (err error) {
	if n.saveErr != nil {
		return n.saveErr
	}
	n.saves++
	n.stored, err = json.Marshal(control)
	return err
}

func (n *night) HeldCalls() []guard.Held { return nil }

func (n *night) AgentsAtWork(string, time.Time) int { return n.agents }

func (n *night) RecordPause(pause guard.Pause) error {
	n.pauses.Record(pause)
	return nil
}

func (n *night) output() {
	n.t.Helper()
	in := observer.Input{Now: n.now, Settings: n.settings, Accounts: n.accounts, Replies: n.replies}
	if _, err := n.learner.Observe(in); err != nil {
		n.t.Fatal(err)
	}
	estimated, _ := forecast.Estimator{Learner: n.learner}.Observe(in)
	for i, account := range n.accounts {
		n.accounts[i].Account = account.WithOutlooks(estimated.Outlooks[account.ID])
	}
	output, err := n.observer.Observe(in)
	if err != nil && n.saveErr == nil {
		n.t.Fatal(err)
	}
	n.replies = nil
	n.notices = append(n.notices, output.Notices...)
	n.readWithin = output.ReadWithin
}

func (n *night) account(id string) *usage.NamedAccount {
	return &n.accounts[slices.IndexFunc(n.accounts, func(a usage.NamedAccount) bool { return a.ID == id })]
}

func (n *night) in(d time.Duration) time.Time { return n.now.Add(d) }

func fiveHour(percent float64, reset time.Time) usage.Limit {
	return usage.Limit{Seconds: usage.FiveHours, Percent: &percent, ResetsAt: reset}
}

func weekly(percent float64, reset time.Time) usage.Limit {
	return usage.Limit{Seconds: usage.OneWeek, Percent: &percent, ResetsAt: reset}
}

// read is an answer from the endpoint, a second from now.
func (n *night) read(account string, limits ...usage.Limit) {
	n.now = n.in(time.Second)
	named := n.account(account)
	named.Account = named.Merge(usage.Reading{Source: usage.SourceEndpoint, At: n.now, Limits: limits}, n.now)
	named.Status = usage.StatusOK
	n.output()
}

// pass lets time go by with the engine running.
func (n *night) pass(d time.Duration) { n.work(d, 0) }

// work is pass with Ada's agents logging that many dollars a minute.
func (n *night) work(d time.Duration, dollarsMinute float64) {
	for end := n.in(d); n.now.Before(end); {
		n.now = n.in(tick)
		n.replies = []usage.Reply{{Account: ada, At: n.now, Weight: dollarsMinute * tick.Minutes(), Took: n.took}}
		n.output()
	}
}

// entry is what a hook would make of the stored file now.
func (n *night) entry(account string) guard.Entry {
	n.t.Helper()
	control, err := n.GuardControl()
	if err != nil {
		n.t.Fatal(err)
	}
	return control.Find(account).At(true, n.now)
}

func (n *night) want(account string, phase guard.Phase) guard.Entry {
	n.t.Helper()
	entry := n.entry(account)
	if entry.Phase != phase {
		n.t.Fatalf(
			"at %s %s is %s (%s), want %s\n%s",
			n.now.Format(time.DateTime),
			account,
			entry.State,
			entry.Phase,
			phase,
			n.stored,
		)
	}
	return entry
}

func (n *night) wantPause(reason guard.Reason, until time.Time) {
	n.t.Helper()
	entry := n.want(ada, guard.PhaseCooldown)
	if *entry.PauseReason != reason || !entry.ResumeAt.Equal(until) {
		n.t.Fatalf("paused for %s until %s, want %s until %s", *entry.PauseReason, entry.ResumeAt, reason, until)
	}
}

func (n *night) wantNotices(titles ...string) {
	n.t.Helper()
	var got []string
	for _, notice := range n.notices {
		got = append(got, notice.Title)
	}
	if !slices.Equal(got, titles) {
		n.t.Fatalf("notices: %q, want %q", got, titles)
	}
}
