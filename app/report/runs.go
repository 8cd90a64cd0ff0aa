package report

import (
	"fmt"
	"strings"
	"time"

	"brimline/app/guard"
	"brimline/app/spend"
	"brimline/app/text"
	"brimline/app/usage"
)

// RunRecap is one finished `brimline run`.
type RunRecap struct {
	Project       string    `json:"project"`
	StartedAt     time.Time `json:"startedAt"`
	EndedAt       time.Time `json:"endedAt"`
	WaitedSeconds int64     `json:"waitedSeconds"`
	// Percent is of the plan's Window, and null if it could not be measured.
	Percent     *float64 `json:"percent"`
	Budget      *float64 `json:"budget"`
	BudgetSpent bool     `json:"budgetSpent"`
	ExitCode    int      `json:"exitCode"`
}

func runsOn(account string, runs []guard.Run, since time.Time) []RunRecap {
	recaps := []RunRecap{}
	for _, run := range runs {
		if run.Account != account || !run.End.After(since) {
			continue
		}
		r := RunRecap{
			Project:       run.Project.Name,
			StartedAt:     *stamp(run.Start),
			EndedAt:       *stamp(run.End),
			WaitedSeconds: run.WaitedSeconds,
			BudgetSpent:   run.BudgetSpent,
			ExitCode:      run.ExitCode,
		}
		if run.Rated && run.Guarded {
			r.Percent = new(spend.Round(run.Percent, 1))
		}
		if run.Budget > 0 {
			r.Budget = &run.Budget
		}
		recaps = append(recaps, r)
	}
	return recaps
}

// runWords is "8 finished, 1 stopped at the budget (02:10 shop), 1 failed (03:40 shop)", and the longest wait.
func runWords(runs []RunRecap, now time.Time) string {
	const named = 3
	var stopped, failed []string
	var waited int64
	for _, run := range runs {
		name := text.Clock(run.StartedAt, now) + " " + run.Project
		switch {
		case run.BudgetSpent:
			stopped = append(stopped, name)
		case run.ExitCode != 0:
			failed = append(failed, name)
		}
		waited = max(waited, run.WaitedSeconds)
	}
	some := func(names []string, what string) string {
		if len(names) == 0 {
			return ""
		}
		listed := names[:min(len(names), named)]
		if len(names) > named {
			listed = append(listed, "…")
		}
		return fmt.Sprintf("%d %s (%s)", len(names), what, strings.Join(listed, ", "))
	}
	words := text.Join(
		", ",
		fmt.Sprintf("%d finished", len(runs)-len(stopped)-len(failed)),
		some(stopped, "stopped at the budget"),
		some(failed, "failed"),
	)
	if waited >= int64(time.Minute.Seconds()) {
		words += "; the longest wait for room was " + text.Span(time.Duration(waited)*time.Second)
	}
	return words
}

// RunLine is what `run` says afterwards.
func RunLine(run guard.Run, account usage.NamedAccount) string {
	line := "ran on " + account.Name
	switch {
	case !run.Guarded:
		return line + "; no hook called the guard, so nothing was held or counted"
	case run.Weight == 0:
		line += " and logged no use"
	case !run.Rated:
		line += " and used " + text.Dollars(run.Weight) + " at API prices; no reading shows yet what share that is"
	case run.Percent < 1:
		line += " and used under 1% of its " + run.Window + " limit"
	default:
		line += " and used about " + text.Percent(run.Percent) + " of its " + run.Window + " limit"
	}
	if run.BudgetSpent {
		line += fmt.Sprintf("; stopped at its budget of %g", run.Budget)
	}
	return line
}
