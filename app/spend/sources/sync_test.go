package sources

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/spend"
	"brimline/app/spend/ledger"
	"brimline/app/usage"
	"brimline/cache"
	"brimline/cache/ledgerstore"
)

var start = time.Date(2027, 1, 2, 22, 0, 0, 0, time.UTC)

var claudeOnly = NewOutgoing(spend.Credit{
	Catalog:  usage.Catalog{{ID: "claude"}},
	Settings: config.Settings{Providers: map[string]bool{"claude": true}},
})

// folder is one machine's ledger and one source's state.
type folder struct {
	ledgerstore.Store
	t       testing.TB
	dir     cache.Dir
	scanner *ledger.Scanner
	state   State
	fails   func() bool
	now     time.Time
}

func newFolder(t testing.TB) *folder {
	dir := cache.Open(host.Host{Home: t.TempDir()})
	f := &folder{Store: ledgerstore.New(dir, nil), t: t, dir: dir, fails: func() bool { return false }, now: start}
	f.scanner = &ledger.Scanner{Store: f, Now: func() time.Time { return f.now }}
	f.scanner.Follow(config.Settings{Sources: map[string]config.Source{"box": {}}})
	return f
}

var errKilled = errors.New("killed")

func (f *folder) Update(change func(ledger.Tx) error) error {
	if f.fails() {
		return errKilled
	}
	return f.Store.Update(change)
}

func (f *folder) SaveState(state State) error {
	if f.fails() {
		return errKilled
	}
	f.state = state
	return nil
}

func (f *folder) State(name string) State {
	f.state.Name = name
	return f.state
}

func (f *folder) enter(at time.Time, requests spend.Packed) {
	f.t.Helper()
	f.now = f.now.Add(time.Second)
	err := f.Store.Update(func(tx ledger.Tx) error {
		return ledger.Adopt(tx, ledger.ThisMachine, spend.UTCDay(at.UnixMilli()), requests, f.now)
	})
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *folder) log(key uint64, at time.Time, session string, output int64) {
	var packer spend.Packer
	label := spend.Label{Source: "claude", Session: session, Rules: spend.Rules}
	packer.Add(spend.Event{Key: key, At: at.UnixMilli(), Label: &label, Tokens: spend.Tokens{Output: output}})
	f.enter(at, packer.Packed)
}

func (f *folder) outputs() map[uint64]int64 {
	f.t.Helper()
	var days []spend.Day
	_, err := f.View(func(tables ledger.Tables) (err error) {
		days, err = tables.Days()
		return err
	})
	outputs := map[uint64]int64{}
	for _, day := range days {
		add := func(e spend.Event) { outputs[e.Key] += e.Output }
		err = errors.Join(err, ledger.Joined{Reader: f}.ReadDay(day, add))
	}
	if err != nil {
		f.t.Fatal(err)
	}
	return outputs
}

// link has one folder import another.
type link struct {
	here, there *folder
	now         time.Time
	sent        int // requests
}

func (l *link) sync() error {
	run := func(_ context.Context, c host.Command) (host.Output, error) {
		doc, err := Export(claudeOnly, ledger.Joined{Reader: l.there}, strings.TrimSpace(string(c.Stdin)), l.now)
		for _, group := range doc.Requests {
			l.sent += len(group.Rows)
		}
		printed, _ := json.Marshal(doc)
		return host.Output{Stdout: printed}, err
	}
	return Runner{
		Host:   host.Host{Run: run, Now: func() time.Time { return l.now }},
		Store:  l.here,
		Ledger: l.here.scanner,
	}.Sync(
		context.Background(),
		"box",
		[]string{"/export"},
	)
}

func TestAnImportFollowsEveryChangeThroughKills(t *testing.T) {
	for seed := range uint64(3) {
		random := rand.New(rand.NewPCG(seed, 1))
		l := &link{here: newFolder(t), there: newFolder(t), now: start}
		times := map[uint64]time.Time{}
		for key := uint64(1); key < 25; key++ {
			l.now = l.now.Add([]time.Duration{time.Second, time.Minute, time.Hour, 26 * time.Hour}[random.IntN(4)])
			late := []time.Duration{time.Millisecond, time.Minute, 5 * time.Hour, 100 * 24 * time.Hour}[random.IntN(4)]
			times[key] = l.now.Add(-late)
			old := 1 + random.Uint64N(key)
			if random.IntN(3) == 0 &&
				old < key { // an earlier request is recounted under this key
				times[key] = times[old]
				l.there.enter(times[old], spend.Packed{Discarded: []uint64{old}})
			} else if old < key { // or it grows
				l.there.log(old, times[old], "s", int64(key))
			}
			l.there.log(key, times[key], "s", 1)

			killed := random.IntN(3) == 0
			l.here.fails = func() bool { return killed && random.IntN(2) == 0 }
			err := l.sync()
			if killed {
				continue
			}
			diff := cmp.Diff(l.there.outputs(), l.here.outputs())
			if diff != "" || err != nil {
				t.Fatalf("seed %d, step %d: %v %s\n%s", seed, key, err, l.here.state.Problem, diff)
			}
			l.sent = 0
			l.now = l.now.Add(5 * time.Minute)
			_ = l.sync()
			if l.sent != 0 {
				t.Fatalf("seed %d, step %d: %d requests were sent with nothing new", seed, key, l.sent)
			}
		}
	}
}

