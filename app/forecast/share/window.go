// Package share says where each window of a limit went. Its Keeper joins the stored readings with the
// ledger, has app/forecast explain them, and stores one small file a window for the answers to read.
package share

import (
	"cmp"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"brimline/app/forecast"
	"brimline/app/spend"
	"brimline/app/usage"
)

// method rises when shares are worked out differently, so that the stored ones are worked out again.
const method = 2

// Charged stands in for a limit, to hold an account's use that was charged by the token. Its windows are UTC days.
var Charged = usage.Limit{Seconds: usage.OneDay, Scope: "charged by the token"}

// Window is one run of a limit. With no Used it is a stretch of work of which there is no reading.
type Window struct {
	Method  int       `json:"method,omitempty"`
	Seconds int64     `json:"window_seconds"`
	Scope   string    `json:"scope,omitempty"`
	Start   time.Time `json:"start"`
	End     time.Time `json:"end"`
	// Restarted means that the figure fell at Start, as at an early reset or a change of plan.
	Restarted bool      `json:"restarted,omitempty"`
	Used      *float64  `json:"used"`
	ReadAt    time.Time `json:"read_at,omitzero"`
	// Readings has the first of each whole percent.
	Readings Slots `json:"readings,omitempty"`

	// USD is the value of all logged use, and UnreadUSD that of the part after ReadAt.
	USD       float64 `json:"usd"`
	UnreadUSD float64 `json:"unread_usd,omitempty"`
	// Rated means that the cost of unread use could be estimated. Unread is that estimate, and UnreadHigh the most
	// that the guard allows for.
	Rated      bool    `json:"rated,omitempty"`
	Unread     float64 `json:"unread,omitempty"`
	UnreadHigh float64 `json:"unread_high,omitempty"`
	// Elsewhere is nil until it can be told. The rows then share all of Used.
	Elsewhere      *float64   `json:"elsewhere"`
	ElsewhereSlots Slots      `json:"elsewhere_slots,omitempty"`
	Confidence     Confidence `json:"confidence"`
	// Unassigned is the part of Used that may be the work of an Unreached source, or of requests logged without tokens.
	Unassigned float64     `json:"unassigned,omitempty"`
	Unreached  []Unreached `json:"unreached,omitempty"`
	// Gap is the longest rise with no reading, if it was large.
	Gap *Gap `json:"gap,omitempty"`

	SlotSeconds int64                `json:"slot_seconds"`
	Rows        []Row                `json:"rows,omitempty"`
	Causes      map[Cause]CauseTotal `json:"causes,omitempty"`
}

// Unreached is a source whose requests are missing from a time on.
type Unreached struct {
	Name  string    `json:"name"`
	Since time.Time `json:"since"`
}

// CauseTotal is what a cause added to a window, and the session that had the most of it.
type CauseTotal struct {
	Amount
	Session       string  `json:"session,omitempty"`
	Project       string  `json:"project,omitempty"`
	SessionPoints float64 `json:"session_points,omitempty"`
}

// Confidence says how far a window's shares can be relied on.
type Confidence string

// With ConfidenceLow, use elsewhere cannot be told from logged use.
const (
	ConfidenceLow    Confidence = "low"
	ConfidenceMedium Confidence = "medium"
	ConfidenceHigh   Confidence = "high"
)

// Gap is a time without readings.
type Gap struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

// Amount is use in points of the limit, and in API dollars.
type Amount struct {
	Points float64 `json:"p"`
	USD    float64 `json:"usd,omitempty"`
}

// Add adds another amount.
func (a *Amount) Add(other Amount) {
	a.Points += other.Points
	a.USD += other.USD
}

// Row is the use of one label. Its Points are part of the reading, and Unread is the estimate of those since.
type Row struct {
	spend.Label
	Amount
	Unread float64 `json:"unread,omitempty"`
	// Unpriced means that some of the use is missing from USD.
	Unpriced bool `json:"unpriced,omitempty"`
	// Unrated means that some of the use is missing from Points, and is part of the window's Unassigned.
	Unrated bool  `json:"unrated,omitempty"`
	Started int64 `json:"started"` // the session's, in Unix milliseconds
	Last    int64 `json:"last"`
	Slots   Slots `json:"slots"`
}

// Add adds another row's use.
func (r *Row) Add(other Row) {
	r.Amount.Add(other.Amount)
	r.Unread += other.Unread
	r.Unrated = r.Unrated || other.Unrated
	r.Unpriced = r.Unpriced || other.Unpriced
	r.Started = min(cmp.Or(r.Started, other.Started), other.Started)
	r.Last = max(r.Last, other.Last)
	for _, slot := range other.Slots {
		r.Slots = r.Slots.with(slot)
	}
}

