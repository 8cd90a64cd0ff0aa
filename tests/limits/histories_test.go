package limits

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"brimline/app/engine/observer"
	"brimline/app/forecast"
	guarding "brimline/app/guard"
	"brimline/app/guard/job"
	"brimline/app/host"
	"brimline/app/usage"
	"brimline/cli"
	"brimline/providers"
	"brimline/tests/harness"
	"brimline/tray"
	"brimline/tray/page"
)

// history plays one account's readings and replies through the merge, the estimate and the guard.
type history struct {
	t       *rapid.T
	app     *cli.App
	now     *time.Time
	account usage.Account
	// truth is the provider's own count of the 5-hour window, which ends at resetsAt. A point of it is a dollar.
	truth    float64
	resetsAt time.Time
	weekEnds time.Time

	learner *forecast.Learner
	guard   *guarding.Observer
}

func (h *history) observe(replies ...usage.Reply) {
	settings, err := h.app.Settings.Load()
	if err != nil {
		h.t.Fatal(err)
	}
	accounts := settings.NameAccounts(h.app.Catalog, []usage.Account{h.account})
	in := observer.Input{Now: *h.now, Settings: settings, Accounts: accounts, Replies: replies}
	for _, each := range []observer.Observer{h.learner, forecast.Estimator{Learner: h.learner}, h.guard} {
		output, err := each.Observe(in)
		if err != nil {
			h.t.Fatal(err)
		}
		if output.Outlooks != nil {
			h.account = h.account.WithOutlooks(output.Outlooks[h.account.ID])
		}
	}
}

func (h *history) read(source usage.Source, short ...usage.Limit) {
	week := usage.Limit{Seconds: usage.OneWeek, Percent: new(20.0), ResetsAt: h.weekEnds}
	h.account = h.account.Merge(usage.Reading{Source: source, At: *h.now, Limits: append(short, week)}, *h.now)
	h.account.Status = usage.StatusOK
}

func fiveHours(percent float64, resetsAt time.Time) usage.Limit {
	return usage.Limit{Seconds: usage.FiveHours, Percent: new(float64(int(percent))), ResetsAt: resetsAt}
}

func (h *history) step() {
	*h.now = h.now.Add(time.Duration(rapid.SampledFrom([]int{1, 1, 3, 20, 90}).Draw(h.t, "minutes")) * time.Minute)
	if !h.now.Before(h.resetsAt) {
		h.truth = 0
		h.resetsAt = h.now.Add(5 * time.Hour)
	}
	used := min(float64(rapid.IntRange(0, 15).Draw(h.t, "points")), 100-h.truth)
	h.truth += used
	kinds := []string{"true", "true", "true", "rounded up", "zero", "missing", "moved", "429", "429"}
	switch rapid.SampledFrom(kinds).Draw(h.t, "reading") {
	case "true":
		h.read(usage.SourceEndpoint, fiveHours(h.truth, h.resetsAt))
	case "rounded up":
		h.read(usage.SourceStatusLine, fiveHours(h.truth+1, h.resetsAt.Add(2*time.Second)))
	case "zero":
		h.read(usage.SourceEndpoint, fiveHours(0, time.Time{}))
	case "missing":
		h.read(usage.SourceEndpoint)
	case "moved":
		h.read(usage.SourceEndpoint, fiveHours(h.truth, h.resetsAt.Add(-10*time.Minute)))
	case "429":
		h.account.Status = usage.StatusUnavailable
	}
	h.observe(usage.Reply{Account: h.account.ID, At: h.now.Add(-50 * time.Second), Weight: used})
}

func drawArming(t *rapid.T, now time.Time) guarding.Arming {
	arming := guarding.Arming{All: rapid.Bool().Draw(t, "armed")}
	arming.Reserve.Keep = rapid.SampledFrom([]float64{0, 0, 40}).Draw(t, "reserve")
	if arming.All && rapid.Bool().Draw(t, "claimed") {
		ref := usage.AccountRef{Provider: "claude"}
		arming.Set("other", guarding.Session{Armed: true, AccountRef: ref}, now)
		arming.SetJob("other", job.Job{AccountRef: ref, Need: 25, Started: now}, now)
	}
	return arming
}

