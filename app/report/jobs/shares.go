package jobs

import (
	"slices"
	"time"

	"brimline/app/forecast/share"
	"brimline/app/guard/job"
	"brimline/app/usage"
)

// sharesCatchUp is how long after a job's end the stored shares are sure to have its last replies.
const sharesCatchUp = time.Minute

// TakeShares gives each job that ended after since the share that is stored for its sessions, which `breakdown` and
// `report` show. A job's own count stops at its end, whereas the stored share follows the later readings.
func (v View) TakeShares(store share.Reader, records []job.Record, since time.Time) {
	for _, account := range v.All {
		var ended []*job.Record
		from := v.Now
		for i := range records {
			r := &records[i]
			if r.Account != account.ID || len(r.Sessions) == 0 || !r.End.After(since) {
				continue
			}
			ended = append(ended, r)
			if r.Start.Before(from) {
				from = r.Start
			}
		}
		if len(ended) == 0 {
			continue
		}
		windows, _ := share.ShortestBetween(
			store,
			account.Account,
			from,
			v.Now,
		) // Without them, each job's count stands.
		for _, r := range ended {
			percent, known := v.storedShare(*r, windows)
			if known {
				r.Percent = percent
				r.Window = windows[0].Limit().Title()
				r.Rated = true
			}
		}
	}
}

// storedShare adds up what a job's sessions used of some windows while it ran.
func (v View) storedShare(r job.Record, windows []share.Window) (percent float64, known bool) {
	var used share.Amount
	usedOutside := false
	for _, w := range windows {
		if !w.End.After(r.Start) || w.Start.After(r.End) {
			continue
		}
		// Readings are stored in whole seconds, and each stands for all the replies of its second.
		read := w.Used != nil && w.ReadAt.Unix() >= r.End.Unix()
		covered := read || (w.Rated && v.Now.Sub(r.End) > sharesCatchUp)
		for _, row := range w.Rows {
			if !slices.Contains(r.Sessions, usage.ShortHash(row.Session)) {
				continue
			}
			if !covered || row.Unrated {
				return 0, false
			}
			usedOutside = usedOutside || row.Started < r.Start.UnixMilli() || row.Last > r.End.UnixMilli()
			for _, slot := range row.Slots {
				if slot.At+w.SlotSeconds > r.Start.Unix() && slot.At <= r.End.Unix() {
					used.Add(slot.Amount)
					known = true
				}
			}
		}
	}
	// A session that was resumed may have worked for two jobs in one slot, which they divide by their logged use.
	if usedOutside && r.Weight < used.USD {
		return used.Points * r.Weight / used.USD, known
	}
	return used.Points, known
}
