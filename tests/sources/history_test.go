package sources_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/tests/harness"
)

// exportOf installs a program that exports another home, as ssh would.
func exportOf(here, there *harness.Home) {
	var environment strings.Builder
	for _, variable := range there.Env {
		fmt.Fprintf(&environment, " '%s'", variable)
	}
	const script = "#!/bin/sh\nexec env -i%s '%s' export\n"
	install(here, "box", fmt.Sprintf(script, &environment, harness.Executable(here.T)))
}

// sync runs the sources to their end.
func sync(h *harness.Home) {
	h.T.Helper()
	h.OK("refresh")
}

func TestASourceThatGoesBackInTimeDeletesNothing(t *testing.T) {
	t.Parallel()
	harness.Slow(t, "it runs two homes")
	laptop := signedIn(t, "dev", 10)
	box := signedIn(t, "dev", 10)
	exportOf(laptop, box)
	const session, subagent = ".claude/projects/p/s.jsonl", ".claude/projects/p/s/subagents/agent-a.jsonl"
	line := func(id string, ago time.Duration, output int) string {
		return fmt.Sprintf(`{"type":"assistant","timestamp":%q,"sessionId":"s","cwd":"/work/shop",`+
			`"message":{"id":%q,"model":"claude-opus-5-5","usage":{"output_tokens":%d}}}`+"\n",
			time.Now().Add(-ago).UTC().Format(time.RFC3339), id, output)
	}
	expect := func(tokens int64) {
		t.Helper()
		sync(laptop)
		got := gjson.Get(laptop.OK("spend", "--json"), "total.tokens.month").Int()
		if got != tokens {
			t.Fatalf("%d tokens, want %d", got, tokens)
		}
	}
	first := line("first", 3*time.Minute, 100)
	box.Write(session, first)
	laptop.OK("sources", "add", "box", laptop.Path("bin/box"))
	snapshot := t.TempDir()
	harness.Must(t, os.CopyFS(snapshot, os.DirFS(box.Data())))
	box.Write(subagent, line("subagent", 2*time.Minute, 50_000))
	expect(50_100)

	// The machine goes back to its snapshot, and works on.
	harness.Must(t, errors.Join(os.Remove(box.Path(subagent)), os.RemoveAll(box.Data())))
	harness.Must(t, os.CopyFS(box.Data(), os.DirFS(snapshot)))
	box.Write(session, first+line("after the snapshot", time.Minute, 7))
	expect(50_107)

	// It is rebuilt, with the subagent's log still missing.
	harness.Must(t, os.RemoveAll(box.Data()))
	box.Write(session, first+line("after the rebuild", time.Minute, 20))
	expect(50_127)

	// It gets another name, in the settings and then by the commands.
	laptop.Configure(strings.Replace(laptop.Read(laptop.Data("config.json")), `"box"`, `"devbox"`, 1))
	expect(50_127)
	expectMachines(laptop, map[string]int64{"devbox": 4})
	laptop.OK("sources", "add", "third", laptop.Path("bin/box"))
	laptop.OK("sources", "remove", "devbox")
	expectMachines(laptop, map[string]int64{"third": 4})
	laptop.OK("sources", "remove", "third")
	expectMachines(laptop, map[string]int64{})
	laptop.OK("sources", "add", "fourth", laptop.Path("bin/box"))
	expectMachines(laptop, map[string]int64{"fourth": 4})
}

func TestAPlugInThatSendsOnlyNewRowsKeepsThemAll(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	// Each run prints the file that its cursor names.
	install(h, "acme", "#!/bin/sh\nread -r cursor\ncat \"page$cursor\"\n")
	at := time.Now().Add(-time.Minute).UnixMilli()
	page := func(name, next, withdrawn string, key, output int) {
		h.Write("page"+name, fmt.Sprintf(`{"accounts":[{"provider":"acme","id":"a"}],"cursor":%q,"withdrawn":[%s],`+
			`"requests":[{"source":"acme","account":"a","session":"s","rows":[[%d,%d,0,0,0,0,%d,0,0,0]]}]}`,
			next, withdrawn, key, at, output))
	}
	page("", "1", "", 1, 100)
	page("1", "2", "", 2, 20)
	page("2", "3", "", 3, 3)
	page("3", "4", "", 1, 90) // a correction
	page("4", "4", fmt.Sprintf("[2,%d]", at), 3, 3)
	expect := func(want string) {
		t.Helper()
		got := gjson.Get(h.OK("spend", "--by", "account", "--json"), "rows.#.output|@ugly").Raw
		if got != want {
			t.Fatalf("tokens by account: %s, want %s", got, want)
		}
	}
	h.OK("sources", "add", "acme", h.Path("bin/acme"))
	expect("[100]")
	sync(h)
	expect("[120]")
	// Under a new name it has the same cursor and the same account.
	h.Configure(fmt.Sprintf(`{"sources": {"renamed": {"command": [%q]}}}`, h.Path("bin/acme")))
	for _, want := range []string{"[123]", "[113]", "[93]"} {
		sync(h)
		expect(want)
	}
	expectMachines(h, map[string]int64{"renamed": 2})
}

func TestANameThatPassesToAnotherMachineTakesNoHistoryAlong(t *testing.T) {
	t.Parallel()
	h := signedIn(t, "dev", 10)
	at := time.Now().Add(-time.Minute).UnixMilli()
	for key, file := range []string{"a", "b"} {
		h.Write(file, fmt.Sprintf(`{"accounts":[],"requests":[{"source":"claude","rows":[[%d,%d,0,0,0,0,9,0,0,0]]}]}`,
			key, at))
	}
	h.OK("sources", "add", "box", "cat", "a")
	h.Write("a", `{"accounts":[]}`)
	h.Configure(`{"sources": {"oldbox": {"command": ["cat", "a"]}, "box": {"command": ["cat", "b"]}}}`)
	sync(h)
	expectMachines(h, map[string]int64{"oldbox": 1, "box": 1})
}
