package page_test

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"brimline/app/host"
	"brimline/cache"
	"brimline/tests/harness"
)

func folderOf(h *harness.Home) cache.Dir { return cache.Open(host.Host{Environ: h.Env}) }

func TestTheGuardIsArmedWatchedAndDisarmedFromThePage(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	h.OK("connect", "claude", "--guard", "--yes")
	disarmAtEnd(h)
	process := h.Start("settings", "--no-open")
	b := newBrowser(t, addressOf(t, process))
	b.open("guard")
	harness.Contains(t, b.text(), "Guard off", "Hooks in Claude Code")

	b.enter("guard.threshold_pause", "40")
	b.flip("armed")
	b.awaitText("paused until", "No hook has run yet")
	harness.Contains(t, h.Run("guard", "status", "--json").Stdout, `"PAUSE"`)
	call := h.Command(context.Background(), harness.Executable(t), "hook", "claude")
	call.Stdin = strings.NewReader(
		`{"session_id":"s","cwd":"/code/<b>shop","hook_event_name":"PreToolUse",` +
			`"tool_name":"Bash","tool_input":{"command":"ls"}}`,
	)
	hook := harness.Background(t, call)
	h.OK("guard", "checkpoint", "--done", "the <i>cart", "--next", "payments")
	b.awaitText("Held", "<b>shop", "1 call held", "A hook last ran")
	b.open("overview")
	paused := eval[[]string](
		b,
		`[...document.querySelectorAll(".account h3")].map(e => e.innerText).filter(name => name.includes("Paused"))`,
	)
	if !slices.Equal(
		paused,
		[]string{"Claude Main Paused"},
	) {
		t.Errorf("the Overview marks %q", paused)
	}
	b.open("guard")
	b.click(`document.querySelector(".checkpoint summary")`)
	b.click(`document.querySelector("#pauses summary")`)

	// Nothing that is wrong with config.json may keep a session held.
	settings := h.Read(h.Data("config.json"))
	h.Configure("{")
	b.awaitText("has a fault")
	b.flip("armed")
	hook.Wait(t)
	h.Configure(settings)
	b.awaitText("Guard off")
	b.awaitText("· 5-hour limit", "the <i>cart", "payments") // the pause's end is recorded after the guard is off

	// A provider that is off keeps its past.
	h.OK("providers", "off", "claude")
	b.open("guard")
	harness.Contains(t, eval[string](b, element("pauses")+".textContent"), "Claude", "· 5-hour limit")
	h.OK("providers", "on", "claude")

	// The guard still has readings once the page's process is gone.
	b.flip("armed")
	b.awaitText("Guard on")
	process.Signal(syscall.SIGINT)
	if !folderOf(h).Taken(cache.RoleWriter) {
		t.Errorf("nothing takes readings:\n%s", process.Output())
	}
	b.await("!" + element("closed") + ".hidden")
}

func TestTheGuardIsAmberWithTheCauseAndTheFixWhenItHoldsNothing(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	disarmAtEnd(h)
	h.Expect(4, "guard", "arm")
	b := newBrowser(t, serve(h))
	const amber = `document.querySelector("#state .verdict").classList.contains("watch")`
	b.open("guard")
	harness.Contains(t, b.text(), "not guarded", "hook is not set up for Claude Code", "connect claude --guard")
	b.await(amber)
	b.review("add_hooks")
	b.reply("add_hooks", "confirm")
	b.await("!" + amber)

	h.ServeClaude(map[string]http.HandlerFunc{
		"work": harness.ClaudeReply(harness.Used(10, time.Hour), harness.Used(35, 50*time.Hour)),
	})
	b.flip("refresh")
	b.awaitText("The guard cannot read Claude.", "sign in")
	b.await(amber)
}

func TestTheGuardIsAmberInTokenFreeModeUntilItHasAStatusLine(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	h.Configure(`{"read_tokens": false}`)
	h.OK("connect", "claude", "--guard")
	disarmAtEnd(h)
	b := newBrowser(t, serve(h))
	b.open("guard")
	b.flip("armed")
	b.awaitText("it needs the status line")
	b.await(`document.querySelector("#state .verdict.watch")`)
	b.review("offer.claude")
	b.reply("offer.claude", "confirm")
	b.await(`!document.querySelector("main").innerText.includes("status line")`)
}
