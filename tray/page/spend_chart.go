package page

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"brimline/app/report/spending"
	"brimline/app/spend"
	"brimline/app/text"
	"brimline/app/usage"
)

// dayChart plots the month's value with a column for each day. Its coordinates are percentages of the plot.
type dayChart struct {
	Legend  []inkName
	Levels  []tick // from the top
	Ticks   []tick
	Columns []column
}

type inkName struct {
	Name string
	Ink  int
}

type column struct {
	band
	Day, Link string
	// Chosen marks the days of the selected period, unless that is the whole chart. Unpriced marks a column that
	// understates its day, because some tokens have no price.
	Chosen, Unpriced bool
	Stack            []segment // from the bottom
}

func (st *state) dayChart(daily spending.Spend, chosen dayRange) dayChart {
	var c dayChart
	names := map[string]string{}
	for _, p := range daily.Providers {
		names[p.Provider] = p.Name
		if p.APIValue.Month != nil && *p.APIValue.Month > 0 {
			c.Legend = append(c.Legend, inkName{p.Name, st.ink(p.Provider)})
		}
	}
	days := map[string][]spending.SpendRow{}
	highest := 0.0
	for _, row := range daily.Rows {
		days[row.Day] = append(days[row.Day], row)
		highest = max(highest, sumUSD(days[row.Day]))
	}
	top, levels := axis(highest)
	c.Levels = levels
	const width = 100.0 / spend.MonthDays
	for i := range spend.MonthDays {
		date := spend.FirstDay(st.Now, spend.MonthDays) + spend.Day(i)
		start := date.Start(time.UTC)
		rows := days[date.String()]
		at := float64(i) * width
		own := dayRange{date, date}
		value, _ := sumWords(rows)
		lines := []string{own.title() + ": " + value}
		for _, row := range rows {
			lines = append(lines, names[row.Provider]+" "+text.PartValue(row.APIValueUSD, row.UnpricedTokens))
		}
		c.Columns = append(c.Columns, column{
			band:     band{At: at, Width: width, Label: strings.Join(lines, "\n")},
			Day:      date.String(),
			Link:     own.link(spend.DayOf(st.Now)),
			Stack:    st.stack(rows, top),
			Chosen:   date >= chosen.first && date <= chosen.last && chosen.last-chosen.first+1 < spend.MonthDays,
			Unpriced: slices.ContainsFunc(rows, func(row spending.SpendRow) bool { return row.UnpricedTokens > 0 }),
		})
		if (spend.MonthDays-1-i)%7 == 0 {
			c.Ticks = append(c.Ticks, tick{at + width/2, start.Format("Jan 2")})
		}
	}
	return c
}

// axis finds a round top above the highest value, and at most six steps up to it.
func axis(highest float64) (top float64, levels []tick) {
	highest = max(highest, 0.06)
	step := math.Pow10(int(math.Floor(math.Log10(highest / 6))))
	for _, factor := range []float64{1, 2, 5, 10} {
		if 6*step*factor >= highest {
			step *= factor
			break
		}
	}
	steps := math.Ceil(highest / step)
	for i := 1.0; i <= steps; i++ {
		label := "$" + strconv.FormatFloat(i*step, 'f', 2, 64)
		if step >= 1 {
			label = "$" + text.Grouped(int64(i*step))
		}
		levels = append(levels, tick{100 - 100*i/steps, label})
	}
	return steps * step, levels
}

// stack lays the providers' values end to end, always in the same order.
func (st *state) stack(rows []spending.SpendRow, whole float64) []segment {
	sizes := map[int]float64{}
	for _, row := range rows {
		if row.USD() > 0 {
			sizes[st.ink(row.Provider)] += 100 * row.USD() / whole
		}
	}
	var segments []segment
	at := 0.0
	for _, ink := range slices.Sorted(maps.Keys(sizes)) {
		segments = append(segments, segment{at, sizes[ink], ink})
		at += sizes[ink]
	}
	return segments
}

func sumUSD(rows []spending.SpendRow) (usd float64) {
	for _, row := range rows {
		usd += row.USD()
	}
	return usd
}

// ink is the N of a provider's CSS class "ink-N". It stays the same whichever providers are on.
func (st *state) ink(handle string) int {
	return 1 + slices.IndexFunc(st.Catalog, func(p usage.ProviderInfo) bool { return p.Handle == handle })
}

// serveColours defines the "ink-N" classes. It is a style sheet, because the content policy allows no style attribute.
func (s *site) serveColours(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/css")
	for i, info := range s.state().Catalog {
		hue := spend.Hash([]byte(info.ID)) % 360
		fmt.Fprintf(w, ".ink-%d { --ink: %s; }\n", 1+i, cmp.Or(info.Colour, fmt.Sprintf("hsl(%d 50%% 60%%)", hue)))
	}
}
