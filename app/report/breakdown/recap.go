package breakdown

import (
	"cmp"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"brimline/app/forecast"
	"brimline/app/forecast/share"
	"brimline/app/guard"
	"brimline/app/guard/job"
	"brimline/app/report"
	"brimline/app/report/jobs"
	"brimline/app/report/limits"
	"brimline/app/spend"
	"brimline/app/usage"
)

// Recap is the answer of `report`.
type Recap struct {
	SchemaVersion int         `json:"schemaVersion"`
	GeneratedAt   time.Time   `json:"generatedAt"`
	Since         time.Time   `json:"since"`
	Plans         []PlanRecap `json:"plans"`
	// UnplacedRuns are the jobs that have no account, such as those that wait or found no room.
	UnplacedRuns []jobs.Job `json:"unplacedRuns"`
	// Advice names the plan that has room now.
	Advice string `json:"advice"`

	now time.Time
}

// PlanRecap is what happened on one account.
type PlanRecap struct {
	Lane     string `json:"lane"`
	LaneName string `json:"laneName"`
	// Window is the shortest. The sessions' percent and ElsewherePercent are of one such window, and so can pass 100.
	Window           string           `json:"window"`
	Sessions         []RecapSession   `json:"sessions"`
	ElsewherePercent *float64         `json:"elsewherePercent"`
	APIValueUSD      *float64         `json:"apiValueUSD"`
	Limits           []LimitRecap     `json:"limits"`
	Runs             []jobs.Job       `json:"runs"`
	Pauses           []report.Stretch `json:"pauses"`
	HeldSeconds      int64            `json:"heldSeconds"`
	Unread           []Unread         `json:"unread"`
	// ChargedSessions ran on a key or a cloud, which bills their API value. Charged is the plan's extra usage.
	ChargedSessions []RecapSession `json:"chargedSessions"`
	Charged         *Money         `json:"charged"`
	PlanFit         *PlanFit       `json:"planFit"`

	unreached []share.Unreached
	now       time.Time
}

// Unread is a time of which no reading says whether a limit was hit. Used means that there is a sign of use in it.
type Unread struct {
	report.Stretch
	Used bool `json:"used"`
}

// LimitRecap is what was used of one limit, over all its windows, and what is left.
type LimitRecap struct {
	Window      string           `json:"window"`
	UsedPercent *float64         `json:"usedPercent"`
	Hits        []report.Stretch `json:"hits"`
	// LeftPercent is 100 less the figure that every other answer gives, and Basis says what that rests on.
	LeftPercent *float64    `json:"leftPercent"`
	Basis       usage.Basis `json:"basis"`
	// TodayPercent is what can be used until midnight, if the rest is spread evenly until the reset. It is null for a
	// short window.
	TodayPercent *float64   `json:"todayPercent"`
	ResetsAt     *time.Time `json:"resetsAt"`

	limit   usage.Limit
	windows []share.Window
}

// Money is an amount that was really charged.
type Money struct {
	Amount   float64 `json:"amount"`
	Currency *string `json:"currency"`
}

// Readings says when a limit was read, in Unix seconds. A day that cannot be read is a gap.
type Readings interface {
	ReadingTimes(account string, limit usage.Limit, from, to time.Time) []int64
}

// Records are what a report is made from.
type Records struct {
	Shares   share.Reader
	Readings Readings
	Jobs     []job.Record
	Pauses   []guard.Pause
}

