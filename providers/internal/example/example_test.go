// Package example_test adds a made-up provider as docs/contributing/adding-a-provider.md says to, and looks for it on
// every surface.
package example_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/spend"
	"brimline/app/usage"
	"brimline/cli"
	"brimline/providers"
	"brimline/providers/internal/logs"
	"brimline/tests/harness"
	"brimline/tray"
	"brimline/tray/page"
)

// acme is all that the provider's package would hold.
type acme struct{ host host.Host }

func (acme) Info() usage.ProviderInfo {
	return usage.ProviderInfo{
		ID: "acme", Handle: "acme", Name: "Acme", Tool: "Acme CLI", Colour: "#12ab34",
		Windows: []usage.Window{usage.WindowWeek}, PlanPrices: map[string]float64{"Gold": 10},
		ModelPrices: []byte(`{"version": 1, "date": "2027-01-02", "models": {"acme-1": {"input": 3, "output": 7}}}`),
	}
}

func (a acme) Installed() bool { return host.Exists(a.host.Expand("~/.acme")) }

func (a acme) SignIns(context.Context, config.Settings) []provider.SignIn {
	week := usage.Limit{Seconds: usage.OneWeek, Percent: new(23.0), ResetsAt: a.host.Now().Add(72 * time.Hour)}
	return []provider.SignIn{{
		Identity: usage.Identity{ID: usage.AccountID("acme", "ada"), Provider: "acme", Plan: "Gold"},
		Folder:   usage.Folder{Path: "~/.acme", Default: true}, TokenHash: "made-up",
		Ask: func(context.Context) (usage.Reading, error) {
			return usage.Reading{Source: usage.SourceEndpoint, Limits: []usage.Limit{week}}, nil
		},
	}}
}

func (a acme) Logs(folder usage.Folder) spend.Logs {
	return logs.Follow(a.host, logs.Root{
		Dir:    a.host.Expand(folder.Path),
		Match:  func(path string) bool { return filepath.Ext(path) == ".jsonl" },
		Parser: func(string) logs.Parser { return &acmeLog{} },
	})
}

type acmeLog struct{}

func (*acmeLog) Line(line []byte, out *logs.Output) bool {
	reply := gjson.ParseBytes(line)
	event := spend.Event{
		Key:    spend.Hash(line),
		At:     reply.Get("at").Int(),
		Tokens: spend.Tokens{Output: reply.Get("output").Int()},
	}
	return out.Count(event, &spend.Label{Session: "one", Project: "shop", Model: "acme-1"})
}

// withAcme is the one line in the list.
func withAcme(h host.Host) provider.List {
	return provider.Fixed(append(providers.All(h)(config.Settings{}), acme{h})...)
}

// newApp has Acme turned on and read. Its log holds 3 million output tokens at $7 a million: $21, on a $10 plan.
func newApp(t *testing.T) *cli.App {
	now := time.Now().UTC()
	home := &harness.Home{T: t, Dir: t.TempDir()}
	home.Write(".acme/one.jsonl", fmt.Sprintf(`{"at": %d, "output": 3000000}`+"\n", now.UnixMilli()))
	app := cli.New(host.Host{
		OS: "linux", Home: home.Dir, Executable: "/usr/bin/brimline", Now: func() time.Time { return now },
		Run: func(context.Context, host.Command) (host.Output, error) { return host.Output{}, exec.ErrNotFound },
	}, withAcme, cli.Streams{})
	for _, command := range []string{"providers off claude", "providers on acme", "refresh"} {
		run(t, app, command, "")
	}
	return app
}

func run(t *testing.T, app *cli.App, command, input string) string {
	t.Helper()
	var out, errs strings.Builder
	app.Streams = cli.Streams{In: strings.NewReader(input), Out: &out, Err: &errs}
	code := app.Execute(strings.Fields(command))
	if code != 0 || errs.Len() > 0 {
		t.Errorf("%s: exit %d: %s", command, code, &errs)
	}
	return out.String()
}

func TestCommandsShowAnAddedProvider(t *testing.T) {
	app := newApp(t)
	for command, want := range map[string][]string{
		"providers":            {"Acme CLI installed"},
		"status":               {"Acme", "23%"},
		"room":                 {"Acme"},
		"lane acme":            {"Gold", "23%"},
		"accounts":             {"acme:", "23%"},
		"best --provider acme": {"Acme", "23%"},
		"spend":                {"Acme", "$21", "2.1×"},
		"spend --by model":     {"acme-1", "$21"},
		"activity":             {"Acme", "shop", "$21"},
		"prices":               {"acme-1"},
	} {
		harness.Contains(t, run(t, app, command, ""), want...)
	}
}

func TestMCPShowsAnAddedProvider(t *testing.T) {
	app := newApp(t)
	harness.Contains(t, run(t, app, "mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`), "acme")
	for _, c := range []struct{ tool, arguments, path, want string }{
		{"which_plan_has_room", `{}`, "roomNow.lane", "acme"},
		{"get_usage", `{"provider":"acme"}`, "accounts.0.limits.0.percent", "23"},
		{"best_account", `{"provider":"acme"}`, "best.headroom_percent", "77"},
		{"spend_summary", `{}`, `providers.#(provider=="acme").apiValue.today`, "21"},
		{"recent_activity", `{}`, "sessions.0.apiValueUSD", "21"},
	} {
		reply := run(
			t,
			app,
			"mcp",
			fmt.Sprintf(
				`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`,
				c.tool,
				c.arguments,
			),
		)
		got := gjson.Get(reply, "result.structuredContent."+c.path).String()
		if got != c.want {
			t.Errorf("%s: %s is %q, want %q in %s", c.tool, c.path, got, c.want, reply)
		}
	}
}

func TestTheMenuShowsAnAddedProvider(t *testing.T) {
	app := newApp(t)
	menu := (&tray.App{Service: app.Service, Desktop: app.Host}).Menu()
	var rows []string
	for _, row := range menu.Rows {
		rows = append(rows, row.Text)
	}
	harness.Contains(t, menu.Title, "23%")
	harness.Contains(t, strings.Join(rows, "\n"), "Acme", "23%", "$21")
}

func TestThePageShowsAnAddedProviderInItsColour(t *testing.T) {
	root, err := page.New(page.Backend{Service: newApp(t).Service, Linger: time.Minute}).Address("")
	harness.Must(t, err)
	get := func(name string) string {
		response, err := http.Get(root + name)
		harness.Must(t, err)
		defer func() { _ = response.Body.Close() }()
		body, err := io.ReadAll(response.Body)
		harness.Must(t, err)
		return string(body)
	}
	harness.Contains(t, get("overview"), "Acme", "23%")
	harness.Contains(t, get("accounts"), "Acme CLI is installed", "Gold")
	tab := get("spend")
	harness.Contains(t, tab, "acme-1", "$21", "2.1×", "colours.css")
	class := regexp.MustCompile(`(ink-\d+)"></i>Acme`).FindStringSubmatch(tab)
	if class == nil {
		t.Fatalf("Acme has no colour in:\n%s", tab)
	}
	harness.Contains(t, get("colours.css"), "."+class[1]+" { --ink: #12ab34; }")
}
