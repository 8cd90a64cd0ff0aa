package speed

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/host"
	"brimline/app/usage"
	"brimline/cache"
	"brimline/cache/limitstore"
	"brimline/cli"
	"brimline/providers"
	"brimline/tests/harness"
	"brimline/tray"
)

type bench struct {
	*harness.Home
	brimline, empty string
}

// newBench makes a home and takes its first reading.
func newBench(b *testing.B) bench {
	h := bench{newHome(b), *program, releaseBuild(b, "./tests/speed/testdata/empty", "empty")}
	if h.brimline == "" {
		h.brimline = releaseBuild(b, ".", "brimline")
	}
	took, process := h.run(b, "", h.brimline, "refresh")
	fmt.Printf(
		"first refresh: %.2f s, %.2f s of CPU, %d MB at most\n",
		took.Seconds(),
		(process.UserTime() + process.SystemTime()).Seconds(),
		process.SysUsage().(*syscall.Rusage).Maxrss>>10,
	)
	return h
}

// startApp starts the menu-bar app, which takes DISPLAY as the sign of a desktop and never connects to it.
func (h bench) startApp(b *testing.B) *harness.Process {
	return harness.Background(b, h.With(sessionBus(h.Home), "DISPLAY=none").Command(b.Context(), h.brimline))
}

// BenchmarkInterfaces times each command, MCP tool, hook and page, and the idle app.
func BenchmarkInterfaces(b *testing.B) {
	h := newBench(b)
	h.fillHistory(b)
	h.run(b, "", h.brimline, "refresh")

	for _, command := range []string{
		"status",
		"status --json",
		"room",
		"lane claude",
		"accounts",
		"best",
		"spend",
		"spend --by day,model",
		"activity",
		"breakdown", "breakdown --window week", "report --since 12h", "report --since 28d",
		"status --format short",
		"status --format tmux",
		"status --format waybar",
		"status --format prometheus",
		"room --need 20",
		"sources list",
		"config get",
		"providers", "prices", "schema", "prompt", "guard status",
	} {
		b.Run(command, func(b *testing.B) { h.beside(b, fixed(""), strings.Fields(command)...) })
	}
	for tool := range strings.FieldsSeq("usage_status which_plan_has_room lane_detail spend_summary recent_activity " +
		"limit_breakdown list_accounts get_usage best_account") {
		b.Run("mcp "+tool, func(b *testing.B) { h.beside(b, fixed(mcpSession(tool)), "mcp") })
	}
	b.Run("mcp which_plan_has_room need", func(b *testing.B) {
		h.beside(b, fixed(strings.Replace(mcpSession("which_plan_has_room"), "{}", `{"need":20}`, 1)), "mcp")
	})
	for _, command := range []string{
		"spend --live", "spend --days 365", "spend --by project --days 365", "status --live", "refresh", "export",
	} {
		b.Run(command, func(b *testing.B) { h.beside(b, fixed(""), strings.Fields(command)...) })
	}

	app := h.startApp(b)
	watch := harness.Background(b, h.Command(b.Context(), h.brimline, "status", "--watch"))
	b.Run("idle", func(b *testing.B) { idle(b, app, watch) })
	b.Run("hook unarmed", func(b *testing.B) { h.beside(b, h.hookInput, "hook", "claude") })
	h.run(b, "", h.brimline, "connect", "claude", "--guard", "--yes")
	h.run(b, "", h.brimline, "guard", "arm")
	b.Run("hook armed", func(b *testing.B) { h.beside(b, h.hookInput, "hook", "claude") })
	b.Run("statusline repeated", func(b *testing.B) { h.beside(b, fixed(h.statusInput(0)), "statusline") })
	b.Run("statusline new reply", func(b *testing.B) { h.beside(b, h.statusInput, "statusline") })
	h.Write("bin/claude", "#!/bin/sh\n")
	harness.Must(b, os.Chmod(h.Path("bin/claude"), 0o700))
	launcher := bench{h.With("PATH=" + h.Path("bin")), h.brimline, h.empty}
	b.Run("run", func(b *testing.B) { launcher.beside(b, fixed(""), "run", "--need", "1", "--", "claude", "-p", "go") })
	b.Run("jobs", func(b *testing.B) { h.beside(b, fixed(""), "jobs") })
	b.Run("menu update", h.menuUpdate)
	h.pages(b)
	b.Run("guard allow", h.allow)
}

// allow pauses the first account, and lets one of its sessions go on again and again.
func (h bench) allow(b *testing.B) {
	nearlyFull := strings.Replace(h.statusInput(-1), `"used_percentage":38`, `"used_percentage":93`, 1)
	h.run(b, nearlyFull, h.brimline, "statusline")
	session := bench{h.With("CLAUDECODE=1", "CLAUDE_CODE_SESSION_ID=s"), h.brimline, h.empty}
	harness.Eventually(b, "the pause", func() bool {
		return session.Exec("", h.brimline, "guard", "allow").Code == 0
	})
	session.beside(b, fixed(""), "guard", "allow")
}

// growClaudeJSON gives ~/.claude.json the 5 MB that a long-time user's can have.
func (h bench) growClaudeJSON() {
	var projects []string
	for i := range 8000 {
		prompts := strings.Repeat(`{"display":"Make the failing test pass","pastedContents":{}},`, 10)
		projects = append(projects, fmt.Sprintf(`"/code/%d":{"history":[%s{}]}`, i, prompts))
	}
	others := strings.TrimPrefix(h.Read(".claude.json"), "{")
	h.Write(".claude.json", `{"projects":{`+strings.Join(projects, ",")+"},"+others)
}

func fixed(input string) func(int) string { return func(int) string { return input } }

