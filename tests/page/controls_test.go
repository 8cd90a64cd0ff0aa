package page_test

import (
	"fmt"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"brimline/tests/harness"
)

// click uses the mouse, so it fails on what a person could not reach. A redraw
// may move the element after the aim is taken, so a click that misses is swallowed and made again.
func (b *browser) click(element string) {
	b.t.Helper()
	b.unfold(element)
	harness.Eventually(b.t, "a click on "+element, func() bool {
		at := eval[[2]float64](b, `{const e = `+element+`; e.scrollIntoView({block: "center"}); e.focus();
			window.missed = true;
			addEventListener("click", (click) => {
				missed = !e.contains(click.target);
				if (missed) click.preventDefault(), click.stopPropagation();
			}, {capture: true, once: true});
			const r = e.getBoundingClientRect(); [r.x + r.width / 2, r.y + r.height / 2]}`)
		b.do(chromedp.MouseClickXY(at[0], at[1]))
		missed, _ := chromedp.Run(
			b.ctx,
			chromedp.Evaluate[bool]("window.missed === true"),
		) // a link takes the page away
		return !missed
	})
}

// unfold waits for an element, and opens the folded section that it is in, if there is one.
func (b *browser) unfold(element string) {
	b.t.Helper()
	b.await(element)
	folded := element + `.closest("details:not([open]) > :not(summary)")`
	if eval[bool](b, "Boolean("+folded+")") {
		b.click(folded + `.parentElement.querySelector("summary")`)
	}
}

// typeIn replaces a field's text, and leaves the cursor in it.
func (b *browser) typeIn(name, words string) {
	b.t.Helper()
	b.unfold(element(name))
	eval[bool](b, element(name)+".focus(), "+element(name)+".select(), true")
	if words == "" {
		b.do(chromedp.KeyEvent(kb.Backspace))
		return
	}
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: words})
	harness.Must(b.t, err)
}

// answer waits for the server's answer to a change, and returns the error beside the field.
func (b *browser) answer(name string) string {
	b.t.Helper()
	b.await("!" + element(name) + "?.ariaBusy")
	return eval[string](b, element(name+"-error")+`?.innerText ?? ""`)
}

func (b *browser) try(name, words string) string {
	b.t.Helper()
	b.typeIn(name, words)
	b.do(chromedp.KeyEvent(kb.Enter))
	return b.answer(name)
}

func (b *browser) accepted(name, refusal string) {
	b.t.Helper()
	if refusal != "" {
		b.t.Fatalf("%s was refused: %s", name, refusal)
	}
}

func (b *browser) enter(name, words string) {
	b.t.Helper()
	b.accepted(name, b.try(name, words))
}

func (b *browser) flip(name string) {
	b.t.Helper()
	b.click(element(name))
	b.accepted(name, b.answer(name))
}

// choose picks an option by its text. A headless browser has no pop-up menu to click in.
func (b *browser) choose(name, label string) {
	b.t.Helper()
	eval[bool](b, fmt.Sprintf(`{const e = %s; [...e.options].find(o => o.text === %q).selected = true;
		e.dispatchEvent(new Event("change", {bubbles: true}))}`, element(name), label))
	b.accepted(name, b.answer(name))
}