func TestNoTwoSurfacesDisagreeAfterAnyHistory(t *testing.T) {
	t.Parallel()
	harness.Slow(t, "it stores every step of a hundred histories")
	home := harness.NewHome(t)
	home.SignInClaude(".claude", "dev", harness.Tomorrow())
	home.OK("connect", "claude", "--guard")
	var now time.Time
	machine := host.Host{OS: "linux", Home: home.Dir, Environ: home.Env, Executable: harness.Executable(t)}
	machine.Now = func() time.Time { return now }
	app := cli.New(machine, providers.All, cli.Streams{})
	address, err := page.New(page.Backend{Service: app.Service, Linger: time.Hour}).Address(page.Overview)
	harness.Must(t, err)

	rapid.Check(t, func(r *rapid.T) {
		now = time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)
		_ = os.Remove(home.Data("guard", "control.json"))
		arming := drawArming(r, now)
		harness.Must(t, app.Guard.ChangeArming(func(a *guarding.Arming) { *a = arming }))
		h := &history{t: r, app: app, now: &now, learner: forecast.NewLearner(nil), weekEnds: now.Add(3 * day)}
		h.guard = guarding.NewObserver(app.Guard, h.learner)
		h.account.Identity = usage.Identity{ID: usage.AccountID("claude", "dev"), Provider: "claude"}
		h.account.Folders = []usage.Folder{{Path: "~/.claude", Default: true}}
		h.truth = float64(rapid.IntRange(0, 80).Draw(r, "start"))
		h.resetsAt = now.Add(3 * time.Hour)
		h.read(usage.SourceEndpoint, fiveHours(h.truth, h.resetsAt))
		h.observe()
		for range rapid.IntRange(1, 10).Draw(r, "steps") {
			h.step()
		}
		harness.Must(t, app.Limits.SaveSnapshot(usage.Snapshot{Accounts: []usage.Account{h.account}}))
		compareSurfaces(r, app, address)
	})
}

func compareSurfaces(r *rapid.T, app *cli.App, pageAddress string) {
	run := func(stdin string, args ...string) string {
		var out strings.Builder
		streams := cli.Streams{In: strings.NewReader(stdin), Out: &out, Err: io.Discard}
		cli.New(app.Host, providers.All, streams).Execute(args)
		return out.String()
	}
	tool := func(name, arguments string) gjson.Result {
		return gjson.Get(run(toolCall(name, arguments), "mcp"), "result.structuredContent")
	}
	status := gjson.Parse(run("", "status", "--json"))
	must := func(holds bool, surface string, says any) {
		if !holds {
			r.Fatalf("%s says\n%v\nbut status says\n%s", surface, says, status.Raw)
		}
	}
	mode := status.Get("verdict.mode").Str
	hasRoom := status.Get("roomNow").IsObject()
	must(hasRoom || mode != "GO", "the pick", "nothing")
	must(!hasRoom || mode == "GO" || mode == "WATCH", "the pick", "this plan")
	room := tool("which_plan_has_room", "{}")
	actions := map[string]string{"GO": "go_on", "WATCH": "keep_small wait", "STOP": "wait", "CHECK": "check"}
	must(room.Get("verdict").Raw == status.Get("verdict|@ugly").Raw && room.Get("roomNow").IsObject() == hasRoom &&
		strings.Contains(actions[mode], room.Get("action").Str), "MCP", room)

	guard := gjson.Parse(run("", "guard", "status", "--json"))
	paused := guard.Get("state").Str == "PAUSE"
	must(paused == (status.Get("lanes.0.status").Str == "PAUSED") && (!paused || mode == "STOP"), "the guard", guard)
	short := status.Get(`lanes.0.windows.#(window=="5h")`)
	figure := short.Get("usedPercent")
	words := figure.String() + "%"
	if short.Get("basis").Str == "estimated" {
		figure = short.Get("estimatedPercent")
		words = "~" + figure.String() + "%"
	}
	must(guard.Get("five_hour_percent").String() == figure.String(), "the guard", guard)
	if figure.Type != gjson.Number {
		return
	}

	// What is offered fits, and a point more does not.
	left := room.Get(`left.#(window=="5h").points`).Float()
	must(left <= 100-figure.Float() || left == 0, "MCP", room)
	if mode == "GO" || mode == "WATCH" {
		for need, fits := range map[float64]bool{left: true, left + 1: false} {
			sized := tool("which_plan_has_room", fmt.Sprintf(`{"need":%g}`, need))
			must(need == 0 || sized.Get("roomNow").IsObject() == fits, fmt.Sprint("a need of ", need), sized)
		}
	}

	var menu strings.Builder
	for _, row := range (&tray.App{Service: app.Service, Desktop: app.Host}).Menu().Rows {
		menu.WriteString(row.Text + "\n")
	}
	response, err := http.Get(pageAddress)
	if err != nil {
		r.Fatal(err)
	}
	body, _ := io.ReadAll(response.Body)
	_ = response.Body.Close()
	for _, surface := range [][3]string{
		{"the menu", menu.String(), "\n5h " + words + " used"},
		{"the page", html.UnescapeString(string(body)), "<b>" + words + "</b> used"},
		{"the page", string(body), "</svg>" + mode + "</div>"},
		{"the table", run("", "status"), " " + words + " "},
		{"guard status", run("", "guard", "status"), "5h " + words},
		{"lane_detail", tool("lane_detail", `{"provider":"claude"}`).Get("summary").Str, "5h " + words + " used"},
	} {
		must(strings.Contains(surface[1], surface[2]), surface[0], surface[1])
	}
}
