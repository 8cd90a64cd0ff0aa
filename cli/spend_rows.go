package cli

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"brimline/app/report/spending"
	"brimline/app/text"
)

const dayBarCells = 20

func (s *screen) spendRows(rows []spending.SpendRow, query spending.RowQuery) {
	if len(rows) == 0 {
		s.linef("No use was logged in the last %s.", text.Count(query.Days, "day"))
		return
	}
	if s.terminal && slices.Equal(query.By, []spending.RowKey{spending.ByDay}) {
		s.dayBars(rows)
		return
	}
	titles := []string{"Provider"}
	for _, key := range query.By {
		titles = append(titles, text.Capital(string(key)))
	}
	table := [][]string{s.heading(append(titles, "Requests", "Tokens", "API value")...)}
	for _, row := range rows {
		cells := []string{row.Provider}
		row.Account = row.AccountName
		for _, key := range query.By {
			cells = append(cells, row.Get(key))
		}
		cells = append(cells, text.Grouped(row.Requests), text.Compact(row.Sum()))
		cells = append(cells, text.PartValue(row.APIValueUSD, row.UnpricedTokens))
		table = append(table, cells)
	}
	s.table(alignRight(table, len(titles), len(titles)+3))
}

// dayBars draws one line a day, over all providers.
func (s *screen) dayBars(rows []spending.SpendRow) {
	var days []spending.SpendRow
	var most float64
	for _, row := range rows {
		if len(days) == 0 || days[len(days)-1].Day != row.Day {
			days = append(days, spending.SpendRow{RowKeys: spending.RowKeys{Day: row.Day}})
		}
		day := &days[len(days)-1]
		day.Input += row.Sum() // Only the total is shown, so every kind of token is added to one field.
		day.UnpricedTokens += row.UnpricedTokens
		if row.APIValueUSD != nil {
			day.APIValueUSD = new(day.USD() + row.USD())
		}
		most = max(most, day.USD())
	}
	table := [][]string{s.heading("Day", "", "API value", "Tokens")}
	for _, day := range days {
		bar := s.bar(day.USD()/max(most, 0.01), dayBarCells, tonePlain)
		value := text.PartValue(day.APIValueUSD, day.UnpricedTokens)
		table = append(table, []string{day.Day, bar, value, text.Compact(day.Sum())})
	}
	s.table(alignRight(table, 2, 4))
}

// alignRight pads the cells of the columns from first up to end, which hold numbers.
func alignRight(rows [][]string, first, end int) [][]string {
	for column := first; column < end; column++ {
		width := 0
		for _, row := range rows {
			width = max(width, cellWidth(row[column]))
		}
		for _, row := range rows {
			row[column] = strings.Repeat(" ", width-cellWidth(row[column])) + row[column]
		}
	}
	return rows
}

func writeSpendCSV(out io.Writer, rows []spending.SpendRow, by []spending.RowKey) error {
	header := []string{"provider"}
	for _, key := range by {
		header = append(header, string(key))
	}
	header = append(header, "requests", "input", "cacheRead", "cacheWrite", "cacheWrite1h", "output")
	header = append(header, "apiValueUSD", "unpricedTokens")
	records := [][]string{header}
	for _, row := range rows {
		record := []string{row.Provider}
		for _, key := range by {
			record = append(record, inertCell(row.Get(key)))
		}
		counts := []int64{row.Requests, row.Input, row.CacheRead, row.CacheWrite, row.CacheWrite1h, row.Output}
		for _, n := range counts {
			record = append(record, strconv.FormatInt(n, 10))
		}
		value := ""
		if row.APIValueUSD != nil {
			value = strconv.FormatFloat(*row.APIValueUSD, 'f', -1, 64)
		}
		records = append(records, append(record, value, strconv.FormatInt(row.UnpricedTokens, 10)))
	}
	return csv.NewWriter(out).WriteAll(records)
}

// inertCell escapes a name so that a spreadsheet does not run it as a formula. Some spreadsheets split cells at
// semicolons, so each part between semicolons is escaped.
func inertCell(name string) string {
	parts := strings.Split(name, ";")
	for i, part := range parts {
		if strings.IndexAny(strings.TrimLeft(part, ` "`), "=+-@") == 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
