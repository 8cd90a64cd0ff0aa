package jobs

import (
	"slices"
	"strings"
	"time"

	"brimline/app/guard/job"
	"brimline/app/text"
)

// RunsOn lists an account's jobs for `report`. The account "" has those that never got one.
func (v View) RunsOn(account string, records []job.Record, since time.Time) []Job {
	return slices.DeleteFunc(v.Jobs(records, since).Jobs, func(j Job) bool { return j.record.Account != account })
}

// RunWords is "8 finished, 2 need you: hints tax.py (stopped at budget), hints user.py (3 calls were denied)".
func RunWords(runs []Job) string {
	const named = 3
	var troubled []string
	for _, j := range runs {
		if j.NeedsYou() || j.Outcome == job.OutcomeWaiting {
			troubled = append(troubled, j.Name+" ("+j.OutcomeWords()+")")
		}
	}
	if len(troubled) > named {
		troubled = append(troubled[:named], "`brimline jobs` has the rest")
	}
	return text.Join(": ", Jobs{Jobs: runs}.Tally(), strings.Join(troubled, ", "))
}
