package page_test

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"brimline/tests/harness"
)

// busyHome has 40 points of one window spread over 33 titled sessions, of which the largest also used an unpriced
// model, and one more session on another machine.
func busyHome(t *testing.T) *harness.Home {
	h := signedIn(t)
	reply := harness.ClaudeReply(harness.Used(40, 2*time.Hour), harness.Used(10, 80*time.Hour))
	h.Providers.Handle(harness.ClaudeUsage, reply)
	at := time.Now().Add(-time.Hour)
	for i := range 33 {
		id := fmt.Sprintf("s%02d", i)
		log := logLine(i, id, "shop", "claude-haiku-4-5", at, 40_000_000/(i+1))
		if i == 0 {
			log += logLine(100, id, "shop", "claude-unheard-of", at, 500)
		}
		h.Write(".claude/projects/p/"+id+".jsonl", log+`{"type":"ai-title","aiTitle":"<i>Task `+id+`"}`+"\n")
	}
	devbox := signedIn(t)
	devbox.Providers.Handle(harness.ClaudeUsage, reply)
	devbox.Write(".claude/projects/p/far.jsonl", logLine(200, "far", "docs", "claude-haiku-4-5", at, 30_000_000))
	h.Write("devbox.json", devbox.OK("export"))
	h.OK("sources", "add", "devbox", "cat", "devbox.json")
	return h
}

// shownShares adds up the whole percentages in the rows that a selector finds.
func shownShares(b *browser, rows string) (sum int) {
	cells := eval[[]string](b, `[...document.querySelectorAll("`+rows+`")].map(r => r.cells[1].innerText)`)
	for _, share := range cells {
		whole, _, _ := strings.Cut(strings.TrimPrefix(share, "~"), "%")
		points, _ := strconv.Atoi(whole) // "<1%" adds nothing
		sum += points
	}
	return sum
}

// chooseInPlace clicks a link that changes the view, and checks that it keeps the focus and its place on the screen.
func chooseInPlace(b *browser, link, done string) {
	b.t.Helper()
	place := `(({x, y}) => [x, y])(` + link + `.getBoundingClientRect())`
	eval[bool](b, `(`+link+`.scrollIntoView({block: "center"}), window.samePage = true)`)
	before := eval[[2]float64](b, place)
	b.click(link)
	b.await(done)
	after := eval[[2]float64](b, place)
	if math.Hypot(after[0]-before[0], after[1]-before[1]) > 1 {
		b.t.Errorf("%s moved from %v to %v", link, before, after)
	}
	if !eval[bool](b, `window.samePage === true && document.activeElement === `+link) {
		b.t.Errorf("%s lost the focus", link)
	}
}

func TestListsOfSessionsOpenInPlaceAndShowTitles(t *testing.T) {
	t.Parallel()
	b := newBrowser(t, serve(busyHome(t)))
	b.do(chromedp.EmulateViewport(1100, 700))
	b.open("breakdown")
	b.awaitText("<i>Task s00", "$40+", "on devbox", "28 others", "And 29 more")
	harness.Lacks(t, b.text(), "Task s32")
	const layers = "#window tbody tr:not(.part)"
	if shownShares(b, layers) != 40 {
		t.Errorf("the shares add up to %d, not 40", shownShares(b, layers))
	}
	chooseInPlace(b, element("open-window"), `document.querySelectorAll(".part").length === 28`)
	if shownShares(b, ".part") != shownShares(b, layers+":has(.opener)") {
		t.Errorf("the others' shares do not add up to their sum:\n%s", b.text())
	}
	chooseInPlace(b, `document.querySelector(".recap .opener")`, `report.innerText.includes("Task s32")`)
	const week = `document.querySelector("#report .options a:nth-child(3)")`
	chooseInPlace(b, week, week+`.ariaCurrent`)

	chooseInPlace(b, element("step-earlier"), element("step-earlier")+`.ariaDisabled`)
	chooseInPlace(b, element("step-later"), element("step-later")+`.ariaDisabled`)

	b.open("spend")
	b.awaitText("By machine", "this machine", "devbox", "And 14 more")
	chooseInPlace(b, element("open-sessions"), `sessions.querySelectorAll("tbody tr").length === 35`)
	b.awaitText("<i>Task s00", "<i>Task s32")
	b.flip("hide_addresses")
	b.await(`!document.documentElement.outerHTML.includes("Task s")`)

	b.do(chromedp.EmulateViewport(390, 700))
	const smallestGap = `(() => {
		const names = [...document.querySelectorAll("nav a")].map((link) => {
			const range = new Range();
			range.selectNodeContents(link);
			return range.getBoundingClientRect();
		});
		return Math.min(...names.slice(1).map((n, i) => n.top === names[i].top ? n.left - names[i].right : 99));
	})()`
	if eval[float64](b, smallestGap) < 8 {
		t.Errorf("at 390 px, two tabs' names are %g px apart", eval[float64](b, smallestGap))
	}
}
