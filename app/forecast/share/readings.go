package share

import (
	"math"
	"slices"
	"time"

	"brimline/app/forecast"
	"brimline/app/usage"
)

const (
	// A span ends once the figure has risen by spanPoints, or after a fifteenth of the window.
	spanPoints, spansPerWindow = 2, 15
	day                        = 24 * time.Hour
)

type reading struct {
	at      time.Time
	percent float64
}

// framesOf gives a frame for each window of a series that was used or is running, oldest first. No two overlap.
func framesOf(series usage.Series, now time.Time) (frames []*frame) {
	length := series.Limit().Length()
	all := series.ByWindow()
	for i, past := range all {
		running := i == len(all)-1 && past.ResetsAt.After(now)
		if !running && past.Percent[len(past.Percent)-1] == 0 {
			continue
		}
		lastSecond := past.ResetsAt.Add(-time.Second)
		readings := make([]reading, len(past.Times))
		for k, at := range past.Times {
			// A slow reply can carry a window's figure well after its reset.
			readings[k] = reading{earliest(time.Unix(at, 0).UTC(), lastSecond), past.Percent[k]}
		}
		w := Window{Seconds: series.Seconds, Scope: series.Scope, Restarted: past.Restarted}
		w.Start = earliest(past.ResetsAt.Add(-length), readings[0].at)
		w.End = past.ResetsAt
		if len(frames) > 0 {
			// A window that was reset early ends where the next begins, which is after its own last reading.
			before := frames[len(frames)-1]
			w.Start = latest(w.Start, before.ReadAt.Add(time.Second))
			if !w.Start.Before(w.End) {
				continue // it was over by the other's last reading, so it has no time of its own
			}
			before.End = earliest(before.End, w.Start)
		}
		frames = append(frames, newFrame(w, readings))
	}
	return frames
}

// newFrame cuts a window into spans. The last reading stands, so that the parts add up to what is shown.
func newFrame(w Window, readings []reading) *frame {
	last := readings[len(readings)-1]
	w.Used = &last.percent
	w.ReadAt = last.at
	f := &frame{Window: w, spans: forecast.Window{Length: w.Limit().Length()}}
	apart := func(from, to reading) bool {
		return to.percent-from.percent >= spanPoints || to.at.Sub(from.at) >= f.spans.Length/spansPerWindow
	}
	mark := reading{at: w.Start}
	highest := 0.0
	for i, r := range readings {
		r.percent = min(max(r.percent, highest), last.percent)
		if i == 0 || math.Round(r.percent) > math.Round(highest) {
			f.Readings = append(f.Readings, Slot{At: r.at.Unix(), Amount: Amount{Points: r.percent}})
		}
		highest = r.percent
		// A span also ends before a leap or a silence, so that what follows is not mixed with what was already read.
		due := i == len(readings)-1 || apart(mark, r) || apart(r, readings[i+1]) || r.percent >= usage.SpentPercent
		switch {
		case mark.percent >= usage.SpentPercent:
			// A spent limit hardly moves whatever is used, so what follows has no span of its own.
			f.spans.Spans[len(f.spans.Spans)-1].Points += r.percent - mark.percent
			mark = r
		case due:
			span := forecast.Span{From: mark.at, To: r.at, Points: r.percent - mark.percent}
			f.spans.Spans = append(f.spans.Spans, span)
			mark = r
		}
	}
	return f
}

// withLatest adds the limit's reading, since history keeps one a minute and is written after the observers have run.
func withLatest(series usage.Series, limit usage.Limit) usage.Series {
	var last usage.Series
	if !last.Record(limit) {
		return series
	}
	n, _ := slices.BinarySearch(series.Times, limit.ReadAt.Unix())
	series.Times = series.Times[:n]
	series.Percent = series.Percent[:n]
	series.Extend(last)
	return series
}

// withUnread fills the time from from to now that no window covers, a UTC day at a time.
func withUnread(frames []*frame, limit usage.Limit, from, now time.Time) (all []*frame) {
	fill := func(until time.Time) {
		for from.Before(until) && !from.After(now) {
			end := earliest(from.Truncate(day).Add(day), until)
			unread := Window{Seconds: limit.Seconds, Scope: limit.Scope, Start: from.UTC(), End: end.UTC()}
			all = append(all, &frame{Window: unread})
			from = end
		}
	}
	for _, f := range frames {
		fill(f.Start)
		all = append(all, f)
		from = latest(from, f.End)
	}
	fill(now.Add(2 * day))
	return all
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func earliest(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}
