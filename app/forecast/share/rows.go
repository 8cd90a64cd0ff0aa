package share

import (
	"cmp"
	"maps"
	"slices"

	"brimline/app/spend"
)

// maxRows bounds a window's file. Smaller sessions are added up by project and model.
const maxRows = 100

// causeKey is one cause within one session.
type causeKey struct {
	cause            Cause
	session, project string
}

// credit adds a request to its row, once the window is explained.
func (f *frame) credit(r *request, causes causeShares) {
	row := f.rows[r.route]
	if row == nil {
		row = &Row{Label: r.row}
		f.rows[r.route] = row
	}
	span := f.spanAt(r.at)
	read := span < len(f.spans.Spans)
	weight := r.weights.Of(r.use)
	var amount Amount
	if r.priced {
		amount.USD = r.use.USD
	}
	unread := 0.0
	if read {
		amount.Points = weight * f.rates[span]
	}
	if f.isUnread(r.at) {
		unread = weight * f.rates[len(f.parts)]
	}
	row.Points += amount.Points
	row.Unread += unread
	row.USD += amount.USD
	row.Unpriced = row.Unpriced || !r.priced
	row.Unrated = row.Unrated || f.unrated(span)
	row.Last = max(row.Last, r.At)
	row.Slots = row.Slots.with(Slot{At: f.slotAt(r.at), Amount: Amount{amount.Points + unread, amount.USD}})
	for i, share := range causes {
		if share.weight > 0 && read {
			key := causeKey{Causes[i], r.row.Session, r.row.Project}
			total := f.causes[key]
			total.Add(Amount{Points: amount.Points * share.weight, USD: amount.USD * share.value})
			f.causes[key] = total
		}
	}
}

// finish gives the window as it is stored. started says when a row's session began.
func (f *frame) finish(started func(Row) int64) Window {
	w := f.Window
	for _, row := range f.rows {
		row.Started = started(*row)
		w.Rows = append(w.Rows, *row)
	}
	w.Rows = Group(w.Rows, func(l spend.Label) spend.Label { return l })
	w.Rows = foldSmallRows(w.Rows, withoutSession)
	w.Rows = foldSmallRows(w.Rows, func(l spend.Label) spend.Label {
		l.Project = ""
		return withoutSession(l)
	})
	for i := range w.Rows {
		row := &w.Rows[i]
		row.Amount = row.rounded()
		row.Unread = spend.Round(row.Unread, 3)
	}
	w.Causes = f.causeTotals()
	return w
}

func withoutSession(l spend.Label) spend.Label {
	l.Session = ""
	l.Agent = ""
	return l
}

// foldSmallRows groups the rows beyond maxRows by a coarser label, if there are many.
func foldSmallRows(rows []Row, coarser func(spend.Label) spend.Label) []Row {
	if len(rows) <= maxRows+maxRows/4 {
		return rows
	}
	return slices.Concat(rows[:maxRows], Group(rows[maxRows:], coarser))
}

// causeTotals adds each cause up over the sessions, and names the one that had the most of it.
func (f *frame) causeTotals() map[Cause]CauseTotal {
	largestFirst := func(a, b causeKey) int {
		return cmp.Or(cmp.Compare(f.causes[b].Points, f.causes[a].Points), cmp.Compare(a.session, b.session))
	}
	totals := map[Cause]CauseTotal{}
	for _, key := range slices.SortedFunc(maps.Keys(f.causes), largestFirst) {
		total, begun := totals[key.cause]
		if !begun {
			total = CauseTotal{
				Session:       key.session,
				Project:       key.project,
				SessionPoints: f.causes[key].rounded().Points,
			}
		}
		total.Add(f.causes[key].rounded())
		totals[key.cause] = total
	}
	return totals
}

func (a Amount) rounded() Amount {
	return Amount{Points: spend.Round(a.Points, 3), USD: spend.Round(a.USD, 6)}
}
