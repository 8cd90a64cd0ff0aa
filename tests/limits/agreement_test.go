package limits

import (
	"context"
	"fmt"
	"html"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"brimline/app/engine/observer"
	"brimline/app/host"
	"brimline/app/usage"
	"brimline/cli"
	"brimline/providers"
	"brimline/tests/harness"
	"brimline/tray"
	"brimline/tray/page"
)

func drawAccount(t *rapid.T, name string, now time.Time) usage.Account {
	account := usage.Account{
		Identity:   usage.Identity{ID: usage.AccountID("claude", name), Provider: "claude"},
		VerifiedAt: now,
		Folders:    []usage.Folder{{Path: "~/.claude-" + name}},
		Status: rapid.SampledFrom([]usage.Status{"ok", "ok", "ok", "expired", "reconnect", "unavailable"}).
			Draw(t, "status"),
	}
	readAt := now.Add(-rapid.SampledFrom([]time.Duration{0, 0, 0, 20 * time.Minute, time.Hour}).Draw(t, "age"))
	for _, l := range []usage.Limit{
		{Seconds: usage.FiveHours}, {Seconds: usage.OneWeek}, {Seconds: usage.OneWeek, Scope: "Opus"},
	} {
		l.Percent = new(
			float64(rapid.IntRange(0, 100).Draw(t, "used")),
		)
		l.ReadAt = readAt
		l.Source = usage.SourceEndpoint
		l.ResetsAt = now.Add(time.Duration(rapid.Int64Range(-60, l.Seconds).Draw(t, "left")) * time.Second)
		account.Limits = append(account.Limits, l)
	}
	return account
}

func TestEverySurfaceGivesTheSameVerdictAndPick(t *testing.T) {
	t.Parallel()
	now := time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	machine := host.Host{OS: "linux", Home: t.TempDir(), Now: func() time.Time { return now }}
	run := func(stdin string, args ...string) string {
		var out strings.Builder
		cli.New(machine, providers.All, cli.Streams{In: strings.NewReader(stdin), Out: &out, Err: io.Discard}).
			Execute(args)
		return out.String()
	}
	// The app is started from a shell that selects another account, which must not change its main plan.
	inShell := machine
	inShell.Environ = []string{"CLAUDE_CONFIG_DIR=" + machine.Home + "/.claude-c"}
	app := cli.New(inShell, providers.All, cli.Streams{})
	address, err := page.New(page.Backend{Service: app.Service, Linger: time.Minute}).Address(page.Overview)
	harness.Must(t, err)

	rapid.Check(t, func(r *rapid.T) {
		harness.Must(
			t,
			app.Limits.SaveSnapshot(
				usage.Snapshot{
					Accounts: []usage.Account{
						drawAccount(r, "a", now),
						drawAccount(r, "b", now),
						drawAccount(r, "c", now),
					},
				},
			),
		)
		status := gjson.Parse(run("", "status", "--json"))
		const advice = "[verdict.mode,verdict.lane,roomNow.lane,roomNow.command]"
		for _, other := range []string{
			run("", "room", "--json"),
			gjson.Get(run(toolCall("which_plan_has_room", "{}"), "mcp"), "result.structuredContent").Raw,
		} {
			got := gjson.Get(other, advice).Raw
			if got != status.Get(advice).Raw {
				r.Fatalf("%s, but status says %s", got, status.Get(advice).Raw)
			}
		}

		var rows, notice string
		for _, row := range (&tray.App{Service: app.Service, Desktop: machine}).Menu().Rows {
			rows += row.Text + "\n"
		}
		app.Notify = func(_ context.Context, _, body string) { notice = body }
		app.Engine().Notify(t.Context(), observer.Notice{Account: "another"})
		response, err := http.Get(address)
		harness.Must(t, err)
		body, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		overview := html.UnescapeString(string(body))
		must := func(holds bool, what string) {
			if !holds {
				r.Fatalf("%s disagrees with %s\nmenu:\n%s\nnotice: %s", what, status.Get(advice).Raw, rows, notice)
			}
		}
		must(strings.Contains(overview, "</svg>"+status.Get("verdict.mode").Str+"</div>"), "the page's verdict")
		must(
			strings.HasPrefix(rows, "Claude ") && !strings.HasPrefix(rows, "Claude (") ||
				strings.HasPrefix(rows, "Claude:"),
			"the menu's main plan",
		)

		name := status.Get("roomNow.laneName").Str
		if name == "" {
			must(
				!strings.Contains(rows, "use next") && !strings.Contains(overview, "Room now") && notice == "",
				"having no pick",
			)
			return
		}
		folder := strings.Fields(strings.TrimPrefix(status.Get("roomNow.command").Str, "CLAUDE_CONFIG_DIR=~"))[0]
		must(
			run("", "best", "--env") == fmt.Sprintf("export CLAUDE_CONFIG_DIR=%s\n", machine.Home+folder),
			"best --env",
		)
		must(strings.Contains(overview, "Room now: "+name+","), "the page's pick")
		must(
			strings.HasPrefix(notice, name+" has room") || strings.HasPrefix(notice, name+" probably has room"),
			"the notice",
		)
		for row := range strings.Lines(rows) {
			account, _, _ := strings.Cut(row, " · ")
			if strings.Contains(row, "use next") {
				must(account == name, "the menu's pick")
			}
		}
		must(strings.Count(rows, "use next") == 1, "the number of picks in the menu")
	})
}
