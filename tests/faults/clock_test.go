package faults_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"brimline/app/agent"
	"brimline/app/guard"
	"brimline/app/service"
	"brimline/app/usage"
	"brimline/cache"
	"brimline/cli"
	"brimline/tests/harness"
)

const year = 365 * 24 * time.Hour

func forEachJump(t *testing.T, test func(w *world, jump time.Duration)) {
	t.Parallel()
	for _, jump := range []time.Duration{
		-3 * year, -7 * time.Hour, -90 * time.Second, 2 * time.Hour, 7 * time.Hour, 3 * year,
	} {
		t.Run(jump.String(), func(t *testing.T) { simulate(t, func(w *world) { test(w, jump) }) })
	}
}

func (w *world) history(from, to time.Time) usage.Series {
	folder := w.app(cli.Streams{}).Limits
	snapshot, err := folder.Snapshot()
	harness.Must(w.T, err)
	history, err := folder.History(snapshot.Accounts[0].ID, from, to)
	harness.Must(w.T, err)
	return *history.Of(usage.Limit{Seconds: usage.FiveHours})
}

func TestLimitsHistoryAndLedgerFollowAClockThatJumpsAndReturns(t *testing.T) {
	forEachJump(t, func(w *world, jump time.Duration) {
		for i, skew := range []time.Duration{0, jump, 0} {
			w.serve(float64(40 + i))
			w.setSkew(skew)
			appendTo(w.Home, transcript, reply(fmt.Sprint(i), w.trueTime()))
			if i == 0 {
				w.start()
			}
			pass(7 * time.Minute)
			w.expect("accounts", firstPercent, fmt.Sprint(40+i))
			w.expect("accounts", "accounts.0.stale", "false")
			if skew.Abs() > year {
				w.expect("spend", monthTokens, "0")
			}
		}
		w.expect("spend", monthTokens, "3000")
		w.expect("accounts", "accounts.0.limits.0.resets_at", "2027-03-28T03:00:00Z")
		series := w.history(dawn.Add(-24*time.Hour), dawn.Add(24*time.Hour))
		first := slices.Index(series.Percent, 40)
		if !slices.IsSorted(series.Times) || !slices.Contains(series.Percent, 42) ||
			series.Times[first] != dawn.Unix() {
			w.T.Errorf("history: %v at %v", series.Percent, series.Times)
		}
		if w.sent() > 7 || len(w.warnings) > 0 {
			w.T.Errorf("%d requests in 21 minutes; warnings: %v", w.sent(), w.warnings)
		}
	})
}

func TestARefreshRightAfterAJumpGivesTheNewFigure(t *testing.T) {
	forEachJump(t, func(w *world, jump time.Duration) {
		w.ask("refresh")
		w.serve(55)
		w.setSkew(jump)
		w.ask("refresh")
		w.expect("accounts", firstPercent, "55")
	})
}

func TestAJumpSendsNoRefusedTokenAgain(t *testing.T) {
	forEachJump(t, func(w *world, jump time.Duration) {
		w.serveWith(harness.Reply(401, `{}`))
		w.start()
		for _, skew := range []time.Duration{jump, 0} {
			w.setSkew(skew)
			pass(11 * time.Minute)
		}
		if w.sent() != 1 {
			w.T.Errorf("%d requests", w.sent())
		}
	})
}

func TestThePauseAndTheLastAlertAreRightOnceTheClockIs(t *testing.T) {
	forEachJump(t, func(w *world, jump time.Duration) {
		w.serve(92)
		harness.Must(w.T, w.app(cli.Streams{}).Arm(context.Background(), service.ArmRequest{}))
		w.start()
		for _, skew := range []time.Duration{0, jump, 0} {
			w.setSkew(skew)
			pass(6 * time.Minute)
			// Only a clock that shows the reset to be just past lets work go on.
			if skew != 7*time.Hour {
				w.expect("guard status", "state", string(guard.StatePause))
			}
		}
		w.expect("guard status", "resume_at", "2027-03-28T03:01:00Z")
		alerts := slices.DeleteFunc(w.told(), func(title string) bool { return !strings.Contains(title, "5h") })
		want := []string{"Claude: 5h 92% used"}
		if jump > 4*time.Hour { // to the machine this looks like sleeping through the reset
			want = append(want, "Claude: 5h has reset", want[0])
		}
		if !slices.Equal(alerts, want) {
			w.T.Errorf("told %q", w.told())
		}
	})
}

