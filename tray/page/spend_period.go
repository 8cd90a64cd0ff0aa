package page

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"brimline/app/report/spending"
	"brimline/app/spend"
	"brimline/app/spend/ledger"
	"brimline/app/text"
)

// portionsShown is how many rows a list has until its last one is opened.
const portionsShown = 8

// dayRange is the days whose models and projects are shown.
type dayRange struct{ first, last spend.Day }

// chosenDays reads "?day=2027-01-01" or "?days=7". Anything else means the last 30 days.
func (st *state) chosenDays() dayRange {
	today := spend.DayOf(st.Now)
	for day := spend.FirstDay(st.Now, spend.MonthDays); day <= today; day++ {
		switch {
		case st.query.Get("day") == day.String():
			return dayRange{day, day}
		case st.query.Get("days") == strconv.Itoa(int(today-day)+1):
			return dayRange{day, today}
		}
	}
	return dayRange{spend.FirstDay(st.Now, spend.MonthDays), today}
}

// link is the address that chooses the range. One that ends today moves on at midnight.
func (r dayRange) link(today spend.Day) string {
	if r.last == today {
		return fmt.Sprintf("spend?days=%d", today-r.first+1)
	}
	return "spend?day=" + r.first.String()
}

func (r dayRange) title() string {
	if r.first == r.last {
		return r.first.Start(time.UTC).Format("Mon, Jan 2")
	}
	return fmt.Sprintf("Last %d days", r.last-r.first+1)
}

// periodUse is the use of the chosen days.
type periodUse struct {
	Title, Value, Tokens string
	Choices              []periodLink
	Models, Projects     portionList
	// Machines is nil while all use is this machine's.
	Machines *portionList
}

type periodLink struct {
	ID, Title, Link string
	Chosen          bool
}

// portionList folds its smallest rows into one sum, which can be opened to show them.
type portionList struct {
	Largest, Others []portion
	OthersSum       portion
}

// portion is a model's or project's part. Its bar is in percent of the largest.
type portion struct {
	Name, Value, Tokens string
	Bar                 []segment
}

// segment is one provider's stretch of a bar.
type segment struct {
	At, Size float64
	Ink      int
}

func (st *state) periodUse(result ledger.Result, chosen dayRange) periodUse {
	today := spend.DayOf(st.Now)
	rowsBy := func(key spending.RowKey) []spending.SpendRow {
		query := spending.RowQuery{By: []spending.RowKey{key}, Days: int(today-chosen.first) + 1}
		if chosen.last == today {
			return spending.Of(st.View).SpendFrom(result, query).Rows
		}
		query.By = append(query.By, spending.ByDay)
		last := chosen.last.String()
		rows := spending.Of(st.View).SpendFrom(result, query).Rows
		return slices.DeleteFunc(rows, func(row spending.SpendRow) bool { return row.Day > last })
	}
	models := rowsBy(spending.ByModel)
	b := periodUse{
		Title:    chosen.title(),
		Models:   st.portions(models, spending.ByModel),
		Projects: st.portions(rowsBy(spending.ByProject), spending.ByProject),
	}
	if slices.ContainsFunc(slices.Collect(result.Detail), func(row spend.Row) bool { return row.Machine != "" }) {
		b.Machines = new(st.portions(rowsBy(spending.ByMachine), spending.ByMachine))
	}
	b.Value, b.Tokens = sumWords(models)
	offer := func(id, title string, first, last spend.Day) {
		r := dayRange{first, last}
		b.Choices = append(b.Choices, periodLink{id, title, r.link(today), r == chosen})
	}
	// On a narrow screen the columns are too thin to tap, so a day is also reached in steps.
	if chosen.first == chosen.last {
		before := max(chosen.first-1, spend.FirstDay(st.Now, spend.MonthDays))
		after := min(chosen.first+1, today)
		b.Choices = []periodLink{
			{ID: "earlier", Title: "‹ Earlier", Link: dayRange{before, before}.link(today)},
			{ID: "later", Title: "Later ›", Link: dayRange{after, after}.link(today)},
		}
	}
	offer("today", "Today", today, today)
	offer("yesterday", "Yesterday", today-1, today-1)
	offer("7", "7 days", spend.FirstDay(st.Now, spend.WeekDays), today)
	offer("30", "30 days", spend.FirstDay(st.Now, spend.MonthDays), today)
	return b
}

// portions groups the rows of all providers by model, project or machine, with the highest value first.
func (st *state) portions(rows []spending.SpendRow, key spending.RowKey) portionList {
	var groups [][]spending.SpendRow
	places := map[string]int{}
	for _, row := range rows {
		name := row.Get(key)
		if _, known := places[name]; !known {
			places[name] = len(groups)
			groups = append(groups, nil)
		}
		groups[places[name]] = append(groups[places[name]], row)
	}
	slices.SortStableFunc(groups, func(a, b []spending.SpendRow) int { return cmp.Compare(sumUSD(b), sumUSD(a)) })
	shown := len(groups)
	if shown > portionsShown {
		shown = portionsShown - 1
	}
	others := slices.Concat(groups[shown:]...)
	largest := sumUSD(others)
	var all []portion
	for _, group := range groups {
		largest = max(largest, sumUSD(group)) // The groups are sorted, so only the first can raise it.
		all = append(all, st.portion(group[0].Get(key), group, largest))
	}
	return portionList{
		Largest:   all[:shown],
		Others:    all[shown:],
		OthersSum: st.portion(text.Count(len(all)-shown, "other"), others, largest),
	}
}

func (st *state) portion(name string, rows []spending.SpendRow, largest float64) portion {
	p := portion{Name: name, Bar: st.stack(rows, largest)}
	p.Value, p.Tokens = sumWords(rows)
	return p
}

// sumWords adds up rows. Their value is "unpriced" if none has a price, and is marked if some tokens have none.
func sumWords(rows []spending.SpendRow) (value, tokens string) {
	var count, unpriced int64
	for _, row := range rows {
		count += row.Sum()
		unpriced += row.UnpricedTokens
	}
	if count > 0 && unpriced == count {
		return text.Value(nil), text.Compact(count)
	}
	return text.PartValue(new(sumUSD(rows)), unpriced), text.Compact(count)
}
