package connect

import (
	"encoding/json"
	"flag"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"brimline/app/agent"
	"brimline/app/shell"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"
)

const testPath = `/My Apps/it's "here"/brimline`

func TestMain(m *testing.M) {
	// The command line, which is parsed later, can ask for another seed.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func jsonParts() []part {
	claude := agent.All()[0]
	id := identity{command: testPath}
	return []part{server{command: testPath, args: []string{"mcp"}}, hooks{id, claude}, statusLine{id, claude}}
}

func tomlParts() []part {
	return []part{
		server{format: agent.Server{File: agent.ConfigFile{TOML: true}}, command: testPath, args: []string{"mcp"}},
	}
}

type failer interface {
	Fatalf(format string, args ...any)
}

// roundTrip checks that putting is idempotent and that taking out undoes it. It
// returns the text in between, or false for a file that is refused.
func roundTrip(t failer, original string, parts []part) (string, bool) {
	put := func(text string, undo map[string]string) (*draft, bool) {
		d := newDraft(content{text: text}, agent.AnySyntax, undo)
		return d, !slices.ContainsFunc(parts, func(p part) bool { return p.put(d, true) != nil })
	}
	first, ok := put(original, nil)
	if !ok {
		return "", false
	}
	d, ok := put(first.byteOrderMark+first.text, first.undo)
	if !ok || d.text != first.text || len(d.changes) > 0 || !maps.Equal(d.undo, first.undo) {
		t.Fatalf("a second run on %q gives %q, %q", first.text, d.text, d.changes)
	}
	// The page takes parts out one by one, so any of them may go first.
	for i, early := range parts {
		d := newDraft(content{text: first.byteOrderMark + first.text}, agent.AnySyntax, first.undo)
		order := slices.Concat(parts[:i], parts[i+1:], []part{early})
		for _, p := range slices.Backward(order) {
			if err := p.takeOut(d); err != nil {
				t.Fatalf("taking out of %q: %v", first.text, err)
			}
		}
		if d.byteOrderMark+d.text != original {
			t.Fatalf(
				"part %d first\nwas      %q\nrestored %q\nbetween  %q",
				i,
				original,
				d.byteOrderMark+d.text,
				first.text,
			)
		}
	}
	return first.text, true
}

// settingsFile draws a file with any layout, in which each key that Brimline uses may exist.
func settingsFile(t *rapid.T) string {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "") }
	gap := func() string {
		return pick("", "", " ", "\n", "\n  ", "\r\n\t", " // c\n", "/* c */", "\n// c */ \r\n ")
	}
	brackets := func(open, shut string, items ...string) string {
		items = slices.DeleteFunc(items, func(string) bool { return rapid.Bool().Draw(t, "") })
		for i := range items {
			items[i] = gap() + items[i] + gap()
		}
		comma := ""
		if len(items) > 0 {
			comma = pick("", ","+gap())
		}
		return pick(open+strings.Join(items, ",")+comma+gap()+shut, open+strings.Join(items, ",")+shut)
	}
	object := func(members ...string) string { return brackets("{", "}", members...) }
	orNull := func(value string) string { return pick(value, value, value, "null") }
	own, _ := json.Marshal(pick("date", "", `a 'b' "c" \ <d> --then 'e'`, rapid.String().Draw(t, "command")))
	groups := func() string {
		return orNull(brackets("[", "]", `{"hooks":[{"command":"rtk hook claude"}]}`, `{"hooks":[]}`))
	}
	return pick("", byteOrderMark) + gap() + object(
		`"a":1`,
		`"mcpServers":`+orNull(object(`"db":{}`, `"x":{}`)),
		`"hooks":`+orNull(object(`"Stop":[]`, `"PreToolUse":`+groups(), `"UserPromptSubmit":`+groups())),
		`"env":`+orNull(object(`"A":"b"`, `"CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS":`+pick(`"0"`, `"5"`, `0`))),
		`"statusLine":`+orNull(
			object(`"type":"command"`, `"command":`+pick(string(own), `"\u0027\\u0027'"`), `"padding":0`),
		),
	) + gap() + pick("", "// end")
}

