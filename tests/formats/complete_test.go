package formats_test

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"brimline/tests/harness"
)

// Files that mean nothing once their process has ended need no fixture.
var transient = []string{"ledger/ledger.db-*", "locks/*", "tmp/*", "inbox/refresh-*", "named/*", "guard/running/*"}

// notDriven are written by the user, only by a release build, or only after days of work or with a wallet.
var notDriven = []string{
	"prices.json",
	"release.json",
	"costs.json",
	"wallets/*.json",
}

// documentedFiles gives the patterns in the first column of the table of files.
func documentedFiles(t *testing.T) (patterns []string) {
	_, table, _ := strings.Cut(
		string(read(os.ReadFile(path.Join(harness.Root(t), "docs/reference/formats.md")))),
		"## The files",
	)
	table, _, _ = strings.Cut(table, "\n## ")
	for _, cell := range regexp.MustCompile(`(?m)^\|[^|]*`).FindAllString(table, -1) {
		for _, name := range regexp.MustCompile("`(.+?)`").FindAllStringSubmatch(cell, -1) {
			if strings.HasSuffix(name[1], "/") {
				name[1] += "*"
			}
			patterns = append(patterns, name[1])
		}
	}
	return patterns
}

// useEveryFeature calls look after each step, since some files are removed by a later one.
func useEveryFeature(t *testing.T, h *harness.Home, look func()) {
	now := time.Now()
	h.SignInClaude(".claude", "dev", harness.Tomorrow())
	serve := func(percent float64) {
		h.Providers.Handle(
			harness.ClaudeUsage,
			harness.ClaudeReply(harness.Used(percent, time.Hour), harness.Used(20, 80*time.Hour)),
		)
	}
	h.Providers.Handle(
		"models.dev/api.json",
		harness.Reply(http.StatusOK, `{"anthropic":{"models":{"claude-new":{"cost":{"input":1,"output":2}}}}}`),
	)
	h.Write(
		".claude/projects/shop/s.jsonl",
		fmt.Sprintf(`{"type":"assistant","timestamp":%q,"sessionId":"s","cwd":"/shop",`+
			`"message":{"id":"m","model":"claude-opus-5-5",`+
			`"usage":{"output_tokens":1000}}}`+"\n", now.UTC().Format(time.RFC3339)),
	)
	const call = `{"session_id":"s","hook_event_name":"PreToolUse","tool_name":"Read"}`
	step := func(input, command string) {
		result := h.Pipe(input, strings.Fields(command)...)
		if result.Code != 0 {
			t.Fatalf("%s: %+v", command, result)
		}
		look()
	}

	serve(86)
	step("", "setup --yes")
	step("", "providers on claude")
	step("", "connect claude --guard --statusline --rule")
	step("", "prices update")
	step(
		fmt.Sprintf(
			`{"session_id":"s","rate_limits":{"five_hour":{"used_percentage":86,"resets_at":%d}}}`,
			harness.Used(0, time.Hour).ResetsAt.Unix(),
		),
		"statusline",
	)
	h.Run("doctor") // it fails, as no app is running

	server := h.Start("settings", "--no-open") // it takes the readings from here on
	address := regexp.MustCompile(`(http://[^/]+)/\w+/`)
	harness.Eventually(t, "the page", func() bool { return address.MatchString(server.Output()) })
	found := address.FindStringSubmatch(server.Output())
	change := read(
		http.NewRequest(
			http.MethodPost,
			found[0]+"change",
			strings.NewReader(url.Values{"name": {"hide_addresses"}, "value": {"true"}}.Encode()),
		),
	)
	change.Header = http.Header{"Origin": {found[1]}, "Content-Type": {"application/x-www-form-urlencoded"}}
	response, err := http.DefaultClient.Do(change)
	harness.Must(t, err)
	harness.Must(t, response.Body.Close())

	step("", "refresh")
	t.Cleanup(func() { h.Run("guard", "disarm") })
	h.Write("export.json", h.OK("export"))
	step("", "sources add box cat export.json")
	h.Exec("#!/bin/sh\n"+harness.Executable(t)+" hook claude\n", "/bin/sh", "-c", "cat >claude && chmod 700 claude")
	logged := strings.Replace(
		call,
		"{",
		fmt.Sprintf(`{"transcript_path":%q,`, h.Path(".claude/projects/shop/s.jsonl")),
		1,
	)
	step(logged, "run --need 1 --budget 3 -- "+h.Path("claude"))
	step("", "guard arm")
	step(call, "hook claude")
	step(`{"session_id":"a","hook_event_name":"UserPromptSubmit","prompt":"go"}`, "hook claude")
	step("", "guard checkpoint --done one --next two")
	step("", "guard arm --mock-percent 95")
	hook := h.Command(context.Background(), harness.Executable(t), "hook", "claude")
	hook.Stdin = strings.NewReader(call)
	held := harness.Background(t, hook)
	harness.Eventually(t, "a held call", func() bool { return strings.Contains(h.OK("guard", "status"), "Held") })
	look()
	step("", "guard disarm")
	held.Wait(t)
	for _, command := range []string{"status --live", "spend --by day", "activity", "disconnect"} {
		step("", command)
	}
}

func TestEveryStoredFileIsInTheManualAndAFixture(t *testing.T) {
	h := harness.NewHome(t)
	patterns := documentedFiles(t)
	written := map[string]bool{}
	useEveryFeature(t, h, func() {
		_ = fs.WalkDir(os.DirFS(h.Data()), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				written[name] = true
			}
			return nil // a file may go while it is listed
		})
	})
	seen := map[string]bool{}
	for name := range written {
		i := slices.IndexFunc(
			patterns,
			func(pattern string) bool { return read(path.Match(pattern, name)) },
		)
		if i >= 0 {
			seen[patterns[i]] = true
		} else {
			t.Errorf("%s has no row in docs/reference/formats.md", name)
		}
	}
	for _, pattern := range patterns {
		if slices.Contains(transient, pattern) {
			continue
		}
		if len(read(fs.Glob(os.DirFS("testdata"), "*/"+pattern))) == 0 {
			t.Errorf("%s has no fixture in testdata", pattern)
		}
		if !seen[pattern] && !slices.Contains(notDriven, pattern) {
			t.Errorf("nothing wrote %s; add its feature to useEveryFeature", pattern)
		}
	}
}
