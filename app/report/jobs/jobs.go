package jobs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"brimline/app/agent"
	"brimline/app/build"
	"brimline/app/guard/job"
	"brimline/app/report"
	"brimline/app/shell"
	"brimline/app/spend"
	"brimline/app/text"
	"brimline/app/usage"
)

// Jobs is the answer of `jobs`.
type Jobs struct {
	SchemaVersion int       `json:"schemaVersion"`
	GeneratedAt   time.Time `json:"generatedAt"`
	Since         time.Time `json:"since"`
	// Jobs are in the order in which they were asked for.
	Jobs []Job `json:"jobs"`

	now time.Time
}

// Job is one `brimline run`.
type Job struct {
	// Name is the project's, if the job was given none.
	Name    string      `json:"name"`
	Project string      `json:"project"`
	Outcome job.Outcome `json:"outcome"`
	// Reason says more about some outcomes.
	Reason  *string `json:"reason"`
	Agent   *string `json:"agent"`
	Session *string `json:"session"`
	// Account is a name that commands take, and AccountName the one for people. Both are null before the job starts.
	Account     *string `json:"account"`
	AccountName *string `json:"accountName"`
	// Percent is the job's share of the account's Window, which is always an estimate. It is null when it is not
	// known. With Partial, the job may have used more.
	Percent *float64 `json:"percent"`
	Partial bool     `json:"partial"`
	Window  *string  `json:"window"`
	Budget  *float64 `json:"budget"`
	// BudgetSpent is true for the outcome "budget".
	BudgetSpent bool `json:"budgetSpent"`
	// BudgetLifted means that a person lifted the budget, so that it was no longer in force.
	BudgetLifted bool `json:"budgetLifted"`

	AskedAt   time.Time  `json:"askedAt"`
	StartedAt *time.Time `json:"startedAt"`
	EndedAt   *time.Time `json:"endedAt"`
	// Until is when a wait or a hold is due to end, or when the limit that ended the job resets.
	Until         *time.Time `json:"until"`
	WaitedSeconds int64      `json:"waitedSeconds"`
	HeldSeconds   int64      `json:"heldSeconds"`
	Resumes       int        `json:"resumes"`
	DeniedCalls   int        `json:"deniedCalls"`
	ExitCode      *int       `json:"exitCode"`
	// GoOn is the shell line that continues a job that was cut short.
	GoOn *string `json:"goOn"`
	// Superseded means that the job was run again later, under the same name or in the same session.
	Superseded bool `json:"superseded"`

	record job.Record
	now    time.Time
}

// Jobs lists the records of the jobs that have not ended, or ended after since.
func (v View) Jobs(records []job.Record, since time.Time) Jobs {
	jobs := Jobs{
		SchemaVersion: report.SchemaVersion,
		GeneratedAt:   v.GeneratedAt(),
		Since:         *report.Stamp(since),
		Jobs:          []Job{},
		now:           v.Now,
	}
	for i, record := range records {
		if record.Outcome.Ended() && !cmp.Or(record.End, record.Start, record.Asked).After(since) {
			continue
		}
		listed := v.Job(record)
		listed.Superseded = record.Outcome.Ended() && slices.ContainsFunc(records[i+1:], func(later job.Record) bool {
			again := later.SameJob(record) || (record.Session != "" && later.Session == record.Session)
			return again && (!later.Start.IsZero() || record.Start.IsZero())
		})
		if listed.Superseded {
			listed.GoOn = nil
		}
		jobs.Jobs = append(jobs.Jobs, listed)
	}
	return jobs
}

// Job describes one record.
func (v View) Job(r job.Record) Job {
	j := Job{
		Name:          cmp.Or(r.Name, r.Project.Name),
		Project:       r.Project.Name,
		Outcome:       r.Outcome,
		Reason:        report.OrNull(r.Reason),
		Agent:         report.OrNull(r.Agent),
		Session:       report.OrNull(r.Session),
		Partial:       r.Partial,
		Window:        report.OrNull(r.Window),
		Budget:        report.OrNull(r.Budget),
		BudgetSpent:   r.Outcome == job.OutcomeBudget,
		BudgetLifted:  r.Lifted,
		AskedAt:       r.Asked.UTC().Truncate(time.Second),
		StartedAt:     report.Stamp(r.Start),
		EndedAt:       report.Stamp(r.End),
		Until:         report.Stamp(r.Until),
		WaitedSeconds: r.WaitedSeconds,
		HeldSeconds:   r.HeldSeconds,
		Resumes:       r.Resumes,
		DeniedCalls:   r.Denied,
		ExitCode:      r.ExitCode,
		GoOn:          report.OrNull(goOnLine(r)),
		record:        r,
		now:           v.Now,
	}
	account, found := usage.WithID(v.All, r.Account)
	if found {
		j.Account = &account.Handle
		j.AccountName = &account.Name
	}
	nothingUsed := r.Weight == 0 && !r.Partial
	if r.Guarded && (r.Rated || nothingUsed) {
		j.Percent = new(spend.Round(r.Percent, 1))
	}
	return j
}

