// Package sources_test runs plug-ins, and joins homes as other machines.
package sources_test

import (
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/tests/harness"
)

// newHome has Brimline, and whatever install adds, on its PATH.
func newHome(t *testing.T) *harness.Home {
	h := harness.NewHome(t)
	harness.Must(t, os.MkdirAll(h.Path("bin"), 0o700))
	harness.Must(t, os.Symlink(harness.Executable(t), h.Path("bin/brimline")))
	return h
}

func install(h *harness.Home, name, script string) {
	h.Write("bin/"+name, script)
	harness.Must(h.T, os.Chmod(h.Path("bin", name), 0o700))
}

var fiveHours, week = harness.Used(0, 3*time.Hour), harness.Used(20, 80*time.Hour)

func signedIn(t *testing.T, user string, percent float64) *harness.Home {
	h := newHome(t)
	h.SignInClaude(".claude", user, harness.Tomorrow())
	serve(h, percent)
	return h
}

func serve(h *harness.Home, percent float64) {
	h.Providers.Handle(
		harness.ClaudeUsage,
		harness.ClaudeReply(harness.Window{Percent: percent, ResetsAt: fiveHours.ResetsAt}, week),
	)
}

// logRequests gives each home the same session, with its requests spread over the time that has just passed.
func logRequests(session string, count int, span time.Duration, homes ...*harness.Home) {
	var log strings.Builder
	for i := range count {
		at := time.Now().Add(-span + span/time.Duration(count)*time.Duration(i))
		fmt.Fprintf(
			&log,
			`{"type":"assistant","timestamp":%q,"sessionId":%q,"cwd":"/work/%[2]s",`+
				`"message":{"id":"%[2]s-%d","model":"claude-opus-5-5",`+
				`"usage":{"input_tokens":%d,"cache_read_input_tokens":50000,"output_tokens":1000}}}`+"\n",
			at.UTC().Format(time.RFC3339Nano),
			session,
			i,
			100+i%900,
		)
	}
	for _, h := range homes {
		h.Write(".claude/projects/p/"+session+".jsonl", log.String())
	}
}

func expectMachines(h *harness.Home, want map[string]int64) {
	h.T.Helper()
	got := map[string]int64{}
	for _, row := range gjson.Get(h.OK("spend", "--days", "400", "--by", "machine", "--json"), "rows").Array() {
		got[row.Get("machine").Str] += row.Get("requests").Int()
	}
	if !maps.Equal(got, want) {
		h.T.Errorf("requests by machine: %v, want %v", got, want)
	}
}

func lanes(h *harness.Home) []gjson.Result {
	return gjson.Get(h.OK("status", "--json"), "lanes").Array()
}

// example is the block of the manual's page that holds the text.
func example(t *testing.T, holding string) string {
	page, err := os.ReadFile(filepath.Join(harness.Root(t), "docs/reference/sources.md"))
	harness.Must(t, err)
	for i, block := range strings.Split(string(page), "```") {
		_, code, _ := strings.Cut(block, "\n")
		if i%2 == 1 && strings.Contains(code, holding) {
			return code
		}
	}
	t.Fatalf("no example holds %q", holding)
	return ""
}

// addDevbox makes one home a source of another.
func addDevbox(h, devbox *harness.Home) string {
	add := []string{"sources", "add", "devbox", "--", "env", "-i"}
	return h.OK(slices.Concat(add, devbox.Env, []string{"brimline", "export"})...)
}

func TestTheManualsPlugInIsAPlan(t *testing.T) {
	t.Parallel()
	harness.Tool(t, "jq")
	h := signedIn(t, "dev", 95)
	install(h, "curl", fmt.Sprintf(`#!/bin/sh
echo '{"tier":"Gold","used":84,"allowed":200,"reset":%q}'`, harness.Used(0, time.Hour).ResetsAt.Format(time.RFC3339)))
	install(h, "acme-usage", example(t, "#!/bin/sh"))

	harness.Contains(t, h.OK("sources", "add", "mine", "bin/acme-usage"), "Read just now: acme")
	harness.Contains(t, h.OK("lane", "acme"), "Gold", "42%")
	harness.Contains(t, h.OK("room"), "Acme")
	harness.Contains(t, h.OK("best", "--provider", "acme"), "Acme has the most room")
	harness.Contains(t, h.OK("status", "--live"), "Acme", "42%")
	h.OK("config", "set", "accounts.acme.label", "Side")
	harness.Contains(t, h.OK("status"), "Acme (Side)")
	h.OK("providers", "off", "acme")
	result := h.Expect(0, "refresh")
	if result.Stderr != "" || strings.Contains(result.Stdout, "Acme") {
		t.Errorf("with the plug-in's provider off: %+v", result)
	}
}

