package replay_test

import (
	"encoding/csv"
	"fmt"
	"os"
	"strconv"
	"testing"
	"time"

	"brimline/tests/harness"
)

const (
	fiveHours = 5 * time.Hour
	day       = 24 * time.Hour
	week      = 7 * day
)

// firstDay is where series without dates of their own begin.
var firstDay = time.Date(2026, 11, 2, 0, 0, 0, 0, time.UTC)

// record is a line of a CSV file, by column.
type record map[string]string

// number is 0 for an empty cell.
func (r record) number(t *testing.T, column string) float64 {
	t.Helper()
	if r[column] == "" {
		return 0
	}
	n, err := strconv.ParseFloat(r[column], 64)
	harness.Must(t, err)
	return n
}

func readCSV(t *testing.T, path string) (records []record) {
	file, err := os.Open(path)
	harness.Must(t, err)
	defer func() { _ = file.Close() }()
	lines, err := csv.NewReader(file).ReadAll()
	harness.Must(t, err)
	if len(lines) < 2 {
		t.Fatalf("%s has no rows", path)
	}
	for _, line := range lines[1:] {
		r := record{}
		for i, column := range lines[0] {
			r[column] = line[i]
		}
		records = append(records, r)
	}
	return records
}

// eventTrace reads a row for each of Codex's token_count events.
func eventTrace(t *testing.T, records []record) (tr trace) {
	for _, r := range records {
		limit := func(prefix string) figure {
			length := time.Duration(r.number(t, prefix+"_min")) * time.Minute
			return figure{r.number(t, prefix+"_pct"), length, time.Unix(int64(r.number(t, prefix+"_reset")), 0)}
		}
		tr = append(tr, row{
			at:      time.UnixMilli(int64(r.number(t, "t") * 1000)),
			session: "s" + r["session"],
			model:   r["model"],
			fresh:   int64(r.number(t, "fresh")),
			cached:  int64(r.number(t, "cached")),
			output:  int64(r.number(t, "output")),
			limitID: r["limit"],
			short:   limit("p"),
			long:    limit("s"),
		})
	}
	return tr
}

// dollars is a reply with that API value. Its model has no price, so the output stands at $20 a million tokens.
func dollars(at time.Time, session, model string, usd float64) row {
	const tokensPerUSD = 50_000
	return row{at: at, session: session, model: model, output: int64(usd * tokensPerUSD)}
}

// jumpTrace reads a row for each rise of one week's figure, with each model's dollars so far before and after it.
func jumpTrace(t *testing.T, records []record) (tr trace) {
	models := []string{"fable", "opus", "sonnet", "haiku"}
	spent := map[string]float64{}
	var resetsAt time.Time
	read := func(r record, timeColumn, percentColumn, suffix string) {
		at, err := time.Parse("2006-01-02 15:04:05", "2026-11-"+r[timeColumn])
		harness.Must(t, err)
		if resetsAt.IsZero() {
			resetsAt = at.Truncate(time.Hour).Add(week)
		}
		for _, model := range models {
			total := r.number(t, model+suffix)
			if total > spent[model] {
				tr = append(tr, dollars(at.Add(-2*time.Second), model, model, total-spent[model]))
				spent[model] = total
			}
		}
		tr = append(tr, row{at: at, session: "meter", long: figure{r.number(t, percentColumn), week, resetsAt}})
	}
	for _, r := range records {
		read(r, "before", "from", "_b")
		read(r, "after", "to", "_a")
	}
	return tr
}

// blockTrace reads a row for each block of a few points, with the client that ran it.
func blockTrace(t *testing.T, records []record) (tr trace) {
	at := firstDay
	meter := row{at: at, session: "meter", short: figure{0, fiveHours, at.Add(fiveHours)}}
	tr = trace{meter}
	for _, r := range records {
		at = at.Add(10 * time.Minute)
		reply := dollars(at.Add(-time.Minute), "block-"+r["block"], "model", r.number(t, "list_usd"))
		reply.headless = len(r["entrypoint"]) > 4 && r["entrypoint"][:4] == "sdk-"
		meter.at = at
		meter.short.percent += r.number(t, "points")
		tr = append(tr, reply, meter)
	}
	return tr
}

// total is all the tokens of one 5-hour window, and the figure that they reached.
type total struct {
	tokens  row
	percent float64
}

// windowTotals reads a row for each window, in millions of tokens.
func windowTotals(t *testing.T, records []record) (totals []total) {
	for _, r := range records {
		tokens := func(column string) int64 { return int64(r.number(t, column) * 1e6) }
		all := row{
			model:   "claude-opus-4-7",
			fresh:   tokens("input_M"),
			cached:  tokens("cache_read_M"),
			written: tokens("cache_create_M"),
			output:  tokens("output_M"),
		}
		totals = append(totals, total{all, 100 * r.number(t, "q5h_max")})
	}
	return totals
}

// daysOf lays windows out at so many a day. Each is used evenly, in ten steps with a reading after each.
func daysOf(totals []total, perDay int) (tr trace) {
	const steps = 10
	for i, w := range totals {
		start := firstDay.AddDate(0, 0, i/perDay).Add(time.Duration(i%perDay) * 6 * time.Hour)
		for step := 1; step <= steps; step++ {
			reply := w.tokens
			reply.at = start.Add(time.Duration(step) * 20 * time.Minute)
			reply.session = fmt.Sprint("window-", i)
			for _, n := range []*int64{&reply.fresh, &reply.cached, &reply.written, &reply.output} {
				*n /= steps
			}
			percent := float64(int(w.percent*float64(step)/steps + 1e-9))
			meter := row{at: reply.at.Add(time.Minute), session: reply.session, model: reply.model}
			meter.short = figure{percent, fiveHours, start.Add(fiveHours)}
			tr = append(tr, reply, meter)
		}
	}
	return tr
}