// Recap reports on the time from since to now.
func (v View) Recap(records Records, since time.Time) (Recap, error) {
	r := Recap{
		SchemaVersion: report.SchemaVersion,
		GeneratedAt:   v.GeneratedAt(),
		Since:         *report.Stamp(since),
		UnplacedRuns:  jobs.Of(v.View).RunsOn("", records.Jobs, since),
		Advice:        limits.Of(v.View).Room().Line,
		now:           v.Now,
	}
	// The accounts are read side by side, since each can have a month of windows.
	var reading errgroup.Group
	reading.SetLimit(runtime.GOMAXPROCS(0))
	r.Plans = make([]PlanRecap, len(v.Visible))
	for i, account := range v.Visible {
		reading.Go(func() (err error) {
			r.Plans[i], err = v.planRecap(records.Shares, records.Readings, account, since)
			r.Plans[i].addPauses(account.ID, records.Pauses, since)
			r.Plans[i].Runs = jobs.Of(v.View).RunsOn(account.ID, records.Jobs, since)
			return err
		})
	}
	err := reading.Wait()
	r.Plans = slices.DeleteFunc(r.Plans, func(p PlanRecap) bool {
		return len(p.Runs)+len(p.Sessions)+len(p.Limits)+len(p.Pauses)+len(p.ChargedSessions) == 0 && p.Charged == nil
	})
	return r, err
}

func (v View) planRecap(
	store share.Reader,
	readings Readings,
	account usage.NamedAccount,
	since time.Time,
) (PlanRecap, error) {
	all, err := share.Between(store, account.ID, since, v.Now)
	if err != nil {
		return PlanRecap{}, err
	}
	limits := limitsIn(account.Account, all)
	byLimit := groupByLimit(all)
	first := byLimit[limits[0].Key()]
	p := PlanRecap{
		Lane:             account.Handle,
		LaneName:         account.Name,
		Window:           limits[0].Title(),
		Sessions:         sessionsIn(first, since),
		ElsewherePercent: elsewhereIn(first, since),
		Limits:           []LimitRecap{},
		Unread:           []Unread{},
		ChargedSessions:  sessionsIn(byLimit[share.Charged.Key()], since),
		now:              v.Now,
	}
	p.APIValueUSD, _ = valueOf(p.Sessions)
	if len(first) > 0 {
		p.unreached = first[len(first)-1].Unreached
	}
	var longer []share.Window
	for i, limit := range limits {
		recap := v.limitRecap(limit, byLimit[limit.Key()], since)
		if !limit.ReadAt.IsZero() || len(recap.windows) > 0 {
			p.Limits = append(p.Limits, recap)
		}
		if i > 0 && limit.AccountWide() {
			longer = append(longer, recap.windows...)
		}
	}
	// An account with neither a limit nor work on a plan has nothing that could have been hit unseen.
	if len(p.Limits)+len(p.Sessions) > 0 {
		watched := limits[0]
		if len(p.Limits) > 0 {
			watched = p.Limits[0].limit
		}
		// The last reading before the report's time says how long the silence at its start had lasted.
		times := readings.ReadingTimes(account.ID, watched, since.AddDate(0, 0, -1), v.Now)
		for _, silence := range share.Silences(times, first, longer, since, v.Now) {
			stretch := report.Stretch{From: *report.Stamp(silence.From), To: *report.Stamp(silence.To)}
			p.Unread = append(p.Unread, Unread{Stretch: stretch, Used: silence.Used})
		}
	}
	var costsErr, walletErr error
	if v.Now.Sub(since) >= fitSpan-fitSlack {
		var costs forecast.Costs
		costs, costsErr = store.Costs()
		p.PlanFit = p.planFit(account, costs.Accounts[account.ID], since)
	}
	if account.Wallet != nil && account.Wallet.Used != nil {
		var wallet share.Wallet
		wallet, walletErr = store.Wallet(account.ID)
		p.Charged = &Money{Amount: wallet.Since(since), Currency: account.Wallet.Currency}
	}
	return p, cmp.Or(costsErr, walletErr)
}

// limitsIn are the limits whose windows are kept, then those with no window, such as a spending cap, and last those
// that
// were read in the windows and that the provider no longer reports.
func limitsIn(account usage.Account, windows []share.Window) []usage.Limit {
	limits := share.Limits(account)
	add := func(limit usage.Limit) {
		same := func(l usage.Limit) bool { return l.Seconds == limit.Seconds && l.Scope == limit.Scope }
		if !slices.ContainsFunc(limits, same) {
			limits = append(limits, limit)
		}
	}
	for _, limit := range account.Limits {
		add(limit)
	}
	for i := range windows {
		if windows[i].Used != nil {
			add(windows[i].Limit())
		}
	}
	return limits
}