func TestAnyJSONLayoutIsRestored(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		original := settingsFile(t)
		connected, ok := roundTrip(t, original, jsonParts())
		standard, err := hujson.Standardize([]byte(connected + "\n"))
		if !ok || err != nil {
			t.Fatalf("%q is refused, or gives %q: %v", original, connected, err)
		}
		command := gjson.GetBytes(standard, "mcpServers.brimline.command").Str
		if command != testPath {
			t.Fatalf("the command is %q in %q", command, connected)
		}
		if json.Valid([]byte(original)) && !json.Valid([]byte(connected)) {
			t.Fatalf("plain JSON became %q", connected)
		}
	})
}

func TestAnyPathSurvivesTOMLAndTheShell(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		path := "/" + rapid.StringMatching(`\PC*`).Draw(t, "path")
		connected, _ := roundTrip(
			t,
			"a = 1",
			[]part{
				server{format: agent.Server{File: agent.ConfigFile{TOML: true}}, command: path, args: []string{"mcp"}},
			},
		)
		var config struct {
			Servers map[string]struct{ Command string } `toml:"mcp_servers"`
		}
		if err := toml.Unmarshal([]byte(connected), &config); err != nil || config.Servers["brimline"].Command != path {
			t.Fatalf("%q: %v", connected, err)
		}
		words := shell.Words(shell.Line(path, "room"))
		if !slices.Equal(words, []string{path, "room"}) {
			t.Fatalf("words are %q", words)
		}
		roundTrip(t, "Mine.\n", []part{rule{identity{command: path}}})
	})
}

func TestShellWordsAgreesWithARealShell(t *testing.T) {
	for _, line := range []string{`a  b`, `"a b"'c d'\ e ''`, `"a\"b\c\\" '\'`, "\ta\t\"'\" "} {
		printed, err := exec.Command("/bin/sh", "-c", `printf '%s\n' `+line).Output()
		got := strings.Join(shell.Words(line), "\n") + "\n"
		if err != nil || got != string(printed) {
			t.Errorf("%s: got %q, the shell %q (%v)", line, got, printed, err)
		}
	}
	for _, line := range []string{"a | b", "a; b", "a $(b)", "a 'b", "a\nb"} {
		words := shell.Words(line)
		if words != nil {
			t.Errorf("%q is not one plain command, but gives %q", line, words)
		}
	}
}

// fuzzRoundTrip skips files that hold Brimline's entries already, which disconnect takes out too.
func fuzzRoundTrip(f *testing.F, parts []part, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, original string) {
		for _, ours := range []string{"brimline", hookTimeout, thenFlag} {
			if strings.Contains(strings.ToLower(original), ours) {
				t.Skip()
			}
		}
		roundTrip(t, original, parts)
	})
}

func FuzzJSON(f *testing.F) {
	fuzzRoundTrip(f, jsonParts(), "", "{}", "{\"mcpServers\":{ // c\n},\"hooks\":{\"PreToolUse\":[1,]},\"env\":null}",
		`{"statusLine":{"type":"command","command":"a 'b' \u0027"}}`)
}

func FuzzTOML(f *testing.F) {
	fuzzRoundTrip(
		f,
		tomlParts(),
		"",
		"a = 1",
		"# c\r\n[mcp_servers.db]\r\nargs = [\r\n'a']\r\n",
		"mcp_servers.db.command = '''\n[x]'''\n",
	)
}

func FuzzRule(f *testing.F) {
	fuzzRoundTrip(f, []part{rule{identity{command: testPath}}}, "", "a", "a\r\n", "a\n\n", "a\r\nb\n", "a\r")
}

func FuzzShellWords(f *testing.F) {
	f.Add(`a "b c" 'd'\ e`)
	f.Fuzz(func(t *testing.T, line string) {
		words := shell.Words(line)
		if !slices.Equal(shell.Words(shell.Line(words...)), words) {
			t.Errorf("%q does not survive quoting", words)
		}
	})
}
