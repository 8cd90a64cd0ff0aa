package tray

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/text"
	"brimline/tests/harness"
)

const day = 24 * time.Hour

// claudeAt has the stand-in report a week that is half over.
func claudeAt(h *harness.Home, week float64) {
	h.ServeClaude(map[string]http.HandlerFunc{
		"first_last": harness.ClaudeReply(harness.Used(20, 2*time.Hour), harness.Used(week, 7*day/2)),
		"work":       harness.ClaudeReply(harness.Used(96, 72*time.Minute), harness.Used(40, 3*day)),
	})
}

// signIn gives the home one Claude account, with 50% of its week used.
func signIn(h *harness.Home) {
	h.SignInClaude(".claude", "first_last", harness.Tomorrow())
	h.Configure(`{}`)
	claudeAt(h, 50)
}

func TestTheMenuShowsWhatStatusDoes(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	signIn(s.Home)
	claudeAt(s.Home, 72)
	s.SignInClaude(".claude-work", "work", harness.Tomorrow())
	s.SignInCodex(".codex", "solo", harness.Tomorrow())
	s.Providers.Handle(harness.ChatGPTUsage, harness.ChatGPTReply(harness.Used(3, time.Hour), harness.Used(12, 6*day)))
	s.Configure(`{"providers": {"chatgpt": true}}`)
	app := s.Start()

	drawn := s.await(
		"Claude is running hot · Codex has room\n",
		"\nClaude · Max 5x\n5h 20% used · resets in ",
		"\nWeek 72% used · empty ",
		"\nClaude (work) · 5h 96% · week 40% · almost spent",
		"\nCodex · 5h 3% · week 12% · use next\n",
		"  work@example.com · Example Org · Max 5x\n",
		"Read just now · ~/.claude-work",
		"Refresh (read just now)",
	)
	status := harness.Decode[struct {
		Lanes []struct {
			Name, Window string
			UsedPercent  float64
			Windows      []struct {
				Window      string
				UsedPercent float64
			}
		}
	}](t, s.OK("status", "--json"))
	if len(status.Lanes) != 3 {
		t.Fatalf("status has %d lanes", len(status.Lanes))
	}
	for _, account := range status.Lanes[1:] {
		_, own, found := strings.Cut(
			drawn,
			fmt.Sprintf(
				"\n%s · 5h %g%% · week %g%%",
				account.Name,
				account.Windows[0].UsedPercent,
				account.Windows[1].UsedPercent,
			),
		)
		if !found {
			t.Errorf("no row for %+v in:\n%s", account, drawn)
		}
		own, _, _ = strings.Cut(own, "Read just now")
		for _, window := range account.Windows {
			harness.Contains(t, own, fmt.Sprintf("%s %g%% used", text.Capital(window.Window), window.UsedPercent))
		}
	}
	s.awaitTitle("72%")
	id := s.property("Id")
	if id != "Brimline" {
		t.Errorf("the item's id is %q", id)
	}
	rows, _ := s.rows()
	for _, r := range rows {
		if !r.enabled {
			t.Errorf("%q is greyed out", r.text)
		}
	}
	harness.Lacks(t, drawn, harness.Secret)
	s.awaitNotice("Claude (work): 5h 96% used")

	s.click("Quit Brimline")
	code := app.Wait(t)
	if code != 0 || app.Output() != "" {
		t.Errorf("exit %d: %s", code, app.Output())
	}
}

func TestRefreshChangesRowsInPlaceAndNothingElseRedraws(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	signIn(s.Home)
	s.Start()
	before := s.row("Week 50% used")
	icon := fmt.Sprint(s.property("IconPixmap"))

	claudeAt(s.Home, 58)
	s.click("Refresh")
	after := s.row("Week 58% used")
	if after.id != before.id {
		t.Error("the row was replaced, which closes an open menu")
	}
	s.awaitTitle("58%")
	if fmt.Sprint(s.property("IconPixmap")) == icon {
		t.Error("the icon did not change")
	}

	harness.Eventually(t, "the refresh to be drawn in full", func() bool {
		_, revision := s.rows()
		time.Sleep(300 * time.Millisecond)
		_, later := s.rows()
		return later == revision
	})
	// A save is passed over only if the rows really changed, as when a countdown moved on.
	judged := 0
	harness.Eventually(t, "three saves during which no row changed", func() bool {
		rows, revision := s.rows()
		s.Configure(`{} // saved again`)
		time.Sleep(300 * time.Millisecond)
		if later, laterRevision := s.rows(); slices.EqualFunc(
			rows,
			later,
			func(a, b row) bool { return a.text == b.text },
		) {
			judged++
			if laterRevision != revision {
				t.Fatal("a save that changed nothing drew the menu again")
			}
		}
		return judged == 3
	})
}

