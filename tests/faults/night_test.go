package faults_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/agent"
	"brimline/app/service"
	"brimline/app/usage"
	"brimline/cli"
	"brimline/tests/faults/disk"
	"brimline/tests/harness"
)

// withWallet is Claude's answer for a plan with extra usage on.
func withWallet(fiveHour harness.Window, cents int) string {
	return fmt.Sprintf(
		`{"five_hour":{"utilization":%g,"resets_at":%q},"extra_usage":{"is_enabled":true,"monthly_limit":100000,`+
			`"used_credits":%d}}`,
		fiveHour.Percent,
		fiveHour.ResetsAt.Format(time.RFC3339),
		cents,
	)
}

// nightUser has a source, a wallet and a `claude` to run. Each step charges a dollar, and gives the source a request.
type nightUser struct {
	*user
	steps int
}

func newNightUser(h *harness.Home) *nightUser {
	u := &nightUser{user: newUser(h)}
	u.Exec("#!/bin/sh\necho ran\n", "/bin/sh", "-c", "cat >claude && chmod 700 claude")
	u.Configure(`{"sources": {"devbox": {"command": ["cat", "export.json"]}}}`)
	for range 2 {
		u.step()
		u.OK("refresh")
	}
	return u
}

func (u *nightUser) step() {
	u.steps++
	u.Providers.Handle(harness.ClaudeUsage, harness.Reply(200, withWallet(u.used(40), 100*u.steps)))
	var rows []string
	for i := range u.steps {
		rows = append(
			rows,
			fmt.Sprintf("[%d,%d,0,0,0,0,1,0,0,0]", i+1, u.fiveHour.ResetsAt.AddDate(0, 0, -40-i%3).UnixMilli()),
		)
	}
	u.Write(
		"export.json",
		`{"accounts":[],"requests":[{"source":"claude","model":"claude-opus-5-5","rows":[`+strings.Join(
			rows,
			",",
		)+`]}]}`,
	)
	_ = os.Remove(u.Data("budget.json")) // or only the first ten steps would ask
}

// run takes the readings itself, so that no daemon outlives the job.
func (u *nightUser) run() harness.Result {
	daemon := u.startDaemon()
	defer daemon.Signal(syscall.SIGKILL)
	return u.Run("run", "--need", "5", "--", u.Path("claude"))
}

const (
	importedTokens = `rows.#(machine=="devbox").output`
	charged        = "plans.0.charged.amount"
)

func (u *nightUser) expectAll(steps int) {
	u.T.Helper()
	expectJSON(u.T, u.OK("spend", "--by", "machine", "--days", "60", "--json"), importedTokens, fmt.Sprint(steps))
	expectJSON(u.T, u.OK("breakdown", "--json"), "confidence", "medium") // "low" without a stored window
}

func TestTheFilesOfANightCanBeDamagedOrNewer(t *testing.T) {
	t.Parallel()
	settled := newNightUser(harness.NewHome(t))
	harness.Contains(t, settled.run().Stdout, "ran")
	for name, good := range storedFiles(settled.Home) {
		if !regexp.MustCompile(`^(shares/|wallets/|sources/|guard/runs)`).MatchString(name) {
			continue
		}
		for harm, bad := range harms(good) {
			t.Run(name+"/"+harm, func(t *testing.T) {
				t.Parallel()
				u := &nightUser{user: settled.copyFor(t)}
				path := u.folder().Path(name)
				u.Write(path, bad)
				for _, command := range []string{
					"breakdown", "report", "room --need 5", "sources list", "spend --by machine --days 60",
					"refresh",
				} {
					result := u.Run(
						strings.Fields(command)...)
					if result.Code != 0 &&
						(harm != "newer" || !strings.Contains(result.Stderr, name)) {
						t.Errorf("%s: %+v", command, result)
					}
				}
				u.expect("40", "1000")
				if harm != "newer" {
					u.expectAll(settled.steps)
				} else if u.Read(path) != bad {
					t.Errorf("it was changed to %q", u.Read(path))
				}
			})
		}
	}
}

func TestAKilledWriterLosesNoChargeOrImportedRequest(t *testing.T) {
	t.Parallel()
	u := newNightUser(harness.NewHome(t))
	v := &victim{user: u.user, random: rand.New(rand.NewPCG(20, 1))}
	for landed := 0; landed < *kills && u.steps < 100**kills; {
		u.step()
		if v.killWhileWriting(12, "refresh") {
			landed++
		}
		u.OK("report")
	}
	u.step()
	u.OK("refresh")
	u.expectAll(u.steps)
	expectJSON(t, u.OK("report", "--json"), charged, fmt.Sprint(u.steps-1))
}

func TestAFullDiskLosesNothingOfANightAndStartsNoJob(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	d := disk.Mount(home)
	u := newNightUser(home)
	u.step()
	mend := d.Fill()
	for _, command := range []string{
		"refresh", "run -- " + u.Path("claude"), "guard arm --keep 50", "config set refresh_minutes 4",
		"sources remove devbox",
	} {
		result := u.Expect(4, strings.Fields(command)...)
		harness.Contains(t, result.Stderr, "no space left on device")
		harness.Lacks(t, result.Stdout, "ran\n")
	}
	u.expectAll(2)
	mend()
	u.OK("refresh")
	u.expectAll(3)
	expectJSON(t, u.OK("report", "--json"), charged, "2")
}

func TestChargesAndSharesOutliveAClockThatJumpsAndReturns(t *testing.T) {
	forEachJump(t, func(w *world, jump time.Duration) {
		for i, skew := range []time.Duration{0, 0, jump, 0} {
			w.serveWith(
				harness.Reply(
					200,
					withWallet(
						harness.Window{Percent: float64(10 * (i + 1)), ResetsAt: dawn.Add(4 * time.Hour)},
						[]int{0, 300, 400, 400}[i],
					),
				),
			)
			w.setSkew(skew)
			appendTo(w.Home, transcript, reply(fmt.Sprint(i), w.trueTime()))
			if i == 0 {
				w.start()
			}
			pass(7 * time.Minute)
		}
		w.expect("breakdown", "usedPercent", "40")
		w.expect("breakdown --by project", "rows.0.apiValueUSD", "0.08")
		// The dollar that was charged meanwhile has the wrong clock's date.
		got := gjson.Get(w.ask("report", "--json"), charged).Num
		if got != 3 && got != 4 {
			w.T.Errorf("$%v was charged", got)
		}
	})
}

func TestABudgetCountsOnWhenTheClockIsSetBack(t *testing.T) {
	simulate(t, func(w *world) {
		w.setSkew(2 * time.Hour)
		a := w.app(
			cli.Streams{},
		)
		session := agent.Session{
			AccountRef: usage.AccountRef{Provider: "claude"},
			ID:         "s-032723",
		}
		harness.Must(
			w.T,
			a.Arm(context.Background(), service.ArmRequest{Sessions: []agent.Session{session}, Budget: 5}),
		)
		w.start()
		w.setSkew(0)
		pass(time.Minute)
		appendTo(w.Home, transcript, reply("one", w.clock()))
		pass(time.Minute)
		expectJSON(w.T, w.Read(w.Data("guard/control.json")), "jobs.*.weight", "0.02")
	})
}