// goOnLine opens the session of a job that was cut short. It is "" for any other job.
func goOnLine(r job.Record) string {
	client, err := agent.Find(r.Agent)
	if err != nil || r.Session == "" || r.Unlogged || !r.Outcome.Ended() || r.Outcome == job.OutcomeFinished {
		return ""
	}
	resume := shell.Line(build.Name, "run", "--", client.Programs[0], client.Launch.Resume[0], r.Session)
	return "cd " + shell.QuotePath(r.Dir) + " && " + resume
}

// NeedsYou reports a job that ended without finishing, and was not run again.
func (j Job) NeedsYou() bool {
	return j.Outcome.Ended() && j.Outcome != job.OutcomeFinished && !j.Superseded
}

// OutcomeWords is "finished", "stopped at budget", "3 calls were denied" or "waiting until 08:10".
func (j Job) OutcomeWords() string {
	until := ""
	if j.Until != nil && j.Until.After(j.now) {
		until = " until " + text.Clock(*j.Until, j.now)
	}
	switch j.Outcome {
	case job.OutcomeWaiting, job.OutcomeHeld:
		return string(j.Outcome) + until
	case job.OutcomeDenied:
		if j.DeniedCalls == 1 {
			return "1 call was denied"
		}
		return fmt.Sprintf("%d calls were denied", j.DeniedCalls)
	case job.OutcomeBudget:
		if j.Reason != nil {
			return "budget could not be kept"
		}
		return "stopped at budget"
	case job.OutcomeLimit:
		if j.StartedAt == nil {
			return "found no room"
		}
		return "stopped at a limit"
	case job.OutcomeMaxTurns:
		return "ran out of turns"
	case job.OutcomeFailed:
		if j.ExitCode != nil && *j.ExitCode != 0 {
			return fmt.Sprintf("failed (exit %d)", *j.ExitCode)
		}
	case job.OutcomeUnknown:
		return "outcome unknown"
	case job.OutcomeRunning, job.OutcomeFinished, job.OutcomeInterrupted, job.OutcomeNone:
	}
	return string(j.Outcome)
}

// AccountWords is the account's name, or "" before the job has one.
func (j Job) AccountWords() string { return *cmp.Or(j.AccountName, new("")) }

// Share is "~12%", "~12%+" if the count is not complete, "?" if the share is not known, or "" before the start.
func (j Job) Share() string {
	switch {
	case j.StartedAt == nil:
		return ""
	case j.Percent == nil:
		return "?"
	case j.Partial && j.Outcome.Ended():
		return "~" + text.Percent(j.record.Percent) + "+"
	}
	return "~" + text.Percent(j.record.Percent)
}

// Times is "22:04 to 22:31", or "since 22:04" while the end is not known.
func (j Job) Times() string {
	from := *cmp.Or(j.StartedAt, &j.AskedAt)
	switch {
	case j.EndedAt != nil:
		return report.Stretch{From: from, To: *j.EndedAt}.Words(j.now)
	case j.Outcome.Ended():
		return "from " + text.Clock(from, j.now)
	}
	return "since " + text.Clock(from, j.now)
}

// Remarks is what else happened: "waited 2h, held 4h 10m".
func (j Job) Remarks() string {
	spent := func(verb string, seconds int64) string {
		span := time.Duration(seconds) * time.Second
		if span < time.Minute {
			return ""
		}
		return verb + " " + text.Span(span)
	}
	remarks := []string{spent("waited", j.WaitedSeconds), spent("held", j.HeldSeconds)}
	if j.Resumes > 0 {
		remarks = append(remarks, "went on after "+text.Count(j.Resumes, "limit"))
	}
	if j.BudgetLifted {
		remarks = append(remarks, fmt.Sprintf("budget of %g lifted", j.record.Budget))
	}
	if j.Superseded {
		remarks = append(remarks, "tried again since")
	}
	return text.Join(", ", remarks...)
}

