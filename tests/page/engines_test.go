package page_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"brimline/tests/agentcli"
	"brimline/tests/harness"
	"brimline/tests/webdriver"
)

func TestTheMainPathsInWebKit(t *testing.T) {
	t.Parallel()
	agentcli.Offline(t, func(t *testing.T) { mainPaths(t, webdriver.WebKit(t)) })
}

func TestTheMainPathsInFirefox(t *testing.T) {
	t.Parallel()
	agentcli.Offline(t, func(t *testing.T) { mainPaths(t, webdriver.Firefox(t)) })
}

func mainPaths(t *testing.T, b *webdriver.Browser) {
	h := signedIn(t)
	h.Write(".claude/projects/p/s.jsonl", twoDaysOfUse())
	saved := func(words string) {
		t.Helper()
		harness.Eventually(
			t,
			words+" in config.json",
			func() bool { return strings.Contains(h.Read(h.Data("config.json")), words) },
		)
	}
	tab := func(name string) {
		t.Helper()
		b.Click(fmt.Sprintf(`nav [href=%q]`, name))
		b.Await(fmt.Sprintf(`document.readyState === "complete" && document.querySelector("main.%s")`, name))
		b.Await(
			`document.documentElement.scrollWidth <= innerWidth &&
				document.querySelector("nav use").getBBox().width > 0`,
		)
		b.Screenshot(name)
	}

	// The first run, and a reading that arrives by itself.
	b.Open(serve(h) + "overview")
	b.Click("#count_found")
	b.AwaitText("12% used")
	b.Await(
		`[...document.querySelectorAll("rect.used")]
			.some(e => Math.abs(e.getBBox().width / e.parentNode.clientWidth - 0.62) < 0.01)`,
	)
	h.ServeClaude(
		map[string]http.HandlerFunc{
			"dev": harness.ClaudeReply(harness.Used(100, 2*time.Hour), harness.Used(73, 101*time.Hour)),
		},
	)
	b.Click("#refresh")
	b.AwaitText("was not read")
	tab("overview")
	b.AwaitText("STOP")

	// Columns stand on the axis, and a click or a key chooses a day.
	tab("spend")
	b.Await(`[...document.querySelectorAll(".column g rect")].filter(e =>
		Math.abs(e.getBoundingClientRect().bottom -
			e.closest(".plot").getBoundingClientRect().bottom) < 2).length === 2`)
	b.Click("#day-" + daysAgo(1) + " .hover")
	b.Await(`!document.getElementById("portions").innerText.includes("shop")`)
	b.Type("#period-30", webdriver.Enter)
	b.Await(`document.getElementById("portions").innerText.includes("shop")`)

	// A switch, a menu, and text that is saved by Enter, by leaving the tab, or not at all.
	tab("accounts")
	b.Type(`[id$=".label"]`, "Home"+webdriver.Enter)
	b.AwaitText("Claude (Home)")
	b.Type("#main", "Co")
	saved(`"main": "chatgpt:`)
	b.Click("#hide_addresses")
	b.Await(`!document.body.innerText.includes("@example.com")`)
	b.Type(`[id$=".plan_usd"]`, "much")
	b.Await(recordToasts)
	b.Click(`nav [href="general"]`)
	b.Await(toasted(notSaved)) // until then the tab may still be left
	b.AwaitText("Not saved. Enter a number")
	b.Type(`[id$=".plan_usd"]`, webdriver.Escape+"125")
	tab("general")
	saved(`"plan_usd": 125`)
	b.Click("#read_tokens")
	b.AwaitText("connect claude --statusline")
	tab("guard")
	b.AwaitText("Guard off")
	tab("agents")
	b.Await(recordToasts)
	b.Click(`[data-copy="text-connect"]`)
	b.Await(toasted("Copied"))
}
