package breakdown

import (
	"fmt"
	"slices"
	"time"

	"brimline/app/forecast"
	"brimline/app/forecast/share"
	"brimline/app/report"
	"brimline/app/spend"
	"brimline/app/text"
	"brimline/app/usage"
)

const (
	// fitSpan is the least time, of a report and of its readings, over which a plan's fit is judged.
	fitSpan = 7 * 24 * time.Hour
	// fitSlack allows for a week that daylight saving shortens.
	fitSlack = time.Hour
	// longestIdleSilence is the longest gap in the readings that is taken for idle time, provided that nothing shows
	// any use during it.
	longestIdleSilence = 24 * time.Hour
)

// PlanFit says how well a plan's size suits its use.
type PlanFit struct {
	Peaks []Peak `json:"peaks"`
	// HoursBlocked counts only the time with readings.
	HoursBlocked float64 `json:"hoursBlocked"`
	// ExpiredPercent is what was left, on average, in the longest account-wide windows that ended. Null if none did.
	ExpiredPercent *float64 `json:"expiredPercent"`
	// PlanBelow is null if no smaller plan's size is known.
	PlanBelow  *PlanBelow `json:"planBelow"`
	SizeChange SizeChange `json:"sizeChange"`

	longest string
	// partial means that some of the time had no readings.
	partial bool
	now     time.Time
}

// Peak is the most that was read of any one window of a limit.
type Peak struct {
	Window  string  `json:"window"`
	Percent float64 `json:"percent"`
}

// PlanBelow says how the next plan down would have done, going by the sizes that the provider advertises.
type PlanBelow struct {
	Plan string `json:"plan"`
	// WouldHaveDone is null until a window would have filled, or a week has been read throughout. KnownAt is when that
	// will be, if readings go on.
	WouldHaveDone *bool      `json:"wouldHaveDone"`
	KnownAt       *time.Time `json:"knownAt"`
	// ReadSince is the start of the time on this plan in which all use was read.
	ReadSince time.Time `json:"readSince"`
	// WindowsOver of the Windows that were used would have filled.
	WindowsOver int `json:"windowsOver"`
	Windows     int `json:"windows"`
}

// planFit is nil for a plan with neither readings nor sessions.
func (p PlanRecap) planFit(account usage.NamedAccount, costs forecast.AccountCosts, since time.Time) *PlanFit {
	first := share.Limits(account.Account)[0]
	fit := &PlanFit{
		Peaks:      []Peak{},
		PlanBelow:  p.planBelow(account, since, costs.PlanSince),
		SizeChange: sizeChangeOf(costs.Sizes[first.Key()].Change, first, p.now),
		partial:    len(p.Unread) > 0,
		now:        p.now,
	}
	var hits []report.Stretch
	for _, l := range p.Limits {
		hits = append(hits, l.Hits...)
		if len(l.windows) > 0 {
			fit.Peaks = append(fit.Peaks, Peak{l.Window, l.peak()})
		}
		expired := l.expired(p.now)
		if expired != nil && l.limit.AccountWide() && !l.limit.Short() {
			fit.ExpiredPercent = expired
			fit.longest = l.Window
		}
	}
	fit.HoursBlocked = spend.Round(covered(hits, since, p.now).Hours(), 1)
	if len(fit.Peaks)+len(p.Sessions) == 0 {
		return nil
	}
	return fit
}

func (l LimitRecap) peak() (percent float64) {
	for _, w := range l.windows {
		percent = max(percent, *w.Used)
	}
	return percent
}

// expired is what was left, on average, in the windows that ended. That is known only from a reading near the end.
func (l LimitRecap) expired(now time.Time) *float64 {
	var unused, ended float64
	for _, w := range l.windows {
		if !w.End.After(now) && !w.Restarted && w.End.Sub(w.ReadAt) < w.End.Sub(w.Start)/5 {
			unused += max(100-*w.Used, 0)
			ended++
		}
	}
	if ended == 0 {
		return nil
	}
	return new(spend.Round(unused/ended, 1))
}

// planBelow judges whether the next smaller plan would have been enough. One window that would have filled shows that
// it would not. To show that it would takes a week in which all use was read.
func (p PlanRecap) planBelow(account usage.NamedAccount, since, planSince time.Time) *PlanBelow {
	below := &PlanBelow{}
	sizes := account.Info.PlanSizes
	for plan, size := range sizes {
		if size < sizes[account.Plan] && size > sizes[below.Plan] {
			below.Plan = plan
		}
	}
	if below.Plan == "" {
		return nil
	}
	for _, l := range p.Limits {
		for _, w := range l.windows {
			if w.Start.Before(planSince) {
				continue
			}
			below.Windows++
			if *w.Used*sizes[account.Plan]/sizes[below.Plan] >= usage.SpentPercent {
				below.WindowsOver++
			}
		}
	}
	starts := []time.Time{since, planSince}
	for _, unread := range p.Unread {
		if unread.Used || unread.To.Sub(unread.From) > longestIdleSilence {
			starts = append(starts, unread.To)
		}
	}
	below.ReadSince = *report.Stamp(slices.MaxFunc(starts, time.Time.Compare))
	if below.WindowsOver > 0 || p.now.Sub(below.ReadSince) >= fitSpan-fitSlack {
		below.WouldHaveDone = new(below.WindowsOver == 0)
	} else {
		below.KnownAt = report.Stamp(below.ReadSince.Add(fitSpan))
	}
	return below
}

// Words gives the fit in a few sentences.
func (f PlanFit) Words() string {
	expired := ""
	if f.ExpiredPercent != nil {
		expired = fmt.Sprintf("On average %s of each %s expired.", text.Percent(*f.ExpiredPercent), f.longest)
	}
	return text.Join(" ", f.peakWords(), expired, f.belowWords(), f.SizeChange.Text)
}

func (f PlanFit) peakWords() string {
	var peaks []string
	for _, peak := range f.Peaks {
		peaks = append(peaks, peak.Window+" "+text.Percent(peak.Percent))
	}
	line := "Peak use: " + text.Join(", ", peaks...) + "."
	switch {
	case len(peaks) == 0:
		return ""
	case f.HoursBlocked > 0 && f.partial:
		return fmt.Sprintf("%s Blocked for at least %g hours.", line, f.HoursBlocked)
	case f.HoursBlocked > 0:
		return fmt.Sprintf("%s Blocked for %g hours.", line, f.HoursBlocked)
	case f.partial:
		return line + " Not blocked while there were readings."
	}
	return line + " Never blocked."
}

func (f PlanFit) belowWords() string {
	below := f.PlanBelow
	switch {
	case below == nil:
		return "No smaller plan has a known size to compare with."
	case below.WouldHaveDone == nil:
		const words = "Whether %s would do cannot be told yet: " +
			"that takes a week of readings without a gap, so until %s."
		return fmt.Sprintf(words, below.Plan, text.Clock(*below.KnownAt, f.now))
	case *below.WouldHaveDone:
		since := text.Clock(below.ReadSince, f.now)
		return fmt.Sprintf("By its advertised size, %s would have done since %s.", below.Plan, since)
	}
	over := fmt.Sprintf("%d of %s", below.WindowsOver, text.Count(below.Windows, "window"))
	return fmt.Sprintf("%s would not have done: %s would have filled.", below.Plan, over)
}
