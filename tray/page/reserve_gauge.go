package page

import (
	"brimline/app/text"
	"brimline/app/usage"
)

// reserveBand is the end of a bar that a reserve keeps, in percent of the bar.
type reserveBand struct{ From, Width float64 }

// markReserve shades the part of a limit that a reserve keeps, and names it. Once work has come close to the reserve,
// that replaces a calm phrase such as "Room to spare", which would contradict the verdict.
func (g *gauge) markReserve(h usage.Headroom) {
	if !h.Ceiling.Reserve {
		return
	}
	g.Reserve = &reserveBand{From: h.Ceiling.Percent, Width: 100 - h.Ceiling.Percent}
	if h.Used.ShowLeft { // the bar empties with use, so the reserve is at its start
		g.Reserve.From = 0
	}
	words := "the last " + text.Percent(g.Reserve.Width) + " is a reserve"
	switch {
	case g.Tone != toneCalm || !h.InTheWay:
		g.Forecast = text.Join(" · ", g.Forecast, words)
	case h.Used.Percent >= h.Ceiling.Percent:
		g.Forecast = "Reserve reached · " + words
		g.Tone = toneWatch
	default:
		g.Forecast = text.Capital(words)
	}
}