func TestASessionThatArmedItselfStaysGuardedThroughAJump(t *testing.T) {
	forEachJump(t, func(w *world, jump time.Duration) {
		w.Configure(`{"guard": {"mode": "stop"}}`)
		arm := func(id string) {
			session := agent.Session{AccountRef: usage.AccountRef{Provider: "claude"}, ID: id}
			harness.Must(
				w.T,
				w.app(cli.Streams{}).Arm(context.Background(), service.ArmRequest{Sessions: []agent.Session{session}}),
			)
		}
		arm("a")
		writer, err := w.app(cli.Streams{}).Dir.Take(cache.RoleWriter) // or the hook would start one
		harness.Must(w.T, err)
		defer writer.Release()
		w.start()
		w.setSkew(jump)
		arm("b")
		for _, skew := range []time.Duration{jump, 0} {
			w.setSkew(skew)
			w.serveWith(
				harness.ClaudeReply(
					harness.Window{Percent: 92, ResetsAt: w.clock().Add(time.Hour)},
					harness.Window{Percent: 10},
				),
			)
			pass(12 * time.Minute)
			var answer strings.Builder
			for range 2 { // the first call after years of silence has the account watched again
				cli.CalledByAgent(
					[]string{"hook"},
				)(
					w.app(cli.Streams{In: strings.NewReader(toolCall), Out: &answer}),
					[]string{"claude"},
				)
				pass(time.Minute)
			}
			harness.Contains(w.T, answer.String(), `"deny"`)
		}
	})
}

func TestASignInUnderAClockThatWasAheadStillGetsItsStatusLine(t *testing.T) {
	simulate(t, func(w *world) {
		w.Configure(`{"read_tokens": false}`)
		w.setSkew(3 * year)
		w.start()
		w.SignInClaude(".claude", "bob", dawn.AddDate(50, 0, 0))
		pass(2 * time.Minute)
		w.setSkew(0)
		pass(2 * time.Minute)
		harness.Must(
			w.T,
			w.app(
				cli.Streams{},
			).Limits.LeavePassiveReading(
				"a",
				usage.PassiveReading{Provider: "claude", Folder: "~/.claude", Reading: usage.Reading{
					Source: usage.SourceStatusLine,
					At:     w.clock(),
					Limits: []usage.Limit{{Seconds: usage.FiveHours, Percent: new(12.0)}},
				}},
			),
		)
		pass(5 * time.Second)
		w.expect("accounts", firstPercent, "12")
	})
}

func TestDaylightSavingAndANewZoneMoveTheDayAndNothingElse(t *testing.T) {
	simulate(t, func(w *world) {
		w.moveTo("Europe/Berlin")
		w.serve(92)
		w.Install("brimline", "")
		w.ask("connect", "claude", "--guard")
		// 23:30 and 00:00 in Berlin; 07:30 and 08:00 in Tokyo.
		appendTo(w.Home, transcript, reply("late", dawn.Add(-30*time.Minute))+reply("early", dawn))
		harness.Must(w.T, w.app(cli.Streams{}).Arm(context.Background(), service.ArmRequest{}))
		w.setSkew(110 * time.Minute)
		w.start()
		for _, stop := range []struct{ zone, today, reset string }{
			{"Europe/Berlin", "1000", "05:00"},
			{"Asia/Tokyo", "2000", "12:00"},
			{"America/Los_Angeles", "2000", "20:00"},
			{"UTC", "0", "03:00"},
		} {
			w.moveTo(stop.zone)
			w.expect("spend", todayTokens, stop.today) // before the engine has noticed
			pass(15 * time.Minute)
			w.expect("spend", todayTokens, stop.today)
			w.expect("spend", monthTokens, "2000")
			harness.Contains(w.T, w.ask("guard", "status"), "PAUSE", stop.reset)
		}
		w.expect("accounts", "accounts.0.limits.0.resets_in_seconds", "4200")
		points := len(w.history(dawn, w.clock()).Times)
		if w.sent() != 13 || points < 12 || len(w.told()) != 2 {
			w.T.Errorf("in an hour: %d requests, %d points of history, told %q", w.sent(), points, w.told())
		}
	})
}
