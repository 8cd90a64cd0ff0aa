package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxName is the most characters kept of a name from a provider, log or user.
const MaxName = 64

// Name makes foreign text safe to store and show: one line of at most MaxName printable characters.
func Name(s string) string { return Printable(s, MaxName) }

// joiners are invisible, but decide how their neighbours are drawn: as one emoji, or as the letters of a Persian word.
const joiners = "\u200c\u200d"

// regionalFlags are those of England, Scotland and Wales. Each is a black flag followed by invisible tag characters.
// No other tags are kept, because they can spell out text that an agent reads and a person does not see.
var regionalFlags = []string{
	"\U0001f3f4\U000e0067\U000e0062\U000e0065\U000e006e\U000e0067\U000e007f",
	"\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
	"\U0001f3f4\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f",
}

// Printable drops what a terminal or menu would act on, and cuts the rest to limit characters.
func Printable(s string, limit int) string {
	var kept strings.Builder
	var previous rune
	for rest := strings.TrimSpace(s); rest != ""; {
		piece := firstPiece(rest, previous)
		rest = rest[len(piece):]
		previous, _ = utf8.DecodeLastRuneInString(piece)
		if unicode.IsSpace(previous) {
			piece = " "
		} else if previous == utf8.RuneError {
			piece = strings.ToValidUTF8(piece, string(utf8.RuneError))
		}
		length := utf8.RuneCountInString(piece)
		if length == 1 && piece != " " && !unicode.IsPrint(previous) {
			continue
		}
		limit -= length
		if limit < 0 {
			break
		}
		kept.WriteString(piece)
	}
	return strings.TrimSpace(kept.String())
}

// firstPiece is the text's first character, or an invisible one together with what gives it a meaning.
func firstPiece(s string, previous rune) string {
	first, size := utf8.DecodeRuneInString(s)
	if first < utf8.RuneSelf {
		return s[:size]
	}
	for _, flag := range regionalFlags {
		if strings.HasPrefix(s, flag) {
			return flag
		}
	}
	next, nextSize := utf8.DecodeRuneInString(s[size:])
	if strings.ContainsRune(joiners, first) && canJoin(previous) && canJoin(next) {
		return s[:size+nextSize]
	}
	return s[:size]
}

// canJoin leaves out ASCII, in which a joiner could only make two names that look the same.
func canJoin(r rune) bool { return r >= utf8.RuneSelf && r != utf8.RuneError && unicode.IsPrint(r) }