func TestABusyDayIsNotSentAgain(t *testing.T) {
	l := &link{here: newFolder(t), there: newFolder(t), now: start}
	for i := range 30 {
		l.there.log(uint64(i), start.Add(-time.Duration(i+1)*time.Minute), "s", 1)
	}
	_ = l.sync()
	l.there.log(0, start.Add(-time.Minute), "s", 50)
	l.there.log(1000, start.Add(time.Second), "s", 1)
	l.sent = 0
	l.now = start.Add(time.Minute)
	_ = l.sync()
	if l.sent > 3 || !maps.Equal(l.here.outputs(), l.there.outputs()) {
		t.Errorf("sent %d requests for one that grew and one that is new", l.sent)
	}
}

func TestARebuiltMachineLosesNoHistory(t *testing.T) {
	l := &link{here: newFolder(t), there: newFolder(t), now: start}
	l.there.log(1, start.Add(-time.Minute), "old", 10)
	_ = l.sync()
	l.there = newFolder(t)
	l.now = start.Add(time.Minute)
	l.there.log(2, start, "new", 20)
	_ = l.sync()
	if !maps.Equal(l.here.outputs(), map[uint64]int64{1: 10, 2: 20}) {
		t.Errorf("got %v", l.here.outputs())
	}
}

func TestARequestDatedInTheFutureIsSentWhenItsTimeComes(t *testing.T) {
	l := &link{here: newFolder(t), there: newFolder(t), now: start}
	l.there.log(1, start.Add(-time.Minute), "s", 10)
	l.there.log(2, start.Add(3*time.Hour), "s", 20)
	for _, step := range []struct {
		after time.Duration
		sent  int
	}{{0, 1}, {time.Hour, 1}, {4 * time.Hour, 2}, {5 * time.Hour, 2}} {
		l.now = start.Add(step.after)
		if err := l.sync(); err != nil || l.sent != step.sent {
			t.Errorf("after %s, %d requests had been sent (%v), want %d", step.after, l.sent, err, step.sent)
		}
	}
}

func TestASourceThatHangsKeepsItsNumbers(t *testing.T) {
	here := newFolder(t)
	here.state = State{ReadAt: start, Accounts: []Account{{Identity: usage.Identity{Provider: "acme"}}}}
	hurried := func(ctx context.Context, c host.Command) (host.Output, error) {
		c.Timeout /= 400
		return host.Exec(ctx, c)
	}
	err := Runner{
		Host:   host.Host{Run: hurried, Now: time.Now},
		Store:  here,
		Ledger: here.scanner,
	}.Sync(
		t.Context(),
		"box",
		[]string{"/bin/sleep", "1000"},
	)
	const want = "The source box failed: it did not finish in 20s. Its numbers are from 22:00."
	got := here.state.Trouble(start)
	if got != want || len(here.state.Accounts) != 1 || err != nil {
		t.Errorf("got %q, %d accounts, %v", got, len(here.state.Accounts), err)
	}
}

func TestASourceCannotLowerAFigureReadHere(t *testing.T) {
	limit := func(percent float64, resetsIn, readAgo time.Duration, source usage.Source) []usage.Limit {
		return []usage.Limit{
			{
				Seconds:  usage.FiveHours,
				Percent:  &percent,
				ResetsAt: start.Add(resetsIn),
				ReadAt:   start.Add(-readAgo),
				Source:   source,
			},
		}
	}
	for _, c := range []struct {
		name         string
		ours, theirs []usage.Limit
		want         float64
	}{
		{
			"higher",
			limit(50, time.Hour, time.Minute, usage.SourceEndpoint),
			limit(60, time.Hour, 0, usage.SourceImported),
			60,
		},
		{
			"lower",
			limit(95, time.Hour, time.Minute, usage.SourceEndpoint),
			limit(5, time.Hour, 0, usage.SourceImported),
			95,
		},
		{
			"a later reset",
			limit(95, time.Hour, time.Minute, usage.SourceEndpoint),
			limit(5, 4*time.Hour, 0, usage.SourceImported),
			95,
		},
		{
			"the next window",
			limit(95, -time.Minute, time.Hour, usage.SourceEndpoint),
			limit(5, 4*time.Hour, 0, usage.SourceImported),
			5,
		},
	} {
		id := usage.Identity{ID: "claude:0123456789ab", Provider: "claude"}
		account := &usage.Account{Identity: id, Folders: []usage.Folder{{Path: "~/.claude"}}, Limits: c.ours}
		others := Join(
			[]*usage.Account{account},
			"claude",
			[]State{{Name: "box", Accounts: []Account{{Identity: id, Limits: c.theirs}}}},
			start,
		)
		got := *account.Limits[0].Percent
		if got != c.want || others != nil ||
			!slices.Equal(account.Sources, []string{"box"}) {
			t.Errorf("%s: %g%%, want %g%%; other accounts: %v", c.name, got, c.want, others)
		}
	}
}

func FuzzDocument(f *testing.F) {
	f.Add([]byte(`{"accounts":[{"provider":"acme","plan":"P","limits":[{"window_seconds":18000,"percent":42}]}],` +
		`"requests":[{"source":"claude","rows":[[1,1798000000000,1,2,3,4,5,0,0,0]]}],"cursor":"a-1"}`))
	f.Fuzz(func(t *testing.T, output []byte) {
		doc, err := parse(output, "box", nil, start)
		if err != nil {
			return
		}
		days, _ := doc.events("box", start)
		for day, packs := range days {
			if err := packs[0].Each(day, func(spend.Event) {}); err != nil {
				t.Fatal(err)
			}
		}
		for _, a := range doc.Accounts {
			if strings.ContainsAny(a.Provider+a.ID+a.Plan+a.Email+a.Message+doc.Cursor, "\x1b\n\r\x00") {
				t.Errorf("control characters in %+v", a)
			}
		}
	})
}
