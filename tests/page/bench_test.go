package page_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"brimline/app/usage"
	"brimline/cache/limitstore"
	"brimline/tests/harness"
)

// BenchmarkTabs asks the built program for each tab. It has ten accounts, each read
// every three minutes for 90 days, and a ledger of half a million replies.
func BenchmarkTabs(b *testing.B) {
	const accounts, repliesEach = 10, 50_000
	h := harness.NewHome(b)
	now := time.Now()
	replies := map[string]http.HandlerFunc{}
	for i := range accounts {
		user := fmt.Sprint("user", i)
		h.SignInClaude(".claude-"+user, user, harness.Tomorrow())
		replies[user] = harness.ClaudeReply(harness.Used(41, 2*time.Hour), harness.Used(62, 100*time.Hour))
		h.Write(".claude-"+user+"/projects/p/s.jsonl", busyLog(i*repliesEach, repliesEach, now))
	}
	h.ServeClaude(replies)
	h.OK("refresh")
	for i := range accounts {
		harness.Must(
			b,
			limitstore.New(folderOf(h)).
				ImportHistory(accountID(h, fmt.Sprintf("user%d@example.com", i)), fullHistory(now)),
		)
	}
	base := serve(h)
	h.OK("refresh")
	harness.Contains(b, request(b, base+"spend", "").body, "project-", "33 others")
	for _, tab := range tabs {
		b.Run(tab, func(b *testing.B) {
			var page reply
			for b.Loop() {
				page = request(b, base+tab, "")
				if page.status != http.StatusOK {
					b.Fatal(page.body)
				}
			}
			b.ReportMetric(float64(len(page.body))/1000, "kB")
		})
	}
}

// busyLog spreads replies over 90 days, in sessions of 50, on 40 projects and 3 models.
func busyLog(firstID, replies int, now time.Time) string {
	models := []string{"claude-haiku-4-5", "claude-sonnet-4-5", "claude-opus-4-5"}
	step := usage.HistoryDays * 24 * time.Hour / time.Duration(replies)
	var log strings.Builder
	for i := range replies {
		id := firstID + i
		at := now.Add(-time.Duration(replies-i) * step)
		log.WriteString(
			logLine(id, fmt.Sprint("session-", id/50), fmt.Sprint("project-", id/50%40), models[id%3], at, 20_000),
		)
	}
	return log.String()
}

func fullHistory(now time.Time) usage.History {
	var history usage.History
	for _, seconds := range []int64{usage.FiveHours, usage.OneWeek} {
		series := history.Of(usage.Limit{Seconds: seconds})
		for at := now.Unix() - usage.HistoryDays*usage.OneDay; at < now.Unix(); at += 180 {
			series.Record(usage.Limit{
				Percent: new(
					float64(100 * (at % seconds) / seconds),
				),
				ReadAt:   time.Unix(at, 0),
				ResetsAt: time.Unix(at-at%seconds+seconds, 0),
			})
		}
	}
	return history
}
