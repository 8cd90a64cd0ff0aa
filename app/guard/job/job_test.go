package job_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"brimline/app/agent"
	"brimline/app/engine/observer"
	"brimline/app/forecast"
	"brimline/app/guard/job"
	"brimline/app/host"
	"brimline/app/usage"
)

var evening = time.Date(2027, 1, 4, 22, 0, 0, 0, time.UTC)

// desk feeds one job's replies to a counter.
type desk struct {
	counter *job.Counter
	job     job.Job
	counts  map[string]job.Count
}

func newDesk() *desk {
	ref := usage.AccountRef{Provider: "claude"}
	d := &desk{job: job.Job{AccountRef: ref, Run: true, Budget: 5, Started: evening, Unsettled: true}}
	d.job.Join(usage.ShortHash("s"), ref, job.Agent{Session: "s"})
	d.restart()
	return d
}

func (d *desk) restart() { d.counter = job.NewCounter(forecast.NewLearner(nil)) }

// reply counts one reply of a dollar.
func (d *desk) reply(now time.Time) job.Count {
	account := usage.Account{
		Identity: usage.Identity{ID: "a", Provider: "claude"},
		Folders:  []usage.Folder{{Path: "~/.claude", Default: true}},
	}
	d.counts, _ = d.counter.Count(map[string]job.Job{"j": d.job}, d.counts, observer.Input{
		Now:        now,
		LogsReadAt: now,
		Accounts:   []usage.NamedAccount{{Account: account}},
		Replies:    []usage.Reply{{Account: "a", Session: "s", At: now, Weight: 1}},
	})
	return d.counts["j"]
}

func TestNoReplyIsLostToTheClockOrToARestart(t *testing.T) {
	for _, jump := range []time.Duration{0, -time.Minute, -3 * time.Hour, 3 * time.Hour, -400 * 24 * time.Hour} {
		for _, restart := range []bool{false, true} {
			d := newDesk()
			now := evening
			for i := range 6 {
				now = now.Add(10 * time.Second)
				if i == 3 {
					now = now.Add(jump)
				}
				if i == 3 && restart {
					d.restart()
				}
				got := d.reply(now)
				if math.Abs(got.Weight-float64(i+1)) > 1e-9 || !got.Fresh(now) {
					t.Errorf("jump %v, restart %t: after %d replies, %+v", jump, restart, i+1, got)
				}
			}
		}
	}
}

func TestACountWithALongGapIsPartial(t *testing.T) {
	d := newDesk()
	d.reply(evening.Add(time.Minute))
	d.restart()
	if !d.reply(evening.Add(2 * time.Hour)).Partial {
		t.Error("two hours went unread, and the count is taken for whole")
	}
}

func TestOutcomes(t *testing.T) {
	ended := func(kinds ...agent.EndingKind) (sessions []job.Session) {
		for _, kind := range kinds {
			sessions = append(sessions, job.Session{Ending: agent.Ending{Kind: kind}})
		}
		return sessions
	}
	for _, c := range []struct {
		what     string
		exit     *host.Ending
		sessions []job.Session
		want     job.Outcome
	}{
		{"a wrapper hides a limit", &host.Ending{}, ended(agent.EndedAtLimit, agent.EndedWithAnswer), "limit"},
		{"a wrapper hides an error", &host.Ending{}, ended(agent.EndedInError), "failed"},
		{"a wrapper hides a kill", &host.Ending{}, ended(agent.EndedMidTurn), "interrupted"},
		{"a wrapper fails afterwards", &host.Ending{Code: 2}, ended(agent.EndedWithAnswer), "failed"},
		{"timeout ends it", &host.Ending{Code: 124}, ended(agent.EndedMidTurn), "interrupted"},
		{"it outlives run and answers", nil, ended(agent.EndedWithAnswer), "finished"},
		{"the power is cut", nil, ended(agent.EndedMidTurn), "interrupted"},
		{"nothing is left of it", nil, nil, "unknown"},
	} {
		var record job.Record
		record.Conclude(job.Evidence{Job: newDesk().job, Exit: c.exit, Sessions: c.sessions})
		if record.Outcome != c.want {
			t.Errorf("%s: got %s, want %s", c.what, record.Outcome, c.want)
		}
	}
}

func TestALongQueueIsRemembered(t *testing.T) {
	var history job.History
	history.Put(job.Record{ID: "long", Name: "long", Outcome: job.OutcomeRunning})
	for i := range 2000 {
		outcome := []job.Outcome{job.OutcomeFinished, job.OutcomeFailed}[i%2]
		history.Put(job.Record{ID: fmt.Sprint(i), Name: fmt.Sprint(i), Outcome: outcome})
	}
	for name, want := range map[string]bool{"long": true, "0": true, "1": false, "1998": true, "1999": false} {
		if _, taken := history.Taken(job.Record{Name: name}); taken != want {
			t.Errorf("%s: taken is %t", name, taken)
		}
	}
	if len(history.Records) != 500 {
		t.Errorf("%d records are kept", len(history.Records))
	}
}

func FuzzMemberships(f *testing.F) {
	f.Add("A B:budget  :budget")
	f.Fuzz(func(t *testing.T, outer string) {
		own := job.Member{ID: "OWN", HasBudget: true}
		if !slices.Contains(job.Memberships(outer+" "+own.String()), own) {
			t.Errorf("%q hides a run's budget", outer)
		}
	})
}
