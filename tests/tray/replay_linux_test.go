package tray

import (
	"cmp"
	"encoding/csv"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/tests/harness"
)

var recorded = flag.String("readings", "", "a CSV file of Codex's logged readings, to play under the running app")

type loggedEvent struct {
	session string
	harness.CodexReply
}

func (e loggedEvent) windows() [2]harness.LoggedWindow {
	return [2]harness.LoggedWindow{e.Primary, e.Secondary}
}

// readEvents takes the columns t, session, model, fresh, cached and output, then the percent, minutes and reset of
// each of the two windows, then the limit's id.
func readEvents(t *testing.T, path string) (events []loggedEvent) {
	content, err := os.ReadFile(path)
	harness.Must(t, err)
	rows, err := csv.NewReader(strings.NewReader(string(content))).ReadAll()
	harness.Must(t, err)
	for _, row := range rows[1:] {
		number := func(column int) float64 {
			n, err := strconv.ParseFloat(cmp.Or(row[column], "0"), 64)
			harness.Must(t, err)
			return n
		}
		window := func(column int) harness.LoggedWindow {
			figure := harness.Window{Percent: number(column), ResetsAt: time.Unix(int64(number(column+2)), 0)}
			return harness.LoggedWindow{Window: figure, Minutes: int(number(column + 1))}
		}
		events = append(events, loggedEvent{row[1], harness.CodexReply{
			At:        time.UnixMilli(int64(1000 * number(0))),
			Model:     row[2],
			Fresh:     int64(number(3)),
			Cached:    int64(number(4)),
			Output:    int64(number(5)),
			Primary:   window(6),
			Secondary: window(9),
			Limit:     row[12],
		}})
	}
	return events
}

// madeUpEvents has what real logs do: a reset that drifts, a slow reply, one that outlasts its window, and an early
// reset of the week.
func madeUpEvents() (events []loggedEvent) {
	start := time.Date(2026, 2, 23, 9, 0, 0, 0, time.UTC)
	add := func(minute int, session string, short float64, shortEnds int, week float64, weekEnds int) {
		at := func(minute int) time.Time { return start.Add(time.Duration(minute) * time.Minute) }
		drift := time.Duration(len(events)) * time.Second
		events = append(events, loggedEvent{
			session,
			harness.CodexReply{
				At:     at(minute).Add(20 * time.Second),
				Output: 100,
				Primary: harness.LoggedWindow{
					Window:  harness.Window{Percent: short, ResetsAt: at(shortEnds).Add(drift)},
					Minutes: 300,
				},
				Secondary: harness.LoggedWindow{
					Window:  harness.Window{Percent: week, ResetsAt: at(weekEnds)},
					Minutes: 10080,
				},
			},
		})
	}
	add(0, "a", 0, 300, 56, 3000)
	add(10, "a", 9, 300, 58, 3000)
	add(11, "b", 7, 300, 57, 3000)
	add(300, "a", 25, 300, 61, 3000)
	add(309, "a", 1, 600, 61, 3000)
	add(400, "b", 3, 600, 0, 400+10080)
	return events
}

func TestTheTrayStatusAndMCPFollowGrowingLogs(t *testing.T) {
	t.Parallel()
	events := madeUpEvents()
	if *recorded != "" {
		events = readEvents(t, *recorded)
	}
	s := newSession(t)
	program := filepath.Join(harness.Root(t), ".tools", "test", "clocked")
	built, err := exec.Command("go", "build", "-ldflags=-w "+harness.Confined, "-o", program, "./testdata/clocked").
		CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, built)
	}
	touch := func(path string, at time.Time) { harness.Must(t, os.Chtimes(path, at, at)) }
	s.Write("clock", "")
	touch(s.Path("clock"), events[0].At.Add(-time.Minute))
	s.SignInCodex(".codex", "dev", harness.Tomorrow())
	touch(s.Path(".codex/auth.json"), events[0].At.Add(-time.Hour))
	s.Configure(`{"providers": {"chatgpt": true, "claude": false}, "read_tokens": false}`)
	harness.Background(t, s.Command(t.Context(), program))
	s.await("Quit Brimline")

	logs := map[string]*harness.Rollout{}
	var last loggedEvent
	var highest [2]harness.LoggedWindow
	var steps, same, slow, over int
	for _, event := range events {
		if logs[event.session] == nil {
			logs[event.session] = harness.NewRollout(s.Home, event.session)
		}
		logs[event.session].Reply(event.CodexReply)
		touch(logs[event.session].Path, event.At)
		if event.Primary.Minutes == 0 || event.windows() == last.windows() {
			continue
		}
		last = event
		steps++
		touch(s.Path("clock"), event.At.Add(time.Second))
		s.Exec("", program, "refresh")
		const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"usage_status"}}` + "\n"
		status := gjson.Get(s.Exec("", program, "status", "--json").Stdout, "lanes.0.windows").Array()
		overMCP := gjson.Get(s.Exec(call, program, "mcp").Stdout, "result.structuredContent.lanes.0.windows").Array()
		if len(status) != 2 || len(overMCP) != 2 {
			t.Fatalf("at %s status has %v, and MCP %v", event.At, status, overMCP)
		}
		for i, logged := range event.windows() {
			// Use cannot fall within a window, so a lower figure is that of a request which began earlier.
			if logged.ResetsAt.Sub(highest[i].ResetsAt).Abs() > 2*time.Minute || logged.Percent >= highest[i].Percent {
				highest[i] = logged
			}
			want := fmt.Sprint(highest[i].Percent)
			switch {
			case !logged.ResetsAt.After(event.At.Add(time.Second)):
				over++
				want = "null"
			case logged.Percent < highest[i].Percent:
				slow++
			default:
				same++
			}
			if status[i].Get("usedPercent").Raw != want || overMCP[i].Get("usedPercent").Raw != want {
				t.Errorf(
					"at %d the log has %+v, so want %s; status has %s",
					event.At.Unix(),
					logged,
					want,
					status[i].Raw,
				)
				continue
			}
			estimate := status[i].Get("estimatedPercent").Raw
			title := [...]string{"\n5h ", "\nWeek "}[i]
			switch {
			case estimate != "null":
				s.await(title + "~" + estimate + "% used")
			case want == "null":
				s.await(title + "· reset passed")
			default:
				s.await(title + want + "% used")
			}
		}
	}
	t.Logf("%d events, %d steps: %d figures as logged, %d slow replies, %d from a window that was over",
		len(events), steps, same, slow, over)
}
