package ledger_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"brimline/app/provider"
	"brimline/app/spend"
	"brimline/app/spend/ledger"
)

// running gives the quick scans of a process that keeps running.
func (f *fixture) running() (scan func()) {
	scanner := ledger.Scanner{Providers: provider.Fixed(f.log), Store: f.store, Now: func() time.Time { return noon }}
	return func() {
		f.Helper()
		if _, err := scanner.Scan(f.Context(), f.accounts, f.settings, false); err != nil {
			f.Fatal(err)
		}
	}
}

// logHistory logs one token in each of so many sessions, spread over that time.
func (f *fixture) logHistory(sessions int, over time.Duration) {
	for i := range sessions {
		f.logReply(uint64(i), over/time.Duration(sessions)*time.Duration(i), 1)
		f.log.events[i].Label = &spend.Label{
			Account: "ann",
			Session: fmt.Sprint("s", i),
			Project: fmt.Sprint("p", i%300),
		}
	}
}

func (f *fixture) files() map[string]fs.FileInfo {
	files := map[string]fs.FileInfo{}
	_ = filepath.Walk(f.dir.Path(), func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			files[path] = info
		}
		return nil
	})
	return files
}

func TestAReplyWritesLittleHoweverLargeTheLedger(t *testing.T) {
	f := newFixture(t)
	f.logHistory(6000, 72*time.Hour)
	scan := f.running()
	scan()
	before := f.files()
	f.logReply(1e6, time.Second, 10)
	scan()
	written := int64(0)
	for path, now := range f.files() {
		old := before[path]
		if old == nil || !os.SameFile(old, now) {
			written += now.Size()
		} else {
			written += now.Size() - old.Size()
		}
	}
	if written > 4000 {
		t.Errorf("%d bytes were written", written)
	}
	f.expectStored(6010)
}

func TestAnswersFollowRepliesThatComeGrowAndMove(t *testing.T) {
	f := newFixture(t)
	random := rand.New(rand.NewPCG(20, 1))
	const history = 1500
	f.logHistory(history, 24*time.Hour)
	outputs := map[uint64]int64{}
	scan := f.running()
	for round := range 230 { // enough to outgrow the amendment, the changes and the cursors' file
		for range 3 {
			key := history + random.Uint64N(600)
			output := 1 + random.Int64N(100)
			f.logReply(key, time.Duration(random.IntN(600))*time.Minute, output)
			f.log.events[len(f.log.events)-1].Label.Session = fmt.Sprint("new", random.IntN(1+round/3))
			outputs[key] = max(outputs[key], output)
		}
		scan()
		if round%10 != 9 {
			continue
		}
		want := int64(history)
		for output := range maps.Values(outputs) {
			want += output
		}
		result, err := ledger.Read(f.store, ledger.Need{DetailDays: 30, Sessions: true}, noon)
		f.expect(result, err, want)
		f.expectStored(want)
		var inDay, inSessions, last int64
		err = f.store.ReadDay(spend.DayOf(noon), func(e spend.Event) {
			if e.At < last {
				t.Fatal("the day is out of order")
			}
			inDay = inDay + e.Output
			last = e.At
		})
		for _, session := range result.Sessions {
			inSessions += session.Output
		}
		today := want - history/2 + 1
		if err != nil || inDay != today || inSessions != today {
			t.Fatalf(
				"round %d: %d tokens in the day (%v) and %d in its sessions, want %d",
				round,
				inDay,
				err,
				inSessions,
				today,
			)
		}
	}
	cursors, _ := filepath.Glob(f.dir.Path("ledger", "cursors", "*"))
	data, _ := os.ReadFile(cursors[0])
	if strings.Count(string(data), "version") > 50 {
		t.Error("outdated cursors are kept")
	}
	f.scan()
	if f.log.read != len(f.log.events) {
		t.Errorf("%d events were read, want each of the %d once", f.log.read, len(f.log.events))
	}
}

