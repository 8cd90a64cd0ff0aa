package report

import (
	"cmp"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"brimline/app/forecast/share"
	"brimline/app/guard"
	"brimline/app/spend"
	"brimline/app/usage"
)

// Recap is the answer of `report`.
type Recap struct {
	SchemaVersion int         `json:"schemaVersion"`
	GeneratedAt   time.Time   `json:"generatedAt"`
	Since         time.Time   `json:"since"`
	Plans         []PlanRecap `json:"plans"`
	// Advice names the plan that has room now.
	Advice string `json:"advice"`

	now time.Time
}

// PlanRecap is what happened on one account.
type PlanRecap struct {
	Lane     string `json:"lane"`
	LaneName string `json:"laneName"`
	// Window is the shortest. The sessions' percent and ElsewherePercent are of one such window, and so can pass 100.
	Window           string         `json:"window"`
	Sessions         []RecapSession `json:"sessions"`
	ElsewherePercent *float64       `json:"elsewherePercent"`
	APIValueUSD      *float64       `json:"apiValueUSD"`
	Limits           []LimitRecap   `json:"limits"`
	Runs             []RunRecap     `json:"runs"`
	Pauses           []Stretch      `json:"pauses"`
	HeldSeconds      int64          `json:"heldSeconds"`
	Charged          *Money         `json:"charged"`
	PlanFit          *PlanFit       `json:"planFit"`

	now time.Time
}

// RecapSession is a session's use within the report's time.
type RecapSession struct {
	Session      string     `json:"session"`
	Project      string     `json:"project"`
	StartedAt    *time.Time `json:"startedAt"`
	LastActiveAt *time.Time `json:"lastActiveAt"`
	Percent      *float64   `json:"percent"`
	APIValueUSD  *float64   `json:"apiValueUSD"`

	// RanOn and Unpriced are as in ShareRow.
	RanOn    string `json:"-"`
	Unpriced bool   `json:"-"`
}

// LimitRecap is what was used of one limit, over all its windows, and what is left.
type LimitRecap struct {
	Window      string    `json:"window"`
	UsedPercent *float64  `json:"usedPercent"`
	Hits        []Stretch `json:"hits"`
	LeftPercent *float64  `json:"leftPercent"`
	// TodayPercent is what can be used until midnight, if the rest is spread evenly until the reset. It is null for a
	// short window.
	TodayPercent *float64   `json:"todayPercent"`
	ResetsAt     *time.Time `json:"resetsAt"`

	limit   usage.Limit
	windows []share.Window
}

// Stretch is a pause, or the time for which a limit was spent.
type Stretch struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

// Money is an amount that was really charged.
type Money struct {
	Amount   float64 `json:"amount"`
	Currency *string `json:"currency"`
}

// GuardRecord is what the guard remembers.
type GuardRecord interface {
	Runs() ([]guard.Run, error)
	Pauses() ([]guard.Pause, error)
}

// Recap reports on the time from since to now.
func (v View) Recap(store share.Reader, record GuardRecord, since time.Time) (Recap, error) {
	r := Recap{
		SchemaVersion: SchemaVersion,
		GeneratedAt:   v.generatedAt(),
		Since:         *stamp(since),
		Advice:        v.Room().Line,
		now:           v.Now,
	}
	pauses, pausesErr := record.Pauses()
	runs, err := record.Runs()
	// The accounts are read side by side, since each can have a month of windows.
	var reading errgroup.Group
	reading.SetLimit(runtime.GOMAXPROCS(0))
	r.Plans = make([]PlanRecap, len(v.Visible))
	for i, account := range v.Visible {
		reading.Go(func() (err error) {
			r.Plans[i], err = v.planRecap(store, account, pauses, since)
			r.Plans[i].Runs = runsOn(account.ID, runs, since)
			return err
		})
	}
	err = cmp.Or(err, reading.Wait(), pausesErr)
	r.Plans = slices.DeleteFunc(r.Plans, func(p PlanRecap) bool {
		return len(p.Runs)+len(p.Sessions)+len(p.Limits)+len(p.Pauses) == 0 && p.Charged == nil
	})
	return r, err
}