func TestARefreshThatFailsSaysSo(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	signIn(s.Home)
	s.Start()
	s.await("Week 50% used")
	s.Providers.Handle(harness.ClaudeUsage, harness.Reply(http.StatusServiceUnavailable, `{}`))
	s.click("Refresh")
	s.awaitNotice("No plan was read: Claude was not read")
	s.await("Claude · Max 5x · unavailable, retry at ", "Week 50% used")
}

func TestFirstRunOffersTheToolsThatWereFound(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	s.SignInCodex(".codex", "solo", harness.Tomorrow())
	s.Providers.Handle(harness.ChatGPTUsage, harness.ChatGPTReply(harness.Used(3, time.Hour), harness.Used(12, 6*day)))
	s.Start()
	drawn := s.await("Set up… (not counted: Codex")
	harness.Lacks(t, drawn, "0%", "Claude ·")
	harness.Eventually(t, "an empty title", func() bool { return s.property("Title") == "" })
	asked := s.Providers.Requests("")
	if len(asked) > 0 {
		t.Errorf("asked %v before it was turned on", asked)
	}

	s.click("Turn On Codex")
	s.await("Codex · Plus\n5h 3% used", "Week 12% used")
	s.awaitTitle("12%")
}

func TestDeclinedOffersAreNotMadeAgain(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	signIn(s.Home)
	harness.Must(t, os.Remove(s.Data("config.json")))
	s.SignInCodex(".codex", "solo", harness.Tomorrow())
	s.Start()
	s.await("Week 50% used", "Turn On Codex")
	s.click("Leave These Off")
	s.awaitGone("Set up…")
	harness.Contains(t, s.Read(s.Data("config.json")), `"chatgpt": false`)
}

func TestCopyAndOpen(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	signIn(s.Home)
	s.Start()
	s.await("Week 50% used")

	s.click("Copy Set-up Prompt")
	copied := s.take("copied")
	want := strings.TrimSpace(s.OK("prompt"))
	if copied != want {
		t.Errorf("copied:\n%s\nwant:\n%s", copied, want)
	}
	s.click("Copy Claude Code Command")
	harness.Contains(t, s.take("copied"), "claude mcp add --scope user brimline -- ", harness.Executable(t))
	s.awaitNotice("Copied Claude Code Command")

	id := gjson.Get(s.OK("accounts", "--json"), "accounts.0.id").Str
	for label, tab := range map[string]string{
		"Dashboard…": "/overview",
		"Settings…":  "/general",
		"Week 50%":   "/overview#account-" + id,
	} {
		s.click(label)
		jar, _ := cookiejar.New(nil)
		browser := http.Client{Jar: jar, Transport: &http.Transport{}}
		response, err := browser.Get(s.take("opened"))
		harness.Must(t, err)
		body, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if response.StatusCode != http.StatusOK || !strings.HasSuffix(response.Request.URL.String(), tab) {
			t.Errorf("%s led to %s: %s\n%s", label, response.Request.URL, response.Status, body)
		}
	}

	quit := s.row("Quit")
	s.program("xclip", "echo cannot open display >&2; exit 1")
	s.click("Copy Command Path")
	s.await("Could not copy", "cannot open display")
	if s.row("Quit").id != quit.id {
		t.Error("a new row replaced the whole menu, which empties an open one")
	}
	s.awaitNotice("Could not copy")
}

func TestTheGuardIsArmedAndDisarmed(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	s.Home = s.AtMidday()
	s.SignInClaude(".claude", "work", harness.Tomorrow())
	s.Configure(`{}`)
	claudeAt(s.Home, 50)
	s.Start()
	s.await("5h 96% used", "Guard off")

	s.click("Arm for All Sessions")
	s.await("Guard on · Claude not guarded")
	s.OK("connect", "claude", "--guard", "--yes")
	s.await("Guard on · paused until ")
	s.awaitTitle("Paused 1h 1")
	hook := s.Command(t.Context(), harness.Executable(t), "hook", "claude")
	hook.Stdin = strings.NewReader(
		`{"session_id":"one","cwd":"/somewhere/my_shop","hook_event_name":"PreToolUse","tool_name":"Read",` +
			`"tool_input":{}}`,
	)
	held := harness.Background(t, hook)
	s.await("Guard on · 1 session held until ", "my_shop (Claude Code) · 1 call held")

	s.click("Let It Go On for up to 5 Points")
	code := held.Wait(t)
	if code != 0 {
		t.Errorf("the held call ended with %d", code)
	}
	s.await("my_shop (Claude Code) may go on until the 5-hour limit reaches 99%")

	s.click("Disarm")
	s.awaitGone("Disarm", "Guard off")
	s.awaitTitle("5h 96%")

	s.click("Keep 50% for 08:00")
	s.await("Guard on", "Keeping 50% of the 5-hour window at ")
	s.click("Keep 30% of the Week")
	s.await("08:00 and 30% of the week")
	s.click("Keep No Reserve")
	s.awaitGone("Keeping", "Keep 50% for 08:00")
}
