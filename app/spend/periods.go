package spend

import "math"

// WeekDays is how many local days "the last week" covers, today among them.
const WeekDays = 7

const daysPerMonth = 30.4375

// PeriodTotals adds up rows for today, and for the last 7 and 30 local days.
type PeriodTotals struct{ Today, Week, Month Total }

// PeriodTotalsOf takes the rows of the last 30 days.
func PeriodTotalsOf(rows []Row, today Day) (t PeriodTotals) {
	for _, row := range rows {
		t.Month.Add(row.Total)
		if row.Day > today-WeekDays {
			t.Week.Add(row.Total)
		}
		if row.Day == today {
			t.Today.Add(row.Total)
		}
	}
	return t
}

// Add adds another provider's totals.
func (t *PeriodTotals) Add(other PeriodTotals) {
	t.Today.Add(other.Today)
	t.Week.Add(other.Week)
	t.Month.Add(other.Month)
}

// Worth is the use and price of the plans that have both.
type Worth struct {
	Used PeriodTotals
	// WeekUSD and MonthUSD are what the plans cost for the last 7 and 30 days.
	WeekUSD, MonthUSD float64
	// PlanChanged means that an account had another plan on some of those days.
	PlanChanged bool
}

// Add adds other plans.
func (w *Worth) Add(other Worth) {
	w.Used.Add(other.Used)
	w.WeekUSD += other.WeekUSD
	w.MonthUSD += other.MonthUSD
	w.PlanChanged = w.PlanChanged || other.PlanChanged
}

// WeekMultiple is the last 7 days' API value over what the plans cost for that time.
func (w Worth) WeekMultiple() *float64 { return multiple(w.Used.Week, w.WeekUSD) }

// MonthMultiple is the same for the last 30 days.
func (w Worth) MonthMultiple() *float64 { return multiple(w.Used.Month, w.MonthUSD) }

func multiple(used Total, paidUSD float64) *float64 {
	if paidUSD == 0 || used.Value() == nil {
		return nil
	}
	return new(Round(used.USD/paidUSD, 2))
}

// PriceFor is the part of a monthly price that falls on so many days.
func PriceFor(days, monthlyUSD float64) float64 { return monthlyUSD * days / daysPerMonth }

// Value is the total in USD. It is nil, never 0, for use of which nothing has a price.
func (t Total) Value() *float64 {
	if t.UnpricedTokens == t.Sum() && t.Requests+t.Uncounted > 0 {
		return nil
	}
	// A sum often ends in exactly half a millionth. Round off the float error first, or it would decide the tie.
	return new(Round(Round(t.USD, 9), 6))
}

// Count is the total in tokens. It is nil, never 0, for requests that were all logged without their tokens.
func (t Total) Count() *int64 {
	if t.Requests == 0 && t.Uncounted > 0 {
		return nil
	}
	return new(t.Sum())
}

// Round keeps so many decimals.
func Round(x float64, decimals int) float64 {
	return math.Round(x*math.Pow10(decimals)) / math.Pow10(decimals)
}
