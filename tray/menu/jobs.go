package menu

import "brimline/app/text"

// maxJobs keeps the submenu short. The Guard tab lists more.
const maxJobs = 12

// jobRows is empty when no job is under way, and none has run lately.
func (s State) jobRows() []Row {
	listed := s.Jobs.Pressing(maxJobs)
	if len(listed) == 0 {
		return nil
	}
	var items []Item
	for _, job := range listed {
		items = append(items, item(job.Line(), OpenGuardSettings))
	}
	unlisted := len(s.Jobs.Pressing(len(s.Jobs.Jobs))) - len(listed)
	if unlisted > 0 {
		items = append(items, item("and "+text.Count(unlisted, "more job"), OpenGuardSettings))
	}
	return []Row{submenu("Jobs: "+s.Jobs.Tally(), items)}
}
