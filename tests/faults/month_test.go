package faults_test

import (
	"context"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"brimline/app/service"
	"brimline/app/usage"
	"brimline/cli"
	"brimline/tests/harness"
)

var lifeHours = flag.Int("hours", 10, "how long the simulated life lasts; a month is 720")

const window = 5 * time.Hour

// footprint is what a running engine holds.
type footprint struct{ heap, goroutines, descriptors, files, bytes int }

func (w *world) footprint() footprint {
	runtime.GC()
	runtime.GC() // the second empties the pools
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	open, err := os.ReadDir("/dev/fd")
	harness.Must(w.T, err)
	f := footprint{heap: int(memory.HeapAlloc), goroutines: runtime.NumGoroutine(), descriptors: len(open)}
	harness.Must(w.T, filepath.Walk(w.Data(), func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			f.files++
			f.bytes += int(info.Size())
		}
		return err
	}))
	return f
}

// fleet works on one of three accounts for half of each day, enough to reach the guard's pause in each full window.
type fleet struct {
	*world
	inWindow [2]atomic.Int64 // replies in even and odd windows, so that a new one reads 0% from its first instant
	replies  int
}

func (f *fleet) used() harness.Window {
	return harness.Window{
		Percent:  float64(f.inWindow[time.Since(f.began)/window%2].Load()) / 2,
		ResetsAt: dawn.Add(time.Since(f.began).Truncate(window) + window),
	}
}

func (f *fleet) answer(rw http.ResponseWriter, r *http.Request) {
	const week = 7 * 24 * time.Hour
	used := f.used()
	if !strings.HasSuffix(r.Header.Get("Authorization"), "dev") {
		used.Percent = 3
	}
	harness.ClaudeReply(
		used,
		harness.Window{Percent: 30, ResetsAt: dawn.Add(time.Since(f.began).Truncate(week) + week)},
	)(rw, r)
}

func (f *fleet) live(minute int) {
	app := f.app(cli.Streams{})
	now := f.trueTime()
	hour := minute / 60
	running := time.Since(f.began) / window % 2
	f.inWindow[1-running].Store(0)
	f.with(func() { f.offline = hour%24 == 8 })
	control, err := app.Guard.GuardControl()
	harness.Must(f.T, err)
	if hour%24 >= 12 || control.EntryAt(usage.AccountRef{Provider: "claude"}).Paused(now) {
		return
	}
	f.replies++
	f.inWindow[running].Add(1)
	session := fmt.Sprint("session-", hour)
	appendTo(f.Home, ".claude/projects/-work-shop/"+session+".jsonl", reply(fmt.Sprint(minute), now))
	args := []string{"statusline"}
	cli.CalledByAgent(args)(
		f.app(
			cli.Streams{
				In:  strings.NewReader(statusInput(session, minute, f.used())),
				Out: io.Discard,
				Err: io.Discard,
			},
		),
		nil,
	)
}

// This test is not parallel, because it measures the whole process.
func TestALongLifeStaysBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fleet{world: newWorld(t)}
		f.SignInClaude(".claude-work", "bob", dawn.AddDate(1, 0, 0))
		f.SignInClaude(".claude-side", "cam", dawn.AddDate(1, 0, 0))
		f.moveTo("Europe/Berlin")
		f.serveWith(f.answer)
		f.Install("brimline", "")
		f.ask("connect", "claude", "--guard", "--yes")
		harness.Must(t, f.app(cli.Streams{}).Arm(context.Background(), service.ArmRequest{}))
		f.start()
		var first, last footprint
		for minute := range *lifeHours * 60 {
			f.live(minute)
			pass(time.Minute)
			hours := (minute + 1) / 60
			if (minute+1)%60 != 0 {
				continue
			}
			last = f.footprint()
			if hours == 1 {
				first = last
			}
			if hours == 1 || hours%120 == 0 || hours == *lifeHours {
				t.Logf("hour %d: %+v", hours, last)
			}
			days := hours/24 + 2 // at most, on the calendar
			if last.goroutines > first.goroutines || last.descriptors > first.descriptors ||
				last.heap > first.heap+1<<20 ||
				last.bytes > first.bytes+days*100<<10 ||
				last.files > first.files+16+days*28 {
				t.Fatalf("grew from %+v to %+v in %d hours", first, last, hours)
			}
		}
		told := strings.Join(f.told(), "\n")
		t.Logf(
			"%d replies, %d requests, %d notices, %d pauses",
			f.replies,
			f.sent(),
			len(f.told()),
			strings.Count(told, "agents paused"),
		)
		harness.Contains(t, told, "5h 80% used", "agents paused", "the pause is over", "5h has reset")
		f.expect("spend --by account --days 400", "rows.0.requests", fmt.Sprint(f.replies))
		budget := 3 * (10 + *lifeHours*3600/150)
		if f.sent() > budget || len(f.warnings) > 0 {
			t.Errorf("%d requests with a budget of %d; warnings: %v", f.sent(), budget, f.warnings)
		}
	})
}
