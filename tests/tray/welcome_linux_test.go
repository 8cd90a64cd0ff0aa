package tray

import (
	"os"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"brimline/tests/harness"
)

func TestOneClickOnTheFirstPageCountsEveryTool(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	signIn(s.Home)
	harness.Must(t, os.Remove(s.Data("config.json")))
	s.SignInClaude(".claude-work", "work", harness.Tomorrow())
	s.SignInCodex(".codex", "solo", harness.Tomorrow())
	s.Write(".grok/config.json", "{}")
	s.Providers.Handle(harness.ChatGPTUsage, harness.ChatGPTReply(harness.Used(3, time.Hour), harness.Used(12, 6*day)))
	app := s.Start()
	s.await(
		"not counted: Codex, Grok",
		"5h 20%",
		"Claude (work) · 5h 96%",
	) // a later reading would move what is clicked
	asked := s.Providers.Requests("chatgpt.com")
	if len(asked) > 0 {
		t.Errorf("asked %v before it was turned on", asked)
	}

	ctx, closeTab := chromedp.NewContext(harness.Chromium(t))
	defer closeTab()
	harness.Must(
		t,
		chromedp.Do(
			ctx,
			chromedp.Navigate(s.take("opened")),
			chromedp.Click("#found-grok"),
			chromedp.Click("#count_found"),
			chromedp.WaitNotPresent("#first-run"),
		),
	)
	s.awaitGone("Grok", "5h 20%", "Claude (work) · 5h 96%", "Codex · 5h 3% · week 12%")
	harness.Contains(t, s.Read(s.Data("config.json")), `"chatgpt": true`, `"grok": false`)

	s.click("Quit Brimline")
	app.Wait(t)
	harness.Must(t, os.Remove(s.Data("config.json")))
	s.forgetItems()
	s.Start()
	s.await("not counted: Codex")
	if exists(s.Path("opened")) {
		t.Error("the page opened at a second start")
	}
}
