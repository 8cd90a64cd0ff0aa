// Package page_test drives the dashboard of the built program in a real Chromium.
package page_test

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"runtime"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"brimline/tests/harness"
)

// signedIn is a home with two Claude accounts and a Codex one, which is off.
// The first account's week has half an hour to spare, so that its countdown stays the same while a test runs.
func signedIn(t *testing.T) *harness.Home {
	t.Helper()
	h := harness.NewHome(t).AtMidday()
	h.SignInClaude(".claude", "dev", harness.Tomorrow())
	h.SignInClaude(".claude-work", "work", harness.Tomorrow())
	h.SignInCodex(".codex", "dev", harness.Tomorrow())
	h.ServeClaude(map[string]http.HandlerFunc{
		"dev":    harness.ClaudeReply(harness.Used(41, 2*time.Hour), harness.Used(62, 101*time.Hour+30*time.Minute)),
		"work":   harness.ClaudeReply(harness.Used(10, time.Hour), harness.Used(35, 50*time.Hour)),
		"client": harness.ClaudeReply(harness.Used(3, time.Hour), harness.Used(17, 50*time.Hour)),
	})
	h.Providers.Handle(
		harness.ChatGPTUsage,
		harness.ChatGPTReply(harness.Used(8, 4*time.Hour), harness.Used(12, 120*time.Hour)),
	)
	return h
}

// serve runs `brimline settings`, and returns the address that tabs are relative to.
func serve(h *harness.Home) string {
	h.T.Helper()
	return addressOf(h.T, h.Start("settings", "--no-open"))
}

func addressOf(t testing.TB, process *harness.Process) string {
	t.Helper()
	firstLine := regexp.MustCompile(`^(http://127\.0\.0\.1:\d+/\w+/)overview\n`)
	harness.Eventually(t, "the page's address", func() bool { return firstLine.MatchString(process.Output()) })
	return firstLine.FindStringSubmatch(process.Output())[1]
}

// refusedRequest is how the console reports what the tests bring about on purpose.
var refusedRequest = regexp.MustCompile(`status of (400|403|422)|net::ERR_|CORS policy`)

// browser is one Chromium tab. Any script error or breach of the content policy fails the test.
type browser struct {
	t    *testing.T
	ctx  context.Context
	base string
}

func newBrowser(t *testing.T, base string) *browser {
	t.Helper()
	return (&browser{t: t, ctx: harness.Chromium(t), base: base}).newTab()
}

func (b *browser) newTab() *browser {
	b.t.Helper()
	ctx, closeTab := chromedp.NewContext(b.ctx)
	tab := &browser{t: b.t, ctx: ctx, base: b.base}
	_, err := chromedp.Call(
		ctx,
		emulation.SetFocusEmulationEnabled,
		emulation.SetFocusEmulationEnabledParams{Enabled: true},
	)
	harness.Must(b.t, err)
	var listening sync.WaitGroup
	messages := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range messages {
			words := fmt.Sprint(message)
			if err == nil && !refusedRequest.MatchString(words) {
				b.t.Errorf("the console says: %s", words)
			}
		}
	})
	dialogs := chromedp.Events(ctx, page.JavascriptDialogOpening)
	listening.Go(func() {
		for dialog, err := range dialogs {
			if err == nil { // or the next step would wait for an answer until the browser's deadline
				b.t.Logf("the tab is closed, because it opened a %s dialog", dialog.Type)
				closeTab()
			}
		}
	})
	b.t.Cleanup(func() {
		closeTab()
		listening.Wait()
	})
	return tab
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	harness.Must(b.t, chromedp.Do(b.ctx, steps...))
}

func (b *browser) open(tab string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.base + tab))
}

func eval[T any](b *browser, script string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	harness.Must(b.t, err)
	return value
}

func (b *browser) await(condition string) {
	b.t.Helper()
	harness.Eventually(b.t, condition, func() bool { return eval[bool](b, "Boolean("+condition+")") })
}

func (b *browser) text() string {
	b.t.Helper()
	return eval[string](b, `document.querySelector("main").innerText`)
}

// awaitText waits until the tab shows every part at once. It may be drawn between the writes of one change.
func (b *browser) awaitText(parts ...string) {
	b.t.Helper()
	var shown string
	defer func() {
		if !harness.HasAll(shown, parts...) {
			b.t.Logf("the tab shows:\n%s", shown)
		}
	}()
	harness.Eventually(b.t, fmt.Sprintf("%q", parts), func() bool {
		shown = eval[string](b, `document.querySelector("main")?.innerText ?? ""`)
		return harness.HasAll(shown, parts...)
	})
}

// recordToasts is a script that keeps the toasts from now on, since one may be gone or replaced before a test looks.
const recordToasts = `(window.toasts = [],
	new MutationObserver((changes) =>
		toasts.push(...changes.flatMap((c) => [...c.addedNodes].map((n) => n.textContent))))
	.observe(document.getElementById("toast"), {childList: true}), true)`

// toasted is a script for whether a recorded toast had those words.
func toasted(words string) string { return "toasts.includes(" + strconv.Quote(words) + ")" }

// notSaved is the toast that holds the user on a tab.
const notSaved = "This is not saved. Correct it, or choose the tab again to drop it."

// element is a script for the element with that id.
func element(id string) string { return "document.getElementById(" + strconv.Quote(id) + ")" }

func onlyOnLinux(t *testing.T) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("skipped: this test stands in for a Linux desktop")
	}
}
