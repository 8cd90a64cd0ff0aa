package text_test

import (
	"os/exec"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"brimline/app/jsonc"
	"brimline/app/shell"
	"brimline/app/text"
)

func TestNameIsShortAndPrintable(t *testing.T) {
	got := text.Name("a\x1b[31m\u202eb\nc")
	if got != "a[31mb c" {
		t.Errorf("got %q", got)
	}
	rapid.Check(t, func(t *rapid.T) {
		got := text.Name(string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")) + rapid.String().Draw(t, "text"))
		if !utf8.ValidString(got) || utf8.RuneCountInString(got) > 64 || strings.ContainsFunc(got, unicode.IsControl) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestShellQuoteSurvivesARealShell(t *testing.T) {
	for _, word := range []string{
		"", "plain", "/My Apps/brimline", "it's", `$(echo x) "y" \z`, "a*b", "a;b", "~", "zoé", "a\nb", "a=b",
	} {
		out, err := exec.Command("sh", "-c", "printf %s "+shell.Quote(word)).Output()
		if err != nil || string(out) != word {
			t.Errorf("%q came back as %q (%v)", word, out, err)
		}
	}
}

func TestSpan(t *testing.T) {
	for d, want := range map[time.Duration]string{
		-time.Second: "0s", 20 * time.Second: "20s", 4*time.Minute + 59*time.Second: "4m",
		72 * time.Minute: "1h 12m", 18 * time.Hour: "18h", 146*time.Hour + 30*time.Minute: "6d 2h",
	} {
		got := text.Span(d)
		if got != want {
			t.Errorf("%v: got %q, want %q", d, got, want)
		}
	}
}

func TestClockUsesTheLocalDay(t *testing.T) {
	now := time.Date(2027, 1, 2, 1, 30, 0, 0, time.FixedZone("east", 9*3600))
	for ahead, want := range map[time.Duration]string{
		10 * time.Hour:     "11:30",
		48 * time.Hour:     "Mon 01:30",
		7 * 24 * time.Hour: "Jan 9 01:30",
	} {
		got := text.Clock(now.Add(ahead).UTC(), now)
		if got != want {
			t.Errorf("%v: got %q, want %q", ahead, got, want)
		}
	}
}

func TestPercent(t *testing.T) {
	for p, want := range map[float64]string{
		0: "0%", 0.02: "0.1%", 0.27: "0.3%", 1: "1%", 62.4: "62%", 88.6: "89%", 89.6: "89%", 90: "90%", 99.5: "100%",
	} {
		got := text.Percent(p)
		if got != want {
			t.Errorf("%v: got %q, want %q", p, got, want)
		}
	}
}

func TestBracketsInStringsAreNotNesting(t *testing.T) {
	if _, err := jsonc.Parse([]byte(`{"pasted": "\"` + strings.Repeat(`\u001b[0m`, 5000) + `"}`)); err != nil {
		t.Error(err)
	}
}