// groupByLimit sorts windows by their limit's key. It copies each only once, since there can be hundreds.
func groupByLimit(all []share.Window) map[string][]share.Window {
	keys := make([]string, len(all))
	counts := map[string]int{}
	for i := range all {
		keys[i] = all[i].Limit().Key()
		counts[keys[i]]++
	}
	groups := map[string][]share.Window{}
	for i, key := range keys {
		if groups[key] == nil {
			groups[key] = make([]share.Window, 0, counts[key])
		}
		groups[key] = append(groups[key], all[i])
	}
	return groups
}

func (p *PlanRecap) addPauses(account string, pauses []guard.Pause, since time.Time) {
	p.Pauses = []report.Stretch{}
	for _, pause := range pauses {
		if pause.Account == account && pause.Scope == "" && pause.End.After(since) && pause.Start.Before(p.now) {
			p.Pauses = append(p.Pauses, report.Stretch{From: *report.Stamp(pause.Start), To: *report.Stamp(pause.End)})
		}
	}
	p.HeldSeconds = int64(covered(p.Pauses, since, p.now).Seconds())
}

func (v View) limitRecap(limit usage.Limit, windows []share.Window, since time.Time) LimitRecap {
	unread := func(w share.Window) bool { return w.Used == nil || len(w.Readings) == 0 }
	if slices.ContainsFunc(windows, unread) {
		windows = slices.DeleteFunc(slices.Clone(windows), unread)
	}
	figure := limit.Figure(v.Now)
	l := LimitRecap{
		Window:  limit.Title(),
		Hits:    []report.Stretch{},
		Basis:   figure.Basis,
		limit:   limit,
		windows: windows,
	}
	for _, w := range windows {
		// A rise is known only between readings, so a window that was running counts from its figure then, or else from
		// its first.
		before := 0.0
		if w.Start.Before(since) {
			before = max(w.FigureAt(since), w.Readings[0].Points)
		}
		if w.ReadAt.After(since) {
			l.UsedPercent = sumOrNull(l.UsedPercent, *w.Used-before, 1)
		}
		if *w.Used >= usage.SpentPercent {
			spentAt := w.Readings[len(w.Readings)-1].At
			l.Hits = append(l.Hits, report.Stretch{From: time.Unix(spentAt, 0).UTC(), To: w.End})
		}
	}
	if figure.Basis == usage.BasisUnknown {
		return l
	}
	// A spending cap has no windows, so its figure is all that shows a hit.
	if limit.Seconds == 0 && figure.Percent >= usage.SpentPercent {
		end := cmp.Or(limit.ResetsAt, v.Now)
		l.Hits = append(l.Hits, report.Stretch{From: *report.Stamp(limit.ReadAt), To: *report.Stamp(end)})
	}
	l.LeftPercent = new(spend.Round(max(100-figure.Percent, 0), 1))
	l.ResetsAt = report.Stamp(limit.EndsAt(v.Now))
	if l.ResetsAt != nil && !limit.Short() {
		// Today counts as a whole day, since the hours of work are unknown.
		days := float64(limit.DaysLeft(v.Now))
		l.TodayPercent = new(spend.Round(*l.LeftPercent/days, 1))
	}
	return l
}

// covered is the time between from and to that any of the stretches covers.
func covered(stretches []report.Stretch, from, to time.Time) (total time.Duration) {
	byStart := func(a, b report.Stretch) int { return a.From.Compare(b.From) }
	for _, s := range slices.SortedFunc(slices.Values(stretches), byStart) {
		if s.From.After(from) {
			from = s.From
		}
		if s.To.After(to) {
			s.To = to
		}
		if s.To.After(from) {
			total += s.To.Sub(from)
			from = s.To
		}
	}
	return total
}
