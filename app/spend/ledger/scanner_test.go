package ledger_test

import (
	"context"
	"errors"
	"os"
	"sync"
	"testing"
	"time"

	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/spend"
	"brimline/app/spend/ledger"
	"brimline/app/usage"
	"brimline/cache"
	"brimline/cache/ledgerstore"
)

var noon = time.Date(2027, time.January, 2, 12, 0, 0, 0, time.UTC)

// fakeLog is a provider with one log, whose cursor counts events.
type fakeLog struct {
	provider.Provider
	events []spend.Event
	read   int // events handed out so far
}

func (*fakeLog) Info() usage.ProviderInfo       { return usage.ProviderInfo{ID: "fake"} }
func (l *fakeLog) Logs(usage.Folder) spend.Logs { return l }

func (*fakeLog) SignIns(context.Context, config.Settings) []provider.SignIn { return nil }

func (l *fakeLog) Look(_ time.Time, _ bool, wanted func(id, stamp uint64) bool) spend.Listing {
	size := len(l.events)
	if size == 0 || !wanted(1, uint64(size)) {
		return spend.Listing{Complete: true}
	}
	read := func(_ context.Context, from spend.Start) (spend.Findings, error) {
		found := spend.Findings{Cursor: spend.Cursor{Offset: int64(size)}, Events: map[spend.Day]*spend.Packer{}}
		for _, e := range l.events[from.Cursor.Offset:] {
			if found.Events[e.UTCDay()] == nil {
				found.Events[e.UTCDay()] = &spend.Packer{}
			}
			found.Events[e.UTCDay()].Add(e)
			l.read++
		}
		return found, nil
	}
	return spend.Listing{
		Complete: true,
		Files:    []spend.LogFile{{ID: 1, Stamp: uint64(size), Size: int64(size), Read: read}},
	}
}

// failingStore lets a number of writes through, and fails the rest, as a killed process would.
type failingStore struct {
	ledgerstore.Store
	writes chan struct{}
}

var errKilled = errors.New("killed")

func (s failingStore) write(do func() error) error {
	select {
	case s.writes <- struct{}{}:
		return do()
	default:
		return errKilled
	}
}

// Update fails at the last moment, when the whole change has been made but not committed.
func (s failingStore) Update(change func(ledger.Tx) error) error {
	return s.Store.Update(func(tx ledger.Tx) error {
		if err := change(tx); err != nil {
			return err
		}
		return s.write(func() error { return nil })
	})
}

func (s failingStore) KeepCopy(now time.Time, force bool) error {
	return s.write(func() error { return s.Store.KeepCopy(now, force) })
}

func (s failingStore) SaveSpendSummary(summary spend.Summary, basis spend.Basis) (edition uint64, err error) {
	if err := s.write(func() error { return nil }); err != nil {
		return 0, err
	}
	return s.Store.SaveSpendSummary(summary, basis)
}

func (s failingStore) SaveSpendChanges(changes spend.Summary, basis spend.Basis, edition uint64) error {
	return s.write(func() error { return s.Store.SaveSpendChanges(changes, basis, edition) })
}

type fixture struct {
	*testing.T
	dir      cache.Dir
	log      *fakeLog
	store    ledgerstore.Store
	accounts []usage.Account
	settings config.Settings
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	return fixtureFor(t)
}

func fixtureFor(t *testing.T) *fixture {
	dir := cache.Open(host.Host{Home: t.TempDir()})
	return &fixture{
		T:     t,
		dir:   dir,
		log:   &fakeLog{},
		store: ledgerstore.New(dir, nil),
		accounts: []usage.Account{
			{Identity: usage.Identity{ID: "ann", Provider: "fake"}, Folders: []usage.Folder{{Path: "~/.fake"}}},
		},
		settings: config.Settings{Providers: map[string]bool{"fake": true}},
	}
}

func (f *fixture) logReply(key uint64, ago time.Duration, output int64) {
	f.log.events = append(
		f.log.events,
		spend.Event{
			Key:    key,
			At:     noon.Add(-ago).UnixMilli(),
			Label:  &spend.Label{Account: "ann"},
			Tokens: spend.Tokens{Output: output},
		},
	)
}

