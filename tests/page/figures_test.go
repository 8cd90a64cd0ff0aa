package page_test

import (
	"testing"

	"brimline/tests/harness"
)

func TestWhatIsLeftAndTheWorkDaysAreChosenOnTheGeneralTab(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	h.OK("refresh")
	b := newBrowser(t, serve(h))

	b.open("general")
	b.choose("show", "What is left")
	harness.Contains(t, b.try("work_days", "Mon-Fry"), `"mon-fri"`)
	b.enter("work_days", "Mon–Thu, Sat")
	days := h.OK("config", "get", "work_days")
	harness.Contains(t, days, "mon", "tue", "wed", "thu", "sat")
	harness.Lacks(t, days, "fri", "sun")

	b.open("overview")
	b.awaitText("59% left", "38% left")
	harness.Lacks(t, b.text(), "41%", "62%")
	b.await(`parseFloat(document.querySelector('.gauge rect.used').getAttribute('width')) === 59`)
}