// Line is for the menu and the page: "hints cart.py · running on Claude (b) · ~6% of 20%".
func (j Job) Line() string {
	state := j.OutcomeWords()
	if j.Outcome == job.OutcomeWaiting {
		state = strings.Replace(state, "waiting", "waiting for room", 1)
	} else if j.AccountName != nil {
		state += " on " + *j.AccountName
	}
	share := ""
	if j.Percent != nil {
		share = j.Share()
	}
	if share != "" && j.Budget != nil && !j.BudgetLifted {
		share += " of " + text.Percent(*j.Budget)
	}
	return text.Join(" · ", j.Name, state, share)
}

// Summary is what `run` says at the end: "ran on Claude (b) and used about 12% of its 5h limit". A job with a name
// begins with it, since several may share a terminal.
func (j Job) Summary() string { return text.Join(": ", j.record.Name, j.endWords()) }

func (j Job) endWords() string {
	ran := "ran"
	if j.AccountName != nil {
		ran += " on " + *j.AccountName
	}
	ran += j.useWords()
	switch {
	case j.Outcome == job.OutcomeNone:
		return "the session took no turn, so nothing is recorded"
	case j.StartedAt == nil:
		return text.Join(": ", j.OutcomeWords()+" before it started", j.record.Reason)
	case j.Outcome == job.OutcomeFinished:
		return ran
	case j.Outcome == job.OutcomeBudget && j.Reason == nil:
		return fmt.Sprintf("%s; stopped at its budget of %g", ran, j.record.Budget)
	}
	return ran + "; " + text.Join(": ", j.OutcomeWords(), j.record.Reason)
}

func (j Job) useWords() string {
	r := j.record
	about := "about "
	if r.Partial {
		about = "at least "
	}
	switch {
	case !r.Guarded && j.Outcome == job.OutcomeBudget:
		return ", and its use is not known"
	case !r.Guarded:
		return "; no hook reached the guard, so nothing was held or counted"
	case r.Weight == 0 && r.Unlogged:
		return ", and its use is not known, because its agent kept no log"
	case r.Weight == 0 && r.Partial:
		return ", and its use could not be counted"
	case r.Weight == 0:
		return " and logged no use"
	case !r.Rated:
		return " and used " + about + text.Dollars(r.Weight) + " at API prices; no reading shows yet what share that is"
	case r.Percent < 1 && !r.Partial:
		return " and used under 1% of its " + r.Window + " limit"
	}
	return " and used " + about + text.Percent(r.Percent) + " of its " + r.Window + " limit"
}

// Tally is "9 finished, 2 need you, 1 waiting", or "" with no jobs.
func (all Jobs) Tally() string {
	counts := map[job.Outcome]int{}
	needYou := 0
	for _, j := range all.Jobs {
		counts[j.Outcome]++
		if j.NeedsYou() {
			needYou++
		}
	}
	some := func(n int, words string) string {
		if n == 0 {
			return ""
		}
		return fmt.Sprintf("%d %s", n, words)
	}
	need := "need you"
	if needYou == 1 {
		need = "needs you"
	}
	parts := []string{some(counts[job.OutcomeFinished], "finished"), some(needYou, need)}
	for _, outcome := range []job.Outcome{job.OutcomeRunning, job.OutcomeHeld, job.OutcomeWaiting} {
		parts = append(parts, some(counts[outcome], string(outcome)))
	}
	return text.Join(", ", parts...)
}

// Headline is "Since 22:00: 9 finished, 2 need you, 1 waiting."
func (all Jobs) Headline() string {
	since := text.Clock(all.Since, all.now)
	if len(all.Jobs) == 0 {
		return "No jobs since " + since + ". `brimline run` starts one."
	}
	return "Since " + since + ": " + all.Tally() + "."
}

// Pressing picks up to n jobs for a short list: those under way, then those that need the user, then the latest.
func (all Jobs) Pressing(n int) []Job {
	rank := func(j Job) int {
		switch {
		case !j.Outcome.Ended():
			return 0
		case j.NeedsYou():
			return 1
		}
		return 2
	}
	jobs := slices.DeleteFunc(slices.Clone(all.Jobs), func(j Job) bool { return j.Superseded })
	slices.Reverse(jobs)
	slices.SortStableFunc(jobs, func(a, b Job) int { return rank(a) - rank(b) })
	return jobs[:min(len(jobs), n)]
}
