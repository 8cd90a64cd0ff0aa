package ledger

import (
	"slices"
	"time"

	"brimline/app/spend"
)

// hugeScan is how much there must be to read, going by weightOf, for a scan to come in stages. Less takes a second or
// two.
const hugeScan = 4 << 30

// stageStarts are the times from which the ledger is complete after each stage but the last: first today and the
// running short windows, and then the running weeks.
func stageStarts(now time.Time) []time.Time {
	return []time.Time{time.UnixMilli(spend.ActiveSince(now)), now.AddDate(0, 0, -spend.WeekDays-1)}
}

// newestFirst narrows a huge scan to the logs of its next stage, given how many stages are done. It returns the time
// from which the ledger will then be complete, and the new count. Both are zero if the scan is left whole.
func (scan *scanResult) newestFirst(done int, now time.Time) (completeFrom time.Time, stage int) {
	starts := stageStarts(now)
	weight := int64(0)
	for _, f := range scan.folders {
		for _, file := range f.changed {
			weight += weightOf(file)
		}
	}
	if weight < hugeScan || done >= len(starts) {
		return time.Time{}, 0
	}
	completeFrom = starts[done]
	sessions := map[uint64]bool{}
	foundIn := map[uint64]*accountLogs{} // by the name of a recent log
	for _, f := range scan.folders {
		for _, file := range f.changed {
			if file.Changed >= completeFrom.UnixNano() {
				sessions[sessionOf(file)] = true
				foundIn[file.Name] = f
			}
		}
	}
	// A session that was copied to a second account stays with the first, so the original must be read with its copy.
	for _, f := range scan.folders {
		for _, file := range f.changed {
			other := foundIn[file.Name]
			if file.Name != 0 && other != nil && other != f {
				sessions[sessionOf(file)] = true
			}
		}
	}
	scan.total = 0
	for _, f := range scan.folders {
		f.changed = slices.DeleteFunc(f.changed, func(file spend.LogFile) bool { return !sessions[sessionOf(file)] })
		for _, file := range f.changed {
			scan.total += file.Size
		}
	}
	return completeFrom, done + 1
}
