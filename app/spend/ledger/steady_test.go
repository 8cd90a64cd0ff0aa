package ledger_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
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

// written is how many bytes this process has passed to write.
func written(t *testing.T) (bytes int64) {
	counts, err := os.ReadFile("/proc/self/io")
	if err != nil {
		t.Skip("needs Linux's /proc/self/io")
	}
	_, after, _ := strings.Cut(string(counts), "wchar: ")
	_, _ = fmt.Sscan(after, &bytes)
	return bytes
}

// This test is not parallel, since it counts the writes of the whole process.
func TestAReplyWritesLittleHoweverLargeTheLedger(t *testing.T) {
	f := fixtureFor(t)
	f.logHistory(6000, 72*time.Hour)
	scan := f.running()
	scan()
	before := written(t)
	f.logReply(1e6, time.Second, 10)
	f.log.events[6000].Label.Session = "s1"
	scan()
	bytes := written(t) - before
	t.Logf("%d bytes were written", bytes)
	if bytes == 0 || bytes > 100_000 {
		t.Errorf("%d bytes were written", bytes)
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
	for round := range 100 { // enough to outgrow the summary's changes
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
		err = ledger.Joined{Reader: f.store}.ReadDay(spend.DayOf(noon), func(e spend.Event) {
			if e.At < last {
				t.Fatal("the day is out of order")
			}
			inDay += e.Output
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
	f.scan()
	if f.log.read != len(f.log.events) {
		t.Errorf("%d events were read, want each of the %d once", f.log.read, len(f.log.events))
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
	for days := 31; days < 60; days += 4 {
		expect(noon, days)
		expect(noon.In(time.FixedZone("east", 11*3600)), days)
	}
	f.logReply(1e6, 50*24*time.Hour, 1000)
	f.scan()
	expect(noon, 365)
}

func TestAReplyIsKeptWhicheverOfItsWritesFails(t *testing.T) {
	const writes = 2 // the transaction and the summary's changes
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
