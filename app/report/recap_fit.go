package report

import (
	"fmt"
	"time"

	"brimline/app/spend"
	"brimline/app/text"
	"brimline/app/usage"
)

// fitSpan is the least time, of a report and of its readings, over which a plan's fit is judged.
const fitSpan = 7 * 24 * time.Hour

// PlanFit says how well a plan's size suits its use.
type PlanFit struct {
	Peaks        []Peak  `json:"peaks"`
	HoursBlocked float64 `json:"hoursBlocked"`
	// ExpiredPercent is what was left, on average, in the longest account-wide windows that ended. Null if none did.
	ExpiredPercent *float64 `json:"expiredPercent"`
	// PlanBelow is null if no smaller plan's size is known, or under a week was read on this one.
	PlanBelow *PlanBelow `json:"planBelow"`

	longest string
}

// Peak is the most that was used of any one window of a limit.
type Peak struct {
	Window  string  `json:"window"`
	Percent float64 `json:"percent"`
}

// PlanBelow says how the next plan down would have done, going by the sizes that the provider advertises.
type PlanBelow struct {
	Plan          string `json:"plan"`
	WouldHaveDone bool   `json:"wouldHaveDone"`
	// WindowsOver of the Windows that were used would have filled.
	WindowsOver int `json:"windowsOver"`
	Windows     int `json:"windows"`
}

// planFit is nil if no window was read.
func (v View) planFit(account usage.NamedAccount, limits []LimitRecap, since, planSince time.Time) *PlanFit {
	fit := &PlanFit{}
	below := PlanBelow{}
	firstRead := v.Now
	sizes := account.Info.PlanSizes
	for plan, size := range sizes {
		if size < sizes[account.Plan] && size > sizes[below.Plan] {
			below.Plan = plan
		}
	}
	var hits []Stretch
	for _, l := range limits {
		peak := 0.0
		unused := 0.0
		ended := 0.0
		for _, w := range l.windows {
			peak = max(peak, *w.Used)
			// What was left is known only from a reading near the end.
			if !w.End.After(v.Now) && !w.Restarted && w.End.Sub(w.ReadAt) < w.End.Sub(w.Start)/5 {
				unused = unused + max(100-*w.Used, 0)
				ended = ended + 1
			}
			read := time.Unix(w.Readings[0].At, 0)
			if !w.Start.Before(planSince) && below.Plan != "" {
				below.Windows++
				if *w.Used*sizes[account.Plan]/sizes[below.Plan] >= usage.SpentPercent {
					below.WindowsOver++
				}
				if read.Before(firstRead) {
					firstRead = read
				}
			}
		}
		hits = append(hits, l.Hits...)
		if len(l.windows) > 0 {
			fit.Peaks = append(fit.Peaks, Peak{l.Window, peak})
		}
		if ended > 0 && l.limit.AccountWide() && !l.limit.Short() {
			fit.ExpiredPercent = new(spend.Round(unused/ended, 1))
			fit.longest = l.Window
		}
	}
	fit.HoursBlocked = spend.Round(covered(hits, since, v.Now).Hours(), 1)
	below.WouldHaveDone = below.WindowsOver == 0
	if v.Now.Sub(firstRead) >= fitSpan {
		fit.PlanBelow = &below
	}
	if len(fit.Peaks) == 0 {
		return nil
	}
	return fit
}

// Words gives the fit in a few sentences.
func (f PlanFit) Words() string {
	var peaks []string
	for _, peak := range f.Peaks {
		peaks = append(peaks, peak.Window+" "+text.Percent(peak.Percent))
	}
	line := "Peak use: " + text.Join(", ", peaks...) + ". Never blocked."
	if f.HoursBlocked > 0 {
		line = fmt.Sprintf("Peak use: %s. Blocked for %g hours.", text.Join(", ", peaks...), f.HoursBlocked)
	}
	if f.ExpiredPercent != nil {
		line += fmt.Sprintf(" On average %s of each %s expired.", text.Percent(*f.ExpiredPercent), f.longest)
	}
	below := f.PlanBelow
	switch {
	case below == nil:
		return line
	case below.WouldHaveDone:
		return fmt.Sprintf("%s By its advertised size, %s would have done.", line, below.Plan)
	default:
		return fmt.Sprintf(
			"%s %s would not have done: %d of %s would have filled.",
			line,
			below.Plan,
			below.WindowsOver,
			text.Count(below.Windows, "window"),
		)
	}
}
