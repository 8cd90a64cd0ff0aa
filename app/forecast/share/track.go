package share

import (
	"slices"
	"sort"
	"time"

	"brimline/app/usage"
)

const (
	// settleTime is how long after its end a window is still followed, for late logs.
	settleTime = time.Hour
	// startSlack is how far two readings may put the start of one window apart.
	startSlack = 3 * time.Minute
)

// track is the windows of one limit that a pass works out.
type track struct {
	account usage.NamedAccount
	limit   usage.Limit
	// floor is the earliest start of a window that the pass works out.
	floor  time.Time
	frames []*frame
	// stored are the files that the frames replace.
	stored []Ref
	// last is the frame of the last request, and most likely of the next.
	last *frame
}

// charged reports the track that holds use on a key, which belongs to no limit.
func (t *track) charged() bool { return t.limit.Scope == Charged.Scope }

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
	limits := append(Limits(account.Account), Charged)
	if !slices.ContainsFunc(limits, wanted) {
		return nil
	}
	refs, err := p.Store.Windows(account.ID)
	if err != nil {
		return err
	}
	var tracks []*track
	from := p.now
	for _, limit := range limits {
		if wanted(limit) {
			t := p.newTrack(account, limit, refs)
			tracks = append(tracks, t)
			from = earliest(from, earliest(t.floor, p.now.Add(-limit.Length()-settleTime)))
		}
	}
	history, _ := p.History.History(account.ID, from, p.now) // a day that cannot be read is a gap
	unreached := p.unreached[account.ID]
	for _, t := range tracks {
		series := history.Of(t.limit)
		t.frames = framesOf(withLatest(*series, t.limit.Trusted(p.now)), p.now)
		t.frames = slices.DeleteFunc(t.frames, func(f *frame) bool { return f.Start.Before(t.floor.Add(-startSlack)) })
		slot := 6 * time.Hour
		// The first limit holds every request on the plan, read or not.
		if t.charged() || t.limit.Key() == limits[0].Key() {
			t.frames = withUnread(t.frames, t.limit, t.floor, p.now)
			slot = time.Hour
		}
		if t.limit.Short() {
			slot = 15 * time.Minute
		}
		for _, f := range t.frames {
			f.SlotSeconds = int64(slot.Seconds())
			f.markIncomplete(unreached)
			if f.Used != nil && f.End.After(p.now) {
				f.asOf = p.asOf[limitOf{account.ID, t.limit.Key()}]
			}
		}
	}
	p.tracks[account.ID] = tracks
	return nil
}

// newTrack starts a whole pass at the oldest reading, and any other after the last window that has settled.
func (p *pass) newTrack(account usage.NamedAccount, limit usage.Limit, refs []Ref) *track {
	t := &track{account: account, limit: limit}
	id := LimitID(limit)
	t.stored = slices.DeleteFunc(slices.Clone(refs), func(r Ref) bool { return r.Limit != id })
	if p.whole {
		t.floor = p.now.AddDate(0, 0, -usage.HistoryDays).Truncate(day)
		return t
	}
	t.floor = latest(p.now.Add(-limit.Length()-settleTime).Truncate(day), p.completeFrom)
	if !t.charged() {
		t.floor = latest(t.floor.Add(-day), p.completeFrom)
	}
	for _, ref := range t.stored {
		end := time.Unix(ref.End, 0)
		if p.now.Sub(end) > settleTime {
			t.floor = latest(t.floor, end)
		}
	}
	t.stored = slices.DeleteFunc(t.stored, func(r Ref) bool { return r.Start < t.floor.Add(-startSlack).Unix() })
	return t
}