func (v View) planRecap(
	store share.Reader,
	account usage.NamedAccount,
	pauses []guard.Pause,
	since time.Time,
) (PlanRecap, error) {
	p := PlanRecap{
		Lane:     account.Handle,
		LaneName: account.Name,
		Limits:   []LimitRecap{},
		Pauses:   []Stretch{},
		now:      v.Now,
	}
	limits := share.Limits(account.Account)
	all, err := share.Between(store, account.ID, since, v.Now, limits...)
	if err != nil {
		return p, err
	}
	for i, limit := range limits {
		windows := slices.DeleteFunc(
			slices.Clone(all),
			func(w share.Window) bool { return w.Limit().Key() != limit.Key() },
		)
		if i == 0 {
			p.Window = limit.Title()
			p.addSessions(windows, since)
		}
		if !limit.ReadAt.IsZero() {
			p.Limits = append(p.Limits, v.limitRecap(limit, windows, since))
		}
	}
	for _, pause := range pauses {
		if pause.Account == account.ID && pause.Scope == "" && pause.End.After(since) && pause.Start.Before(v.Now) {
			p.Pauses = append(p.Pauses, Stretch{*stamp(pause.Start), *stamp(pause.End)})
		}
	}
	p.HeldSeconds = int64(covered(p.Pauses, since, v.Now).Seconds())
	var faults [2]error
	if v.Now.Sub(since) >= fitSpan-time.Hour { // daylight saving can shorten a week
		costs, err := store.Costs()
		p.PlanFit = v.planFit(account, p.Limits, since, costs.Accounts[account.ID].PlanSince)
		faults[0] = err
	}
	if account.Wallet != nil && account.Wallet.Used != nil {
		var wallet share.Wallet
		wallet, faults[1] = store.Wallet(account.ID)
		p.Charged = &Money{Amount: wallet.Since(since), Currency: account.Wallet.Currency}
	}
	return p, cmp.Or(faults[:]...)
}

// addSessions counts the part of each window that lies after since.
func (p *PlanRecap) addSessions(windows []share.Window, since time.Time) {
	whole := share.Window{Used: new(0.0)}
	unrated := map[string]bool{}
	for _, w := range windows {
		for _, row := range w.Rows {
			if row.Last >= since.UnixMilli() {
				row.Amount = w.After(row.Slots, since, time.UnixMilli(row.Started), time.UnixMilli(row.Last))
				row.Unread = 0
				row.Slots = nil
				whole.Rows = append(whole.Rows, row)
				unrated[row.Session] = unrated[row.Session] || (w.Used == nil && !w.Rated)
			}
		}
		if w.Elsewhere != nil {
			p.ElsewherePercent = new(
				spend.Round(
					*cmp.Or(p.ElsewherePercent, new(0.0))+w.After(w.ElsewhereSlots, since, w.Start, w.ReadAt).Points,
					1,
				),
			)
		}
	}
	p.Sessions = []RecapSession{}
	for _, row := range (ShareKeys{shareKeys[0]}).rows(whole, 0) {
		if unrated[row.Session] {
			row.Percent = nil
		}
		p.Sessions = append(p.Sessions, RecapSession{
			Session:      row.Session,
			Project:      row.Project,
			StartedAt:    row.StartedAt,
			LastActiveAt: row.LastActiveAt,
			Percent:      row.Percent,
			APIValueUSD:  row.APIValueUSD,
			RanOn:        row.RanOn,
			Unpriced:     row.Unpriced,
		})
		if row.APIValueUSD != nil {
			p.APIValueUSD = new(spend.Round(*cmp.Or(p.APIValueUSD, new(0.0))+*row.APIValueUSD, 6))
		}
	}
}

func (v View) limitRecap(limit usage.Limit, windows []share.Window, since time.Time) LimitRecap {
	windows = slices.DeleteFunc(windows, func(w share.Window) bool { return w.Used == nil || len(w.Readings) == 0 })
	l := LimitRecap{Window: limit.Title(), Hits: []Stretch{}, limit: limit, windows: windows}
	for _, w := range windows {
		// A rise is known only between readings, so a window that was running counts from its figure then, or else from
		// its first.
		before := 0.0
		for i, reading := range w.Readings {
			if w.Start.Before(since) && (i == 0 || reading.At <= since.Unix()) {
				before = reading.Points
			}
		}
		if w.ReadAt.After(since) {
			l.UsedPercent = new(spend.Round(*cmp.Or(l.UsedPercent, new(0.0))+*w.Used-before, 1))
		}
		last := w.Readings[len(w.Readings)-1]
		if *w.Used >= usage.SpentPercent {
			l.Hits = append(l.Hits, Stretch{time.Unix(last.At, 0).UTC(), w.End})
		}
	}
	current := limit.Current(v.Now)
	if current != nil {
		l.LeftPercent = new(spend.Round(max(100-*current, 0), 1))
	}
	if l.LeftPercent != nil && limit.ResetsAt.After(v.Now) {
		l.ResetsAt = stamp(limit.ResetsAt)
		if !limit.Short() {
			// Today counts as a whole day, since the hours of work are unknown.
			days := float64(spend.DayOf(limit.ResetsAt.In(v.Now.Location()))-spend.DayOf(v.Now)) + 1
			l.TodayPercent = new(spend.Round(*l.LeftPercent/days, 1))
		}
	}
	return l
}

// covered is the time between from and to that any of the stretches covers.
func covered(stretches []Stretch, from, to time.Time) (total time.Duration) {
	for _, s := range slices.SortedFunc(slices.Values(stretches), func(a, b Stretch) int { return a.From.Compare(b.From) }) {
		if s.From.After(from) {
			from = s.From
		}
		if s.To.After(to) {
			s.To = to
		}
		if s.To.After(from) {
			total = total + s.To.Sub(from)
			from = s.To
		}
	}
	return total
}
