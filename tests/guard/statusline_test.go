package guard_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"brimline/tests/harness"
)

// statusInput is a real status line input, moved to the default folder and a window that is still running.
func statusInput(t testing.TB, percent, apiMilliseconds int) string {
	return strings.NewReplacer(
		"/home/dev/.claude-work/projects",
		"relative",
		`"used_percentage": 42`,
		fmt.Sprintf(`"used_percentage": %d`, percent),
		`"total_api_duration_ms": 226`,
		fmt.Sprintf(`"total_api_duration_ms": %d`, apiMilliseconds),
		"1798879800",
		fmt.Sprint(time.Now().Add(time.Hour).Unix()),
		"1799172600",
		fmt.Sprint(time.Now().Add(72*time.Hour).Unix()),
	).Replace(sample(t, "with-limits"))
}

func passiveReadings(home *harness.Home) int {
	entries, _ := os.ReadDir(home.Data("inbox"))
	return len(entries)
}

func TestTheStatusLineFeedsTheGuardWithoutAToken(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	home.Configure(`{"read_tokens":false}`)
	harness.Contains(t, home.Pipe(statusInput(t, 42, 1), "statusline").Stdout, "5h 42% (resets ", " · week 57%\n")
	harness.Contains(t, home.OK("guard", "arm"), "RUN", "5h 42%")

	home.Pipe(statusInput(t, 91, 2), "statusline")
	harness.Eventually(t, "the pause", func() bool { return statusOf(home).State == "PAUSE" })
	harness.Contains(
		t,
		home.Pipe(statusInput(t, 91, 2), "statusline", "--then", "printf mine").Stdout,
		"mine\nBrimline: paused until",
	)
	sent := home.Providers.Requests("")
	if len(sent) > 0 {
		t.Errorf("requests: %v", sent)
	}
}

func TestTheStatusLineRecordsOnlyWhatIsNewAndWanted(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	for _, step := range []struct {
		settings, input, client string
		recorded                int
	}{
		{`{}`, sample(t, "before-first-reply"), "claude", 0},
		{`{"providers":{"claude":false}}`, statusInput(t, 42, 1), "claude", 0},
		{`{}`, statusInput(t, 42, 1), "claude", 1},
		{`{}`, statusInput(t, 42, 1), "claude", 0},
		{`{}`, statusInput(t, 42, 2), "claude", 1},
		{`{}`, sample(t, "agy-statusline"), "antigravity", 0},
		{`{"providers":{"gemini":true}}`, sample(t, "agy-statusline"), "antigravity", 1},
	} {
		home.Configure(step.settings)
		harness.Must(t, os.RemoveAll(home.Data("inbox")))
		result := home.Pipe(step.input, "statusline", step.client)
		if result.Code != 0 || result.Stderr != "" ||
			passiveReadings(home) != step.recorded {
			t.Errorf(
				"%s with %s: %d recorded, want %d: %+v",
				step.client,
				step.settings,
				passiveReadings(home),
				step.recorded,
				result,
			)
		}
	}
}

func TestTheUsersOwnStatusLineShowsWhateverGoesWrong(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	for _, c := range []struct {
		settings, input string
		args            []string
	}{
		{`{}`, statusInput(t, 42, 1), nil},
		{`{}`, "not JSON", nil},
		{`{`, statusInput(t, 42, 2), nil},
		{`{}`, statusInput(t, 42, 3), []string{"nope", "--nope"}},
	} {
		home.Configure(c.settings)
		result := home.Pipe(
			c.input,
			append([]string{"statusline", "--then", `printf '\033[1m'; cat; exit 2`}, c.args...)...)
		if result.Code != 0 || result.Stdout != "\x1b[1m"+c.input {
			t.Errorf("%s %q: %+v", c.settings, c.args, result)
		}
	}
}
