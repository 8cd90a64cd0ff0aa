package breakdown

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"brimline/app/forecast/share"
	"brimline/app/report"
	"brimline/app/text"
	"brimline/app/usage"
)

// Breakdown is the answer of `breakdown` and limit_breakdown.
type Breakdown struct {
	SchemaVersion int        `json:"schemaVersion"`
	GeneratedAt   time.Time  `json:"generatedAt"`
	Lane          string     `json:"lane"`
	LaneName      string     `json:"laneName"`
	Window        string     `json:"window"`
	StartsAt      *time.Time `json:"startsAt"`
	EndsAt        *time.Time `json:"endsAt"`
	Running       bool       `json:"running"`
	ReadAt        *time.Time `json:"readAt"`
	// UsedPercent is the sum of the rows' percent, ElsewherePercent and UnassignedPercent.
	UsedPercent *float64 `json:"usedPercent"`
	// SinceReadingPercent estimates what was logged after ReadAt. SinceReadingHighPercent is what the guard allows for.
	SinceReadingPercent     *float64         `json:"sinceReadingPercent"`
	SinceReadingHighPercent *float64         `json:"sinceReadingHighPercent"`
	By                      []string         `json:"by"`
	Rows                    []ShareRow       `json:"rows"`
	ElsewherePercent        *float64         `json:"elsewherePercent"`
	UnassignedPercent       float64          `json:"unassignedPercent"`
	Confidence              share.Confidence `json:"confidence"`
	OwnSession              *ShareRow        `json:"ownSession"`
	Causes                  []ShareCause     `json:"causes"`
	Size                    *WindowSize      `json:"size"`
	SizeChange              SizeChange       `json:"sizeChange"`
	Notes                   []string         `json:"notes"`

	// Stored and Keys are what the page draws the window from.
	Stored share.Window `json:"-"`
	Keys   ShareKeys    `json:"-"`
	noun   string
	now    time.Time
}

// Query says which window to break down, and how. Every field is optional.
type Query struct {
	Provider string `json:"provider"`
	Window   string `json:"window"`
	By       string `json:"by"`
	// At asks for the window that was running at that time. Back asks for the window that many before the latest.
	At   time.Time `json:"-"`
	Back int       `json:"-"`
	// Most, unless it is 0, is the greatest number of rows. The last row then adds up all that did not fit.
	Most int `json:"-"`
}

// Breakdown says where one window went.
func (v View) Breakdown(store share.Reader, q Query) (Breakdown, error) {
	keys, err := ParseShareKeys(q.By)
	if err != nil {
		return Breakdown{}, err
	}
	account, found := v.Main()
	if q.Provider != "" {
		account, err = v.Find(q.Provider)
	} else if !found {
		err = cmp.Or(v.Ready(), error(report.NoReadings{Advice: v.NoAccounts()}))
	}
	if err != nil {
		return Breakdown{}, err
	}
	limit, err := windowNamed(account, q.Window)
	if err != nil {
		return Breakdown{}, err
	}
	w, err := v.findWindow(store, account, limit, q)
	costs, costsErr := store.Costs()
	size := costs.Accounts[account.ID].Sizes[limit.Key()]
	b := Breakdown{
		SchemaVersion:     report.SchemaVersion,
		GeneratedAt:       v.GeneratedAt(),
		Lane:              account.Handle,
		LaneName:          account.Name,
		Window:            limit.Title(),
		StartsAt:          report.Stamp(w.Start),
		EndsAt:            report.Stamp(w.End),
		Running:           w.End.After(v.Now),
		ReadAt:            report.Stamp(w.ReadAt),
		UsedPercent:       w.Used,
		By:                keys.Names(),
		Rows:              keys.rows(w, q.Most),
		ElsewherePercent:  w.Elsewhere,
		Confidence:        cmp.Or(w.Confidence, share.ConfidenceLow),
		Causes:            causesOf(w),
		Size:              sizeOf(size),
		SizeChange:        sizeChangeOf(size.Change, limit, v.Now),
		UnassignedPercent: w.Unassigned,
		Stored:            w,
		Keys:              keys,
		noun:              report.WindowNoun(limit),
		now:               v.Now,
	}
	if w.Rated {
		b.SinceReadingPercent = &w.Unread
		b.SinceReadingHighPercent = &w.UnreadHigh
	}
	if w.Used == nil {
		b.EndsAt = nil // a stretch without readings ends where the files do
	}
	latest := q.At.IsZero() && q.Back == 0
	if latest && limit.Live(v.Now) && (w.End.IsZero() || (w.Used != nil && *w.Used == *limit.Percent && b.Running)) {
		b.UsedPercent = limit.Percent
		b.ReadAt = report.Stamp(limit.ReadAt)
		b.EndsAt = report.Stamp(limit.ResetsAt)
		b.Running = true
	}
	if v.Caller.Session != "" {
		rows := bySession.rows(w, 0)
		own := slices.IndexFunc(rows, func(r ShareRow) bool { return r.Session == v.Caller.Session })
		if own >= 0 {
			b.OwnSession = &rows[own]
		}
	}
	b.Notes = b.notes(account, limit, costs.Accounts[account.ID], latest)
	return b, cmp.Or(err, costsErr)
}

// windowNamed takes "5h", "week", "Opus week" and so on. With no name it is the shortest.
func windowNamed(account usage.NamedAccount, name string) (usage.Limit, error) {
	limits := share.Limits(account.Account)
	var names []string
	for _, l := range limits {
		for _, own := range []string{"", l.Title(), l.Scope, text.Join(" ", l.Scope, string(l.Window()))} {
			if strings.EqualFold(own, strings.TrimSpace(name)) {
				return l, nil
			}
		}
		names = append(names, l.Title())
	}
	choices := strings.Join(names, ", ")
	problem := fmt.Sprintf("%s has no window called %q; choose from %s", account.Name, text.Name(name), choices)
	return usage.Limit{}, usage.InputError(problem)
}

// findWindow gives the zero Window if none is stored.
func (v View) findWindow(
	store share.Reader,
	account usage.NamedAccount,
	limit usage.Limit,
	q Query,
) (share.Window, error) {
	refs, err := store.Windows(account.ID)
	id := share.LimitID(limit)
	at := cmp.Or(q.At, v.Now).Unix()
	refs = slices.DeleteFunc(refs, func(r share.Ref) bool {
		return r.Limit != id || r.Start > at || (!q.At.IsZero() && r.End <= at)
	})
	if err != nil || q.Back >= len(refs) {
		return share.Window{}, err
	}
	return store.Window(account.ID, refs[len(refs)-1-q.Back])
}
