package share

import (
	"math"
	"slices"
	"time"

	"brimline/app/forecast"
	"brimline/app/usage"
)

const (
	// dipPoints is how far a figure may fall and still be the same run: sources round differently, and some lag.
	dipPoints = 3
	// A span ends once the figure has risen by spanPoints, or after a fifteenth of the window.
	spanPoints, spansPerWindow = 2, 15
	day                        = 24 * time.Hour
)

type reading struct {
	at      time.Time
	percent float64
}

// split cuts a limit's readings into its windows, oldest first. Readings with no reset time belong to none.
func split(series usage.Series) (frames []*frame) {
	length := time.Duration(series.Seconds) * time.Second
	resets := trueResets(series.Resets)
	for i, end := range resets {
		start := end.Add(-length)
		if i+1 < len(resets) && resets[i+1].Add(-length).Before(end) { // it was reset early
			end = resets[i+1].Add(-length)
		}
		from, _ := slices.BinarySearch(series.Times, start.Unix())
		to, _ := slices.BinarySearch(series.Times, end.Unix())
		var readings []reading
		for k := from; k < to; k++ {
			readings = append(readings, reading{time.Unix(series.Times[k], 0).UTC(), series.Percent[k]})
		}
		frames = append(
			frames,
			runsOf(Window{Seconds: series.Seconds, Scope: series.Scope, Start: start, End: end}, steady(readings))...)
	}
	return frames
}

// trueResets drops a reset that was announced between two announcements of another, or that came before an earlier one.
func trueResets(announced []int64) (resets []time.Time) {
	for _, unix := range announced {
		at := time.Unix(unix, 0).UTC()
		i := slices.IndexFunc(resets, func(r time.Time) bool { return usage.SameWindow(r, at) })
		if i >= 0 {
			resets = resets[:i+1]
		} else {
			resets = append(slices.DeleteFunc(resets, at.Before), at)
		}
	}
	return resets
}

// steady drops single readings that are out of line with both neighbours, as providers sometimes give.
func steady(readings []reading) (kept []reading) {
	for i, r := range readings {
		if len(kept) > 0 && i+1 < len(readings) {
			before := kept[len(kept)-1].percent
			after := readings[i+1].percent
			if after >= before-dipPoints && (r.percent < before-dipPoints || r.percent > after+dipPoints) {
				continue
			}
		}
		kept = append(kept, r)
	}
	return kept
}

// runsOf starts a new window wherever the figure fell.
func runsOf(w Window, readings []reading) (frames []*frame) {
	for i := 1; i < len(readings); i++ {
		last := readings[i-1]
		if readings[i].percent < last.percent-dipPoints {
			first := w
			first.End = last.at.Add(time.Second)
			w.Start = last.at.Add(time.Second)
			w.Restarted = true
			return append(runsOf(first, readings[:i]), runsOf(w, readings[i:])...)
		}
	}
	if len(readings) == 0 {
		return nil
	}
	last := readings[len(readings)-1]
	w.Used = &last.percent
	w.ReadAt = last.at
	// The last reading stands, so that the parts add up to what is shown.
	f := &frame{Window: w}
	mark := reading{at: w.Start}
	highest := 0.0
	f.run.Length = time.Duration(w.Seconds) * time.Second
	for i, r := range readings {
		r.percent = min(max(r.percent, highest), last.percent)
		if i == 0 || math.Round(r.percent) > math.Round(highest) {
			f.Readings = append(f.Readings, Slot{At: r.at.Unix(), Amount: Amount{Points: r.percent}})
		}
		highest = r.percent
		due := r.percent-mark.percent >= spanPoints || r.at.Sub(mark.at) >= f.run.Length/spansPerWindow ||
			r.percent >= usage.SpentPercent
		// A spent limit stays at 100% whatever is used, so what follows has no span.
		if (due || i == len(readings)-1) && mark.percent < usage.SpentPercent {
			f.run.Spans = append(f.run.Spans, forecast.Span{From: mark.at, To: r.at, Points: r.percent - mark.percent})
			mark = r
		}
	}
	return []*frame{f}
}

// withUnread fills the time from from to now that no window covers, a UTC day at a time.
func withUnread(frames []*frame, limit usage.Limit, from, now time.Time) (all []*frame) {
	fill := func(until time.Time) {
		for from.Before(until) && !from.After(now) {
			end := from.Truncate(day).Add(day)
			if end.After(until) {
				end = until
			}
			all = append(
				all,
				&frame{Window: Window{Seconds: limit.Seconds, Start: from.UTC(), End: end.UTC()}},
			)
			from = end
		}
	}
	for _, f := range frames {
		fill(f.Start)
		all = append(all, f)
		if f.End.After(from) {
			from = f.End
		}
	}
	fill(now.Add(2 * day))
	return all
}
