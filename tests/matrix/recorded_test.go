package matrix_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

// A recording is a line with the right number of tokens, and then each log below a line with its name.
const fileMark = "\n-- "

var (
	bulkyLine = regexp.MustCompile(
		`(?m)^.*(?:"type":"(api-request-shape|api-request-blob|world_state|queue-operation|item_completed)"|` +
			`"attachment":\{"type":"(?:[^m]|m[^o])).*\n`,
	)
	jsonText = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

func logsIn(home *harness.Home) map[string]string {
	logs := map[string]string{}
	for _, dir := range []string{".claude/projects", ".codex/sessions", ".gemini/tmp"} {
		_ = fs.WalkDir(os.DirFS(home.Dir), dir, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && (strings.Contains(name, ".jsonl") || strings.Contains(name, "/chats/")) {
				logs[name] = home.Read(name)
			}
			return nil // only one of the directories exists
		})
	}
	return logs
}

// record keeps the logs without their prompts, long texts and temporary paths.
func record(home *harness.Home, name string, logs map[string]string, tokens int64) {
	content := fmt.Sprint(tokens)
	for _, path := range slices.Sorted(maps.Keys(logs)) {
		content += fileMark + path + "\n" + bulkyLine.ReplaceAllString(logs[path], "")
	}
	content = strings.NewReplacer(
		home.Dir,
		"/home/dev",
		regexp.MustCompile(`\W`).ReplaceAllString(home.Dir, "-"),
		"-home-dev",
	).
		Replace(content)
	content = jsonText.ReplaceAllStringFunc(content, func(text string) string {
		if len(text) > 60 {
			return `""`
		}
		return text
	})
	harness.Must(home.T, os.WriteFile(filepath.Join("testdata", name+".txt"), []byte(content), 0o644))
}

// restore writes a recording's logs to a new home, and returns their tokens.
func restore(t *testing.T, path string) (*harness.Home, int64) {
	content, err := os.ReadFile(path)
	harness.Must(t, err)
	home := harness.NewHome(t)
	parts := strings.Split(string(content), fileMark)
	home.Configure(allOn)
	for _, part := range parts[1:] {
		name, log, _ := strings.Cut(part, "\n")
		home.Write(name, log)
	}
	return home, gjson.Parse(parts[0]).Int()
}

func TestRecordedLogsOfEachRelease(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob("testdata/*.txt")
	if len(paths) == 0 {
		t.Fatal("there are no recordings")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			home, want := restore(t, path)
			got := counted(home)
			if got != want {
				t.Errorf("%d tokens, want %d", got, want)
			}
		})
	}
}

func TestCodexMigratingItsLogsChangesNoCount(t *testing.T) {
	t.Parallel()
	agentcli.Offline(t, func(t *testing.T) {
		home, want := restore(t, "testdata/codex-0.147.0-subagent.txt")
		home.Run("refresh")

		out, err := agentcli.New(home, agentcli.Codex, agentcli.Steps()).
			Command("migrate-rollouts", "--apply").
			CombinedOutput()
		harness.Must(t, err)
		for _, log := range logsIn(home) {
			if !strings.Contains(log, `"paginated"`) {
				t.Fatalf("a log was not migrated:\n%s", out)
			}
		}
		withLedger := counted(home)
		harness.Must(t, os.RemoveAll(home.Data("ledger")))
		without := counted(home)
		if withLedger != want || without != want {
			t.Errorf("%d tokens with the earlier ledger and %d without, want %d", withLedger, without, want)
		}
	})
}