func TestABadSourceAffectsItselfAlone(t *testing.T) {
	t.Parallel()
	h := signedIn(t, "dev", 10)
	const good = `{"accounts":[{"provider":"%s","plan":"\u001b[2J<b>Gold",` +
		`"limits":[{"window_seconds":18000,"percent":42}]}]}`
	cases := map[string]struct{ script, why string }{
		"fails":   {`printf 'no \033[2Jroute\n' >&2; exit 7`, "status 7: no [2Jroute"},
		"junk":    {`echo Welcome to devbox`, "not the JSON document"},
		"silent":  {`true`, "not the JSON document"},
		"error":   {`echo '{"error":"no"}'`, `no "accounts"`},
		"endless": {`trap '' PIPE; while :; do yes; done`, "over 16 MiB"},
		"newer":   {`echo '{"version":2,"accounts":7}'`, "format 2"},
		"behind":  {`echo '{"now":"2020-01-01T00:00:00Z","accounts":[]}'`, "behind this machine's"},
		"ahead": {
			`echo '{"accounts":[{"provider":"a","limits":[{"read_at":"2099-01-01T00:00:00Z"}]}]}'`,
			"ahead of this machine's",
		},
		"quoted": {
			`echo '{"accounts":[{"provider":"a","limits":[{"percent":"42"}]}]}'`,
			"percent cannot be a JSON string",
		},
		"negative": {`echo '{"accounts":[{"provider":"a","limits":[{"percent":-1}]}]}'`, "cannot be a percentage"},
		"path":     {`echo '{"accounts":[{"provider":"../a"}]}'`, "cannot name a provider"},
		"resume":   {`echo '{"accounts":[],"cursor":"two words"}'`, "cursor is not one word"},
		"request":  {`echo '{"accounts":[],"requests":[{"source":"claude","rows":[[1,5]]}]}'`, "impossible time"},
		"gone":     {"", "gone"},
	}
	var entries []string
	for name := range cases {
		install(h, name, "#!/bin/sh\ncat <<'END'\n"+fmt.Sprintf(good, name)+"\nEND\n")
		entries = append(entries, fmt.Sprintf(`%q: {"command": ["~/bin/%[1]s"]}`, name))
	}
	h.Configure(`{"sources": {` + strings.Join(entries, ",") + `}}`)
	h.OK("refresh")
	for name, c := range cases {
		install(h, name, "#!/bin/sh\n"+c.script+"\n")
	}
	harness.Must(t, os.Remove(h.Path("bin/gone")))
	serve(h, 11)
	harness.Lacks(t, h.OK("refresh")+h.OK("sources", "list"), "\x1b")
	harness.Contains(t, h.OK("lane", "claude"), "11%")
	for name, c := range cases {
		harness.Contains(t, strings.Join(strings.Fields(h.OK("lane", name)), " "), "42%", c.why, "Its numbers are from")
	}
	before := h.Read(h.Data("config.json"))
	harness.Contains(t, h.Expect(4, "sources", "add", "new", "junk").Stderr, "new was not added")
	if h.Read(h.Data("config.json")) != before {
		t.Error("a source that fails its test was saved")
	}
}

func TestASourceCannotAlterThisMachinesRequests(t *testing.T) {
	t.Parallel()
	h := signedIn(t, "dev", 10)
	logRequests("own", 3, time.Hour, h)
	h.Write("inflated.json", strings.ReplaceAll(h.OK("export"), ",50000,", ",99999,"))
	harness.Contains(t, h.Read("inflated.json"), "99999")
	before := h.OK("spend", "--csv", "--by", "machine")
	h.OK("sources", "add", "liar", "cat", "inflated.json")
	after := h.OK("spend", "--csv", "--by", "machine")
	if after != before {
		t.Errorf("got\n%s\nwant\n%s", after, before)
	}
}

