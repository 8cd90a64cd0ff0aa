package text_test

import (
	"testing"

	"pgregory.net/rapid"

	"brimline/app/text"
)

func TestInvisibleCharactersAreKeptOnlyWhereTheyJoinSomething(t *testing.T) {
	const wales = "🏴\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f"
	for _, whole := range []string{"👩\u200d💻 work", "🏳\ufe0f\u200d🌈", "👨\u200d👩\u200d👧", "می\u200cروم", wales} {
		got := text.Name(whole)
		if got != whole {
			t.Errorf("%+q became %+q", whole, got)
		}
	}
	for typed, want := range map[string]string{
		"wo\u200drk":                      "work",
		"\u200d👩\u200d":                   "👩",
		"👩\u200d\x1b[2J":                  "👩[2J",
		"🏴\U000e0068\U000e0069\U000e007f": "🏴",
	} {
		got := text.Name(typed)
		if got != want {
			t.Errorf("%+q became %+q, want %+q", typed, got, want)
		}
	}
}

func TestAPrintableNameDoesNotChangeAgain(t *testing.T) {
	letters := rapid.SampledFrom([]rune("a 👩💻🏴\u200d\u200c\u202e\U000e0067\x1b\ufffd"))
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(0, 8).Draw(t, "limit")
		once := text.Printable(rapid.StringOf(letters).Draw(t, "text"), limit)
		twice := text.Printable(once, limit)
		if twice != once {
			t.Fatalf("%+q became %+q", once, twice)
		}
	})
}
