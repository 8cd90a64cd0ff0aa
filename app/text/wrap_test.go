package text_test

import (
	"testing"

	"brimline/app/text"
)

func TestWrapKeepsAFlagWhole(t *testing.T) {
	got := text.Wrap("run connect --guard", 15)
	if got != "run connect\n--guard" {
		t.Errorf("got %q", got)
	}
}
