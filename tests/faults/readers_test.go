package faults_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/guard"
	"brimline/cache/guardstore"
	"brimline/cache/limitstore"
	"brimline/tests/harness"
)

func TestFiftyReadersDuringWritesGetWholeAnswersThatNeverGoBack(t *testing.T) {
	t.Parallel()
	u := newUser(harness.NewHome(t))
	serve := func(n int) (percent float64) {
		percent = float64(100+n) / 100
		u.Providers.Handle(
			harness.ClaudeUsage,
			harness.ClaudeReply(u.used(percent), harness.Used(percent, 100*time.Hour)),
		)
		return percent
	}
	serve(1)
	harness.Must(t, guardstore.New(u.folder()).ChangeArming(func(a *guard.Arming) { a.ArmAll("") }))
	daemon := u.startDaemon()
	questions := []struct{ command, figure, twin string }{
		{"accounts", firstPercent, "accounts.0.limits.1.percent"},
		{"status", "lanes.0.windows.0.usedPercent", "lanes.0.windows.1.usedPercent"},
		{"spend", monthTokens, "total.tokens.week"},
		{"spend --live --by account", monthTokens, "rows.0.output"},
		{"spend --by account", monthTokens, "rows.0.output"},
	}
	var readers sync.WaitGroup
	for i := range 50 {
		readers.Go(func() {
			q := questions[i%len(questions)]
			last := 1.0
			for range 8 {
				result := u.Run(append(strings.Fields(q.command), "--json")...)
				figure := gjson.Get(result.Stdout, q.figure).Float()
				twin := gjson.Get(result.Stdout, q.twin).Float()
				if result.Code != 0 || figure < last || twin != figure {
					t.Errorf("%s gave %v and %v after %v: %s", q.command, figure, twin, last, result.Stderr)
				}
				last = figure
			}
		})
	}
	finished := make(chan struct{})
	go func() { readers.Wait(); close(finished) }()
	for n := 2; ; n++ {
		percent := serve(n)
		u.Pipe(statusInput("a", n, u.used(0)), "statusline")
		appendTo(u.Home, transcript, reply(fmt.Sprint(n), time.Now()))
		_ = os.Remove(u.Data("budget.json")) // or only the first ten rounds would ask
		request, err := limitstore.New(u.folder()).RequestRefresh()
		harness.Must(t, err)
		harness.Eventually(t, "a reading", func() bool { return limitstore.New(u.folder()).RefreshAnswered(request) })
		select {
		case <-finished:
			u.expect(fmt.Sprint(percent), fmt.Sprint(n*1000))
			harness.Lacks(t, daemon.Output(), "DATA RACE")
			return
		default:
		}
	}
}

func TestASessionThatLagsDoesNotReplaceAnothersHigherFigure(t *testing.T) {
	t.Parallel()
	u := newUser(harness.NewHome(t))
	u.Configure(`{"read_tokens": false}`)
	u.Pipe(statusInput("ahead", 1, u.used(61)), "statusline")
	u.Pipe(statusInput("behind", 1, u.used(55)), "statusline")
	u.OK("refresh")
	u.expect("61", "1000")
}
