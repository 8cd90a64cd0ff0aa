package page

import (
	"strconv"

	"brimline/app/service"
	"brimline/app/setup/connect"
	"brimline/app/text"
)

// jobsShown keeps the reserve within reach after a long night. `brimline jobs` lists them all.
const jobsShown = 8

// jobList is the jobs of the last day, with those that are under way or need the user first.
type jobList struct {
	Tally string
	Rows  []jobRow
	// More is true if some jobs are left out.
	More bool
}

type jobRow struct {
	ID, Line, Remark string
	Tone             tone
	// GoOn is the command that continues a job which was cut short.
	GoOn *connect.Snippet
}

func (st *state) jobs() jobList {
	jobs, err := st.Service.Jobs(st.View, st.Now.Add(-service.RecentJobs))
	st.noteFault(err)
	list := jobList{Tally: jobs.Tally()}
	for i, j := range jobs.Pressing(jobsShown) {
		row := jobRow{
			ID:     "job-" + strconv.Itoa(i),
			Line:   j.Line(),
			Remark: text.Join(" · ", j.Times(), j.Remarks()),
		}
		if j.Reason != nil {
			row.Remark += " · " + *j.Reason
		}
		if j.NeedsYou() {
			row.Tone = toneWatch
		}
		if j.GoOn != nil {
			row.GoOn = &connect.Snippet{ID: row.ID, Title: "the command that continues " + j.Name, Text: *j.GoOn}
		}
		list.Rows = append(list.Rows, row)
	}
	list.More = len(jobs.Jobs) > len(list.Rows)
	return list
}
