package demo

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"brimline/app/forecast/share"
	"brimline/app/guard"
	"brimline/app/guard/job"
	"brimline/app/service"
	"brimline/app/spend"
	"brimline/app/usage"
)

// Last night's sessions began within nightLength, and ended over nightOver ago.
const nightLength, nightOver = 12 * time.Hour, 3 * time.Hour

// sampleJobs are the names and endings that last night's sessions are given, in order.
func sampleJobs() []job.Record {
	return []job.Record{
		{Name: "add type hints", Outcome: job.OutcomeFinished},
		{Name: "upgrade the test runner", Outcome: job.OutcomeFinished},
		{Name: "translate the errors", Outcome: job.OutcomeDenied, Denied: 3},
		{Name: "remove dead code", Outcome: job.OutcomeFinished},
	}
}

// writeJobs records an account's sessions of last night as jobs. Call it once their shares are worked out.
func writeJobs(s *service.Service, account usage.NamedAccount, now time.Time) error {
	windows, err := share.ShortestBetween(s.Shares, account.Account, now.Add(-nightLength), now)
	if err != nil {
		return err
	}
	var rows []share.Row
	for _, w := range windows {
		rows = append(rows, w.Rows...)
	}
	sessions := share.Group(rows, func(l spend.Label) spend.Label {
		return spend.Label{Session: l.Session, Project: l.Project}
	})
	sessions = slices.DeleteFunc(sessions, func(row share.Row) bool {
		return row.Started < now.Add(-nightLength).UnixMilli() || row.Last > now.Add(-nightOver).UnixMilli()
	})
	slices.SortFunc(sessions, func(a, b share.Row) int { return cmp.Compare(a.Started, b.Started) })
	samples := sampleJobs()
	return s.Guard.ChangeRuns(func(history *job.History) {
		for i, session := range sessions[:min(len(sessions), len(samples))] {
			record := samples[i]
			record.ID = fmt.Sprint("sample-", i)
			record.Dir = "/sample/" + session.Project
			record.Project = job.Project(guard.ProjectAt(record.Dir))
			record.Agent = "claude"
			record.Session = session.Session
			record.Sessions = []string{guard.SessionKey(session.Session)}
			record.Account = account.ID
			record.Start = time.UnixMilli(session.Started).UTC()
			record.Asked = record.Start
			record.End = time.UnixMilli(session.Last).UTC()
			record.ExitCode = new(0)
			record.Weight = session.USD
			record.Guarded = true
			history.Put(record)
		}
	})
}
