package page

import (
	"math"
	"slices"
	"strconv"
	"time"

	"brimline/app/guard"
	"brimline/app/report"
	"brimline/app/text"
	"brimline/app/usage"
)

const (
	// longestStep is the longest gap, in seconds, between two readings that are still joined by a line.
	longestStep = 30 * 60
	// plotSize is the width and the height of the space that paths are drawn in.
	plotSize = 1000
)

// period is the time that a chart covers.
type period struct{ from, to time.Time }

// place is how far into the period t lies, in percent.
func (p period) place(t time.Time) float64 {
	return 100 * t.Sub(p.from).Seconds() / p.to.Sub(p.from).Seconds()
}

func (p period) holds(t time.Time) bool { return !t.Before(p.from) && !t.After(p.to) }

// trace is a series as SVG paths: its line, the area below that, and a dot for the latest reading.
type trace struct{ Path, Area, Latest string }

type point struct{ x, y int }

func (p period) trace(series usage.Series) trace {
	var path, area, latest []byte
	for _, run := range p.runs(series) {
		start := len(path)
		first := run[0]
		last := run[len(run)-1]
		// The first point comes twice, so that a lone reading shows as a dot.
		path = appendPoint(path, 'M', first)
		for _, next := range run {
			path = appendPoint(path, 'L', next)
		}
		area = append(area, path[start:]...)
		area = appendPoint(appendPoint(area, 'L', point{last.x, plotSize}), 'L', point{first.x, plotSize})
		latest = appendPoint(appendPoint(nil, 'M', last), 'L', last)
	}
	return trace{Path: string(path), Area: string(area), Latest: string(latest)}
}

// reachesBack reports whether a series starts before the last 5% of the period, so that its line can be seen.
func (p period) reachesBack(series usage.Series) bool {
	const lastSliver = 95
	return len(series.Times) > 0 && p.place(time.Unix(series.Times[0], 0)) < lastSliver
}

// runs splits a series wherever readings are missing.
func (p period) runs(series usage.Series) [][]point {
	var runs [][]point
	var previous int64
	from := p.from.Unix()
	to := p.to.Unix()
	for i := range min(len(series.Times), len(series.Percent)) {
		at := series.Times[i]
		if at < from || at > to {
			continue
		}
		if at-previous > longestStep {
			runs = append(runs, nil)
		}
		next := point{scale(100 * float64(at-from) / float64(to-from)), scale(100 - min(series.Percent[i], 100))}
		runs[len(runs)-1] = extend(runs[len(runs)-1], next)
		previous = at
	}
	return runs
}

// extend adds a point. It drops the previous one if that lies on a horizontal or vertical line between its neighbours.
func extend(run []point, next point) []point {
	n := len(run)
	if n >= 2 {
		a := run[n-2]
		b := run[n-1]
		if (a.y == b.y && b.y == next.y) || (a.x == b.x && b.x == next.x && (a.y-b.y)*(b.y-next.y) >= 0) {
			run = run[:n-1]
		}
	}
	return append(run, next)
}

func scale(percent float64) int { return int(math.Round(percent * plotSize / 100)) }

func appendPoint(path []byte, command byte, p point) []byte {
	path = strconv.AppendInt(append(path, command), int64(p.x), 10)
	return strconv.AppendInt(append(path, ' '), int64(p.y), 10)
}

func (p period) resets(series usage.Series) []tick {
	var ticks []tick
	for _, reset := range series.Resets {
		at := time.Unix(reset, 0)
		if p.holds(at) {
			label := report.WindowTitle(series.Limit()) + " reset, " + text.Clock(at, p.to)
			ticks = append(ticks, tick{p.place(at), label})
		}
	}
	return ticks
}

func (p period) pauses(account string, pauses []guard.Pause) []band {
	var bands []band
	for _, pause := range pauses {
		from := max(p.place(pause.Start), 0)
		to := min(p.place(pause.End), 100)
		if pause.Account == account && pause.Scope == "" && from < to {
			label := "Paused from " + text.Clock(pause.Start, p.to) + " to " + text.Clock(pause.End, p.to)
			bands = append(bands, band{At: from, Width: to - from, Label: label})
		}
	}
	return bands
}

// ticks follow the local clock, so they stay on the hour when daylight saving changes.
func (p period) ticks(everyHours int, layout string) []tick {
	const margin = 3 // a label nearer to an edge would stick out
	var ticks []tick
	year, month, date := p.from.Date()
	for hour := 0; ; hour += everyHours {
		at := time.Date(year, month, date, hour, 0, 0, 0, p.from.Location())
		if at.After(p.to) {
			return slices.DeleteFunc(ticks, func(t tick) bool { return t.At < margin || t.At > 100-margin })
		}
		ticks = append(ticks, tick{p.place(at), at.Format(layout)})
	}
}