func (h bench) run(b *testing.B, input, program string, args ...string) (time.Duration, *os.ProcessState) {
	cmd := h.Command(b.Context(), program, args...)
	var output strings.Builder
	cmd.Stdin = strings.NewReader(input)
	cmd.Stdout = &output
	cmd.Stderr = &output
	start := time.Now()
	err := cmd.Run()
	took := time.Since(start)
	if err != nil || strings.Contains(output.String(), `"isError":true`) {
		b.Fatalf("%s: %v\n%s", args, err, &output)
	}
	return took, cmd.ProcessState
}

// beside alternates the command with the empty program, so that both meet the same load.
func (h bench) beside(b *testing.B, input func(round int) string, args ...string) {
	var clock, cpu, emptyClock, emptyCPU []time.Duration
	for round := 0; b.Loop(); round++ {
		took, process := h.run(b, input(round), h.brimline, args...)
		clock = append(clock, took)
		cpu = append(cpu, process.UserTime()+process.SystemTime())
		took, process = h.run(b, "", h.empty)
		emptyClock = append(emptyClock, took)
		emptyCPU = append(emptyCPU, process.UserTime()+process.SystemTime())
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(clock), "ms")
	b.ReportMetric(median(cpu), "ms-cpu")
	b.ReportMetric(median(clock)/median(emptyClock), "x-empty")
	b.ReportMetric(median(cpu)/median(emptyCPU), "x-empty-cpu")
}

func median(times []time.Duration) (milliseconds float64) {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}

func mcpSession(tool string) string {
	arguments := "{}"
	if tool == "lane_detail" {
		arguments = `{"provider":"claude"}`
	}
	return `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}` + "\n" +
		`{"jsonrpc":"2.0","id":2,"method":"tools/list"}` + "\n" +
		fmt.Sprintf(
			`{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":%q,"arguments":%s}}`,
			tool,
			arguments,
		)
}

func (h bench) hookInput(int) string {
	return fmt.Sprintf(
		`{"session_id":"s","transcript_path":%q,"cwd":%q,"hook_event_name":"PreToolUse","tool_name":"Bash",`+
			`"tool_input":{"command":"make"}}`,
		h.Path(".claude/projects/p/s.jsonl"),
		h.Dir,
	)
}

func (h bench) statusInput(round int) string {
	return fmt.Sprintf(
		`{"session_id":"s","transcript_path":%q,"cost":{"total_api_duration_ms":%d},`+
			`"rate_limits":{"five_hour":{"used_percentage":38,"resets_at":%d}}}`,
		h.Path(".claude/projects/p/s.jsonl"),
		round,
		fiveHourWindow.ResetsAt.Unix(),
	)
}

// fillHistory gives every account a reading every five minutes, for as long as readings are kept.
func (h bench) fillHistory(b *testing.B) {
	var history usage.History
	now := time.Now().Unix()
	for _, seconds := range []int64{usage.FiveHours, usage.OneWeek} {
		series := history.Of(usage.Limit{Seconds: seconds})
		for at := now - int64(min(*days, usage.HistoryDays))*usage.OneDay; at < now; at += 300 {
			series.Record(
				usage.Limit{
					Percent:  new(float64(100 * (at % seconds) / seconds)),
					ReadAt:   time.Unix(at, 0),
					ResetsAt: time.Unix(at-at%seconds+seconds, 0),
				},
			)
		}
	}
	folder := limitstore.New(cache.Open(host.Host{Home: h.Dir, Environ: h.Env}))
	for _, id := range gjson.Get(h.Read(h.Data(limitstore.SnapshotFile)), "accounts.#.id").Array() {
		harness.Must(b, folder.ImportHistory(id.Str, history))
	}
	harness.Must(b, os.RemoveAll(h.Data("shares"))) // The next refresh works them out from these readings.
}

// menuUpdate reads the cache and builds the menu afresh, which is all of an update but the panel's drawing.
func (h bench) menuUpdate(b *testing.B) {
	machine := host.Host{
		Home:       h.Dir,
		Environ:    h.Env,
		Executable: h.brimline,
		Now:        func() time.Time { return time.Now().UTC() },
	}
	wired := cli.New(machine, providers.All, cli.Streams{})
	for b.Loop() {
		app := tray.App{Service: wired.Service, Desktop: machine}
		if app.Menu().Title == "" {
			b.Fatal("the menu has no figure")
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "ms")
}

func (h bench) pages(b *testing.B) {
	server := harness.Background(b, h.Command(b.Context(), h.brimline, "settings", "--no-open"))
	var base string
	harness.Eventually(b, "the page's address", func() (found bool) {
		base, _, found = strings.Cut(server.Output(), "overview\n")
		return found
	})
	for tab := range strings.FieldsSeq("overview breakdown spend accounts guard agents general") {
		b.Run("page "+tab, func(b *testing.B) { timePage(b, base+tab) })
	}
	usual := h.Read(".claude.json")
	h.growClaudeJSON()
	b.Run("page agents 5MB", func(b *testing.B) { timePage(b, base+"agents") })
	h.Write(".claude.json", usual)
}

func timePage(b *testing.B, address string) {
	var times []time.Duration
	for b.Loop() {
		start := time.Now()
		reply, err := http.Get(address)
		harness.Must(b, err)
		_, err = io.Copy(io.Discard, reply.Body)
		_ = reply.Body.Close()
		if err != nil || reply.StatusCode != http.StatusOK {
			b.Fatal(reply.Status, err)
		}
		times = append(times, time.Since(start))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[0].Seconds()*1000, "ms-first")
	b.ReportMetric(median(times), "ms")
}
