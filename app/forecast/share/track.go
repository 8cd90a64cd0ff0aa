package share

import (
	"slices"
	"sort"
	"time"

	"brimline/app/forecast"
	"brimline/app/usage"
)

const (
	// settleTime is how long after its end a window is still followed, for late logs.
	settleTime = time.Hour
	// startSlack is how far two readings may put the start of one window apart.
	startSlack = 3 * time.Minute
	// unreadDays is how far back work without readings is kept.
	unreadDays = 31
)

// track is the windows of one limit that a pass works out.
type track struct {
	account usage.NamedAccount
	limit   usage.Limit
	frames  []*frame
	stored  []Ref  // those that the frames replace
	last    *frame // that of the last request, and most likely of the next
}

func (t *track) frameAt(at time.Time) *frame {
	if t.last != nil && !at.Before(t.last.Start) && at.Before(t.last.End) {
		return t.last
	}
	i := sort.Search(len(t.frames), func(i int) bool { return t.frames[i].End.After(at) })
	if i == len(t.frames) || at.Before(t.frames[i].Start) {
		return nil
	}
	t.last = t.frames[i]
	return t.last
}

// plan finds the windows of some of an account's limits.
func (p *pass) plan(account usage.NamedAccount, wanted func(usage.Limit) bool) error {
	limits := Limits(account.Account)
	from := p.now
	if !slices.ContainsFunc(limits, wanted) {
		return nil
	}
	refs, err := p.Store.Windows(account.ID)
	var tracks []*track
	var floors []time.Time
	for _, limit := range limits {
		if !wanted(limit) {
			continue
		}
		t := &track{
			account: account,
			limit:   limit,
		}
		id := LimitID(limit)
		length := time.Duration(limit.Seconds) * time.Second
		floor := p.now.Add(-length - settleTime - day).Truncate(day)
		if p.whole {
			floor = p.now.AddDate(0, 0, -usage.HistoryDays).Truncate(day)
		}
		for _, ref := range refs {
			end := time.Unix(ref.End, 0)
			if ref.Limit == id && !p.whole && end.After(floor) &&
				p.now.Sub(end) > settleTime {
				floor = end
			}
		}
		t.stored = slices.DeleteFunc(slices.Clone(refs), func(r Ref) bool {
			return r.Limit != id || (!p.whole && r.Start < floor.Add(-startSlack).Unix())
		})
		tracks = append(tracks, t)
		floors = append(floors, floor)
		from = slices.MinFunc([]time.Time{from, floor, p.now.Add(-length - settleTime)}, time.Time.Compare)
	}
	if err != nil {
		return err
	}
	history, _ := p.History.History(account.ID, from, p.now) // a day that cannot be read is a gap
	for i, t := range tracks {
		series := history.Of(t.limit)
		p.work += int64(len(series.Times))
		t.frames = slices.DeleteFunc(split(withLatest(*series, forecast.Trusted(t.limit, p.now))), func(f *frame) bool {
			return f.Start.Before(floors[i].Add(-startSlack)) || (*f.Used == 0 && !f.End.After(p.now))
		})
		slot := 6 * time.Hour
		if t.limit.Key() == limits[0].Key() {
			unreadFrom := slices.MaxFunc(
				[]time.Time{floors[i], p.now.AddDate(0, 0, -unreadDays).Truncate(day)},
				time.Time.Compare,
			)
			t.frames = withUnread(t.frames, t.limit, unreadFrom, p.now)
			slot = time.Hour
		}
		if t.limit.Short() {
			slot = 15 * time.Minute
		}
		for _, f := range t.frames {
			f.SlotSeconds = int64(slot.Seconds())
		}
	}
	p.tracks[account.ID] = tracks
	return nil
}

// withLatest adds the limit's reading, since history keeps one a minute and is written after the observers have run.
func withLatest(series usage.Series, latest usage.Limit) usage.Series {
	if latest.Percent == nil {
		return series
	}
	n, _ := slices.BinarySearch(series.Times, latest.ReadAt.Unix())
	series.Times = append(series.Times[:n], latest.ReadAt.Unix())
	series.Percent = append(series.Percent[:n], *latest.Percent)
	if !latest.ResetsAt.IsZero() {
		series.Resets = append(series.Resets, latest.ResetsAt.Unix())
	}
	return series
}