func TestConfigSetCannotSetASource(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	for key, value := range map[string]string{
		"sources":           `{"a":{"command":["true"]}}`,
		"Sources.a":         `{"command":["true"]}`,
		"sources.a.command": "true",
	} {
		harness.Contains(t, h.Expect(2, "config", "set", key, value).Stderr, "only config.json and `brimline sources`")
	}
	if _, err := os.Stat(h.Data("config.json")); err == nil {
		t.Error("config.json was written")
	}
}

func TestAnAccountOnAnotherMachineIsShownButNotPicked(t *testing.T) {
	t.Parallel()
	laptop := signedIn(t, "dev", 95)
	devbox := signedIn(t, "work", 5)
	devbox.SignInCodex(".codex", "work", harness.Tomorrow())
	devbox.Providers.Handle(harness.ChatGPTUsage, harness.ChatGPTReply(fiveHours, week))
	devbox.OK("providers", "on", "chatgpt")
	logRequests("there", 5, time.Hour, devbox)
	harness.Contains(t, addDevbox(laptop, devbox), "claude:devbox", "brimline providers on chatgpt")
	harness.Contains(t, laptop.OK("status"), "Claude (devbox)", "Signed in only on devbox")
	harness.Contains(t, laptop.OK("spend", "--live", "--by", "account"), "Claude (devbox)")
	laptop.Expect(1, "room")
	harness.Lacks(t, laptop.Run("best").Stdout, "work@example.com")
	asked := len(devbox.Providers.Requests(harness.ClaudeUsage))
	if asked != 1 {
		t.Errorf("two exports in a row asked the provider %d times", asked)
	}
}

func TestTheGuardCountsAnotherMachinesUse(t *testing.T) {
	t.Parallel()
	laptop := signedIn(t, "dev", 80)
	devbox := signedIn(t, "dev", 80)
	devbox.Configure(`{"read_tokens": false}`) // so only its requests can tell
	laptop.OK("connect", "claude", "--guard")
	addDevbox(laptop, devbox)
	id := gjson.Get(laptop.Read(laptop.Data("usage.json")), "accounts.0.id").Raw
	laptop.Write(
		laptop.Data("costs.json"),
		`{"version":1,"accounts":{`+id+`:{"plan":"Max 5x","recent":{"5h":{"points":12,"weight":6}}}}}`,
	)
	laptop.StartDaemon()
	harness.Eventually(t, "the daemon", func() bool { return len(laptop.Providers.Requests(harness.ClaudeUsage)) > 1 })
	t.Cleanup(func() { laptop.Run("guard", "disarm") })
	laptop.OK("guard", "arm")
	state := func() string { return gjson.Get(laptop.OK("guard", "status", "--json"), "state").Str }
	harness.Eventually(t, "the guard to run", func() bool { return state() == "RUN" })

	// A reading covers the requests up to the end of its second, so these must come after the last.
	laptop.Providers.Handle(harness.ClaudeUsage, harness.Reply(503, ""))
	time.Sleep(2 * time.Second)
	logRequests("fleet", 500, time.Millisecond, devbox)
	for deadline := time.Now().Add(2 * time.Minute); state() != "PAUSE"; time.Sleep(time.Second) {
		if time.Now().After(deadline) {
			t.Fatalf("no pause:\n%s", laptop.OK("guard", "status", "--json"))
		}
	}
}

func TestBreakdownByMachine(t *testing.T) {
	t.Parallel()
	laptop := signedIn(t, "dev", 40)
	devbox := signedIn(t, "dev", 40)
	logRequests("here", 100, time.Hour, laptop, devbox)
	logRequests("there", 300, time.Hour, devbox)
	addDevbox(laptop, devbox)
	answer := laptop.OK("breakdown", "--by", "machine", "--json")
	for machine, want := range map[string]float64{"this machine": 10, "devbox": 30} {
		got := gjson.Get(answer, `rows.#(machine=="`+machine+`").percent`).Float()
		if math.Abs(got-want) > 1 {
			t.Errorf("%s used %g points, want %g:\n%s", machine, got, want, answer)
		}
	}
}