// scanInto is the first scan of a process that has just started.
func (f *fixture) scanInto(store ledger.Store) (usage.LogUpdate, error) {
	scanner := ledger.Scanner{Providers: provider.Fixed(f.log), Store: store, Now: func() time.Time { return noon }}
	return scanner.Scan(f.Context(), f.accounts, f.settings, true)
}

func (f *fixture) scan() usage.LogUpdate {
	f.Helper()
	update, err := f.scanInto(f.store)
	if err != nil {
		f.Fatal(err)
	}
	return update
}

func (f *fixture) expect(result ledger.Result, err error, output int64) {
	f.Helper()
	var total spend.Total
	for _, row := range result.Overview.Rows {
		total.Add(row.Total)
	}
	if err != nil || total.Output != output {
		f.Errorf("%d tokens (%v), want %d", total.Output, err, output)
	}
}

func (f *fixture) expectStored(output int64) {
	f.Helper()
	result, err := ledger.Read(f.store, ledger.Need{}, noon)
	f.expect(result, err, output)
}

func TestAReplyCountsOnceAtItsFullestSize(t *testing.T) {
	f := newFixture(t)
	f.logReply(1, time.Minute, 3)
	f.scan()
	f.logReply(1, time.Minute, 50)
	f.logReply(1, time.Minute, 3)
	f.scan()
	f.expectStored(50)
	if f.log.read != 3 {
		t.Errorf("%d events were read, want each of the 3 once", f.log.read)
	}
}

func TestOnlyNewRepliesOfTheLastHourAreReported(t *testing.T) {
	f := newFixture(t)
	f.logReply(1, 2*time.Hour, 1)
	f.logReply(2, time.Minute, 1)
	got := f.scan().Replies
	if len(got) != 1 || got[0].Account != "ann" || !got[0].At.Equal(noon.Add(-time.Minute)) {
		t.Errorf("got %+v, want Ann's reply of a minute ago", got)
	}
	f.logReply(2, time.Minute, 1)
	got = f.scan().Replies
	if len(got) != 0 {
		t.Errorf("a copy was reported as %+v", got)
	}
}

func TestAScanThatStopsAtAnyWriteLosesNothing(t *testing.T) {
	const writes = 3 // the transaction, the summary and the copy
	for allowed := range writes {
		t.Run("", func(t *testing.T) {
			f := newFixture(t)
			f.logReply(1, 48*time.Hour, 1)
			f.logReply(2, time.Hour, 10)
			if _, err := f.scanInto(failingStore{f.store, make(chan struct{}, allowed)}); !errors.Is(err, errKilled) {
				t.Fatalf("the scan ended with %v after %d writes", err, allowed)
			}
			f.scan()
			f.expectStored(11)
		})
	}
}

func TestADeletedDatabaseIsRestored(t *testing.T) {
	f := newFixture(t)
	f.logReply(1, time.Hour, 1)
	f.scan()
	if err := os.Remove(f.dir.Path("ledger", "ledger.db")); err != nil {
		t.Fatal(err)
	}
	f.logReply(2, time.Hour, 10)
	f.scan()
	f.expectStored(11)
}

func TestALiveReadAddsToTheLedgerAndStoresNothing(t *testing.T) {
	f := newFixture(t)
	f.logReply(1, time.Hour, 1)
	f.scan()
	f.logReply(2, time.Hour, 10)
	result, err := ledger.Live{
		Providers: provider.Fixed(f.log),
		Store:     f.store,
	}.Read(
		t.Context(),
		f.accounts,
		f.settings,
		ledger.Need{},
		noon,
	)
	f.expect(result, err, 11)
	f.expectStored(1)
}

// overtakenStore lets another writer work once, after a scan has opened the ledger and before it looks at the logs.
type overtakenStore struct {
	ledgerstore.Store
	overtake func()
}

func (s overtakenStore) TakeNamedLogs() []spend.NamedLog {
	s.overtake()
	return s.Store.TakeNamedLogs()
}

// Two writers overlap for a moment when the folder is deleted, and the lock with it.
func TestAScanThatAnotherWriterOvertookKeepsItsTotals(t *testing.T) {
	f := newFixture(t)
	f.logReply(1, time.Minute, 1000)
	_, err := f.scanInto(overtakenStore{Store: f.store, overtake: sync.OnceFunc(func() { f.scan() })})
	if err != nil {
		t.Fatal(err)
	}
	f.expectStored(1000)
}