// Group adds up the rows that keep maps to the same label, and puts the largest first.
func Group(rows []Row, keep func(spend.Label) spend.Label) []Row {
	var groups []Row
	places := map[spend.Label]int{}
	for _, row := range rows {
		label := keep(row.Label)
		if _, known := places[label]; !known {
			places[label] = len(groups)
			groups = append(groups, Row{Label: label})
		}
		groups[places[label]].Add(row)
	}
	slices.SortStableFunc(groups, func(a, b Row) int {
		return cmp.Or(
			cmp.Compare(b.Points+b.Unread, a.Points+a.Unread),
			cmp.Compare(b.USD, a.USD),
			cmp.Compare(b.Last, a.Last),
		)
	})
	return groups
}

// Rough reports that the rows' shares are estimates, since they may hold use that is not theirs.
func (w Window) Rough() bool { return w.Elsewhere == nil || len(w.Unreached) > 0 }

// Limit gives the window's length and scope.
func (w Window) Limit() usage.Limit { return usage.Limit{Seconds: w.Seconds, Scope: w.Scope} }

// After adds up the slots from since on. Use ran from first to last, and is taken to be even within the slot that holds
// since.
func (w Window) After(slots Slots, since, first, last time.Time) (sum Amount) {
	for _, slot := range slots {
		from := max(slot.At, first.Unix())
		to := min(slot.At+w.SlotSeconds, last.Unix()+1)
		part := min(max(float64(to-since.Unix())/float64(max(to-from, 1)), 0), 1)
		sum.Add(Amount{Points: slot.Points * part, USD: slot.USD * part})
	}
	return sum
}

// Ref names a stored window.
type Ref struct {
	Limit      string // see LimitID
	Start, End int64  // Unix seconds
}

// LimitID names a limit in a file's name.
func LimitID(l usage.Limit) string { return usage.ShortHash(l.Key()) }

// Ref names the window.
func (w Window) Ref() Ref { return Ref{LimitID(w.Limit()), w.Start.Unix(), w.End.Unix()} }

// Reader reads what the Keeper stored.
type Reader interface {
	// Windows lists an account's windows, oldest first.
	Windows(account string) ([]Ref, error)
	// Window is the zero Window for one that is gone.
	Window(account string, ref Ref) (Window, error)
	Costs() (forecast.Costs, error)
	Samples(account string) ([]forecast.Sample, error)
	Wallet(account string) (Wallet, error)
}

// Between loads the windows that overlap a time, oldest first.
func Between(store Reader, account string, from, to time.Time) (windows []Window, err error) {
	refs, err := store.Windows(account)
	refs = slices.DeleteFunc(refs, func(ref Ref) bool { return ref.End <= from.Unix() || ref.Start > to.Unix() })
	// A month has over a hundred windows, and parsing them is most of a report's time.
	windows = make([]Window, len(refs))
	workers := min(runtime.GOMAXPROCS(0), len(refs))
	var reading errgroup.Group
	for worker := range workers {
		reading.Go(func() (err error) {
			for i := worker; i < len(refs) && err == nil; i += workers {
				windows[i], err = store.Window(account, refs[i])
			}
			return err
		})
	}
	if err := reading.Wait(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(windows, func(w Window) bool { return w.End.IsZero() }), err
}

// ShortestBetween is Between for the account's first limit alone, which holds every logged request.
func ShortestBetween(store Reader, account usage.Account, from, to time.Time) ([]Window, error) {
	shortest := Limits(account)[0].Key()
	windows, err := Between(store, account.ID, from, to)
	return slices.DeleteFunc(windows, func(w Window) bool { return w.Limit().Key() != shortest }), err
}

// Limits are those of an account whose windows are kept. The first is the shortest
// account-wide one, which holds every logged request; a 5-hour one stands in if there is none.
func Limits(account usage.Account) []usage.Limit {
	limits := slices.DeleteFunc(slices.Clone(account.Limits), func(l usage.Limit) bool { return l.Seconds <= 0 })
	if !slices.ContainsFunc(limits, usage.Limit.AccountWide) {
		limits = append(limits, usage.Limit{Seconds: usage.FiveHours})
	}
	slices.SortStableFunc(limits, func(a, b usage.Limit) int {
		return cmp.Or(cmp.Compare(min(len(a.Scope), 1), min(len(b.Scope), 1)), cmp.Compare(a.Seconds, b.Seconds))
	})
	return limits
}
