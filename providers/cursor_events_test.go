package providers_test

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/spend"
	"brimline/tests/harness"
)

const cursorEvents = "cursor.com/api/dashboard/get-filtered-usage-events"

// cursorHistory plays the ledger for one Cursor account.
type cursorHistory struct {
	*machine
	logs   spend.Logs
	cursor spend.Cursor
	events map[uint64]spend.Event
}

func newCursorHistory(t *testing.T) *cursorHistory {
	m := routeOf("cursor").signedIn(t)
	return &cursorHistory{
		machine: m,
		logs:    m.source().(spend.Source).Logs(m.only().Folder),
		events:  map[uint64]spend.Event{},
	}
}

// scan reads the limits and then the history, a while later, and returns how many pages were asked for.
func (h *cursorHistory) scan(later time.Duration) (pages int, err error) {
	h.now = h.now.Add(later)
	h.read()
	h.requests = nil
	for _, file := range h.logs.Look(h.now, true, func(_, stamp uint64) bool { return stamp != h.cursor.Stamp }).Files {
		var found spend.Findings
		found, err = file.Read(context.Background(), spend.Start{Cursor: h.cursor})
		for day, packed := range found.Events {
			harness.Must(h.t, packed.Each(day, func(e spend.Event) { h.events[e.Key] = e }))
		}
		if err == nil {
			h.cursor = found.Cursor
			h.cursor.Stamp = file.Stamp
		}
	}
	return len(h.requests), err
}

func (h *cursorHistory) expectPages(later time.Duration, want int) {
	h.t.Helper()
	pages, err := h.scan(later)
	harness.Must(h.t, err)
	equal(h.t, fmt.Sprint("pages at ", h.now), pages, want)
}

func TestCursorsEventsGiveTheTokensOfItsExport(t *testing.T) {
	h := newCursorHistory(t)
	h.serve(cursorEvents, h.sample("usage-events.json"))
	h.expectPages(0, 1)
	request := h.requests[0]
	equal(t, "request", request.Method+" "+request.Header.Get("Origin"), "POST https://cursor.com")
	harness.Contains(t, request.Header.Get("Cookie"), routeOf("cursor").token)

	var tokens, ticks, exported int64
	for _, e := range h.events {
		tokens += e.Sum()
		ticks += e.Ticks
	}
	rows, err := csv.NewReader(strings.NewReader(h.sample("cursor-usage.csv"))).ReadAll()
	harness.Must(t, err)
	for column, name := range rows[0] {
		for _, row := range rows[1:] {
			n, _ := strconv.ParseInt(row[column], 10, 64)
			if name == "Total Tokens" {
				exported += n
			}
		}
	}
	equal(
		t,
		"requests, tokens, those of the export, and ticks",
		[]int64{int64(len(h.events)), tokens, exported, ticks},
		[]int64{3, 114000, 114000, 1_150_000_000},
	)
	h.expectPages(5*time.Minute, 0)
	h.expectPages(25*time.Minute, 1)
	equal(t, "requests once read again", len(h.events), 3)
}

func TestALongCursorHistoryIsReadAFewPagesAtATime(t *testing.T) {
	const total = 2600
	h := newCursorHistory(t)
	h.replies[cursorEvents] = func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		page := gjson.GetBytes(body, "page").Int()
		size := gjson.GetBytes(body, "pageSize").Int()
		var events []string
		for i := (page - 1) * size; i < min(page*size, total); i++ {
			events = append(events, fmt.Sprintf(`{"timestamp":"%d","model":"auto"}`, november.UnixMilli()-i*60_000))
		}
		fmt.Fprintf(w, `{"totalUsageEventsCount":%d,"usageEventsDisplay":[%s]}`, total, strings.Join(events, ","))
	}
	h.expectPages(0, 4)
	h.expectPages(30*time.Minute, 2)
	equal(t, "requests", len(h.events), total)
}

func TestCursorsHistoryIsLeftAloneAfterAFailure(t *testing.T) {
	h := newCursorHistory(t)
	h.serve(cursorEvents, `{"totalUsageEventsCount":9,"usageEventsDisplay":[]}`)
	_, err := h.scan(0)
	harness.Contains(t, fmt.Sprint(err), "fewer requests")
	h.expectPages(5*time.Minute, 0)

	h.replies[cursorEvents] = withHeader("Retry-After", "7200", harness.Reply(http.StatusTooManyRequests, `{}`))
	_, err = h.scan(30 * time.Minute)
	harness.Contains(t, fmt.Sprint(err), "not counted")
	h.expectPages(time.Hour, 0)

	h.replies[routeOf("cursor").address] = harness.Reply(http.StatusUnauthorized, `{}`)
	h.expectPages(2*time.Hour, 0)
}