func TestADamagedAmendmentIsSetAsideAndCountedAgain(t *testing.T) {
	f := newFixture(t)
	f.logHistory(1000, time.Hour)
	f.scan()
	f.log.events = nil // the logs are deleted, so the day file must stay
	_ = f.store.ForgetCursors()
	f.logReply(1e6, time.Second, 10)
	f.scan()
	if err := os.Truncate(f.dir.Path("ledger", "2027-01-02.day.new"), 20); err != nil {
		t.Fatal(err)
	}
	f.scan()
	f.expectStored(1010)
	result, _ := ledger.Read(f.store, ledger.Need{}, noon)
	if len(result.Warnings) != 1 {
		t.Errorf("warned of %q", result.Warnings)
	}
}

func TestAYearIsRightWhateverItsStoredRowsWereMadeFrom(t *testing.T) {
	f := newFixture(t)
	f.logHistory(100, 100*23*time.Hour)
	f.scan()
	expect := func(now time.Time, days int) {
		t.Helper()
		var got, want int64
		for _, e := range f.log.events {
			if spend.DayOf(time.UnixMilli(e.At).In(now.Location())) >= spend.FirstDay(now, days) {
				want += e.Output
			}
		}
		result, err := ledger.Read(f.store, ledger.Need{DetailDays: days}, now)
		for row := range result.Detail {
			got += row.Output
		}
		if err != nil || got != want {
			t.Errorf("%d tokens (%v) in %d days of %s, want %d", got, err, days, now.Location(), want)
		}
	}
	if len(f.store.DailyRows()) < 90 {
		t.Fatal("the days' rows were not stored")
	}
	for days := 31; days < 60; days += 4 {
		expect(noon, days)
		expect(noon.In(time.FixedZone("east", 11*3600)), days)
	}
	stale, _ := os.ReadFile(f.dir.Path("spend", "daily.rows"))
	f.logReply(1e6, 50*24*time.Hour, 1000)
	f.scan()
	for _, content := range [][]byte{stale, stale[:len(stale)/2]} {
		if err := f.dir.WriteFile("spend/daily.rows", content); err != nil {
			t.Fatal(err)
		}
		expect(noon, 365)
	}
}

func TestAReplyIsKeptWhicheverOfItsWritesFails(t *testing.T) {
	const writes = 3 // the amendment, the cursor and the summary's changes
	for attempt := range 2 * writes {
		t.Run("", func(t *testing.T) {
			f := newFixture(t)
			allowed := attempt / 2
			killed := attempt%2 == 0
			f.logHistory(1000, time.Hour)
			store := failingStore{f.store, make(chan struct{}, 100)}
			scanner := ledger.Scanner{
				Providers: provider.Fixed(f.log),
				Store:     store,
				Now:       func() time.Time { return noon },
			}
			scanWith := func(room int) error {
				for len(store.writes) > 0 {
					<-store.writes
				}
				for range cap(store.writes) - room {
					store.writes <- struct{}{}
				}
				_, err := scanner.Scan(t.Context(), f.accounts, f.settings, false)
				return err
			}
			first := scanWith(100)
			f.logReply(1e6, time.Second, 10)
			if err := scanWith(allowed); first != nil || !errors.Is(err, errKilled) {
				t.Fatalf("the scans ended with %v and %v", first, err)
			}
			f.expectStored(1000)
			f.logReply(1e6+1, time.Second, 100)
			if killed {
				f.scan()
			} else if err := scanWith(100); err != nil { // the disk has room again
				t.Fatal(err)
			}
			f.expectStored(1110)
		})
	}
}

// A kill can fall between saving a day whole and removing its amendment.
func TestAnAmendmentThatOutlivesItsDayFileCountsForNothing(t *testing.T) {
	f := newFixture(t)
	f.logHistory(1000, time.Hour)
	f.scan()
	f.logReply(1e6, time.Second, 10)
	f.scan()
	const name = "ledger/2027-01-02.day.new"
	amendment, err := os.ReadFile(f.dir.Path(name))
	if err != nil {
		t.Fatal(err)
	}
	f.logReply(1e6, time.Second, 20)
	for key := range uint64(600) {
		f.logReply(2e6+key, time.Second, 1)
	}
	f.scan()
	f.log.events = nil // the logs are deleted
	if err := f.dir.WriteFile(name, amendment); err != nil {
		t.Fatal(err)
	}
	f.scan()
	f.expectStored(1620)
}
