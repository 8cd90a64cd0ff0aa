package cursor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/provider"
	"brimline/app/spend"
	"brimline/app/usage"
	"brimline/providers/internal/endpoint"
	"brimline/providers/internal/field"
)

const (
	eventsURL = "https://cursor.com/api/dashboard/get-filtered-usage-events"
	// At most maxPages are asked for in each eventsInterval. A longer history goes on in the next.
	eventsInterval = 30 * time.Minute
	maxPages       = 4
	pageSize       = 500 // so that a page stays under the 1 MiB of a reply
	// lateEvents is how much is read again, because Cursor has listed requests 12 hours late.
	lateEvents = 24 * time.Hour
)

// accepted is a request that Cursor has just answered.
type accepted struct {
	endpoint.Request
	account string
}

// Logs implements spend.Source with the account's history at Cursor, which keeps no dependable log on the machine.
func (p *Provider) Logs(folder usage.Folder) spend.Logs {
	return &history{Provider: p, folder: folder.Path}
}

// history is asked for only after a good reading of the limits, and so never when the request budget forbids that.
type history struct {
	*Provider
	folder    string
	problem   []string
	notBefore time.Time
}

// span is the stretch of time that is being read, in Unix milliseconds, and how far that has got.
type span struct {
	Account  string `json:"account"`
	From     int64  `json:"from"`
	To       int64  `json:"to"`
	Pages    int    `json:"pages,omitempty"` // 0 once it is read whole
	Received int64  `json:"received,omitempty"`
}

// Look implements spend.Logs with one file, which changes at each interval.
func (h *history) Look(now time.Time, _ bool, wanted func(id, stamp uint64) bool) spend.Listing {
	listing := spend.Listing{Complete: true, Problems: h.problem}
	file := spend.LogFile{
		ID:    spend.Hash([]byte(eventsURL)),
		Stamp: uint64(now.Truncate(eventsInterval).Unix()),
		Size:  1,
	}
	if request, ok := h.accepted.LoadAndDelete(h.folder); wanted(file.ID, file.Stamp) && ok &&
		!now.Before(h.notBefore) {
		file.Read = func(ctx context.Context, start spend.Start) (spend.Findings, error) {
			found, err := h.read(ctx, request.(accepted), start.Cursor, now)
			h.problem = nil
			if problem, failed := errors.AsType[*provider.Problem](err); failed {
				err = errors.New("the latest use of Cursor is not counted. " + problem.Message)
				h.problem = []string{err.Error()}
				h.notBefore = now.Add(max(problem.RetryAfter, eventsInterval))
			}
			return found, err
		}
		listing.Files = []spend.LogFile{file}
	}
	return listing
}

func (h *history) read(
	ctx context.Context,
	request accepted,
	cursor spend.Cursor,
	now time.Time,
) (found spend.Findings, err error) {
	var s span
	if json.Unmarshal(cursor.Parser, &s) != nil || s.Account != request.account {
		s = span{To: spend.FirstDay(now, spend.MonthDays).Start(now.Location()).UnixMilli()}
	}
	if s.Pages == 0 {
		s = span{
			Account: request.account,
			From:    min(s.To, now.UnixMilli()) - lateEvents.Milliseconds(),
			To:      now.UnixMilli(),
		}
	}
	found.Events = map[spend.Day]*spend.Packer{}
	request.URL = eventsURL
	request.Header = map[string]string{
		"Cookie":       request.Header["Cookie"],
		"Origin":       "https://cursor.com",
		"Content-Type": "application/json",
	}
	for range maxPages {
		s.Pages++
		request.Body = fmt.Sprintf(
			`{"page":%d,"pageSize":%d,"startDate":"%d","endDate":"%d"}`,
			s.Pages,
			pageSize,
			s.From,
			s.To,
		)
		page, err := endpoint.Get(ctx, h.host, request.Request)
		if err != nil {
			return found, err
		}
		events := page.Get("usageEventsDisplay").Array()
		for _, event := range events {
			if !s.count(event, found.Events) {
				found.Cursor.Skipped++
			}
		}
		s.Received += int64(len(events))
		if len(events) < pageSize {
			s.Pages = 0
			if s.Received < page.Get("totalUsageEventsCount").Int() {
				return found, &provider.Problem{
					Message: "Cursor listed fewer requests than it counted. Brimline will ask again.",
				}
			}
			break
		}
	}
	found.Cursor.Parser, err = json.Marshal(s)
	return found, err
}

func (s span) count(event gjson.Result, days map[spend.Day]*spend.Packer) (ok bool) {
	const maxNumber, ticksPerCent = 1e10, 1e8
	at := event.Get("timestamp").Int()
	model := field.Name(event.Get("model"))
	ok = at >= s.From && at <= s.To
	number := func(name string) float64 {
		given := event.Get("tokenUsage." + name)
		n, _ := field.Number(given)
		ok = ok && !field.Garbled(given) && n >= 0 && n < maxNumber
		return n
	}
	e := spend.Event{
		Key:   spend.Hash([]byte(s.Account), fmt.Append(nil, at), []byte(model)),
		At:    at,
		Label: &spend.Label{Account: s.Account, Model: model},
		Ticks: int64(math.Round(number("totalCents") * ticksPerCent)),
		Tokens: spend.Tokens{
			Input: int64(number("inputTokens")), CacheRead: int64(number("cacheReadTokens")),
			CacheWrite: int64(number("cacheWriteTokens")), Output: int64(number("outputTokens")),
		},
	}
	if !ok {
		return false
	}
	if days[e.UTCDay()] == nil {
		days[e.UTCDay()] = &spend.Packer{}
	}
	days[e.UTCDay()].Add(e)
	return true
}
