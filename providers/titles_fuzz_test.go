package providers_test

import (
	"testing"
	"unicode"
	"unicode/utf8"

	"brimline/app/spend"
	"brimline/app/text"
	"brimline/app/usage"
	"brimline/providers"
)

// FuzzTitles gives the same bytes to each file that a title or branch is read from.
func FuzzTitles(f *testing.F) {
	for _, seed := range []string{
		`{"type":"ai-title","aiTitle":"Fix the cart"}` + "\n" + `{"gitBranch":"main"}`,
		`{"customTitle":"a\u001b[31m\nb\u202e"}`,
		`{"message":{"aiTitle":"quoted"}}` + "\n" + `{"aiTitle":"cut`,
		`{"id":"s","thread_name":"Name\u0007","payload":{"git":{"branch":"fix/\ud800"}}}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		m := newMachine(t, "claude", november)
		for _, name := range []string{
			"projects/p/s.jsonl", "projects/p/s/custom-title.json", "session_index.jsonl",
			"sessions/2026/01/02/rollout-2026-01-02T03-04-05-s.jsonl",
		} {
			m.write("agent/"+name, content)
		}
		for _, p := range providers.All(m.host)(m.settings) {
			titler, ok := p.(spend.Titler)
			if !ok {
				continue
			}
			wanted := func(id string) bool { return id == "s" }
			titles := titler.SessionTitles(usage.Folder{Path: "~/agent"}, wanted)
			for id, title := range titles {
				if !wanted(id) || !showable(title.Title) || !showable(title.Branch) {
					t.Errorf("%s gives session %q the title %q", p.Info().ID, id, title)
				}
			}
		}
	})
}

func showable(s string) bool {
	for _, r := range s {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			return false
		}
	}
	return utf8.ValidString(s) && utf8.RuneCountInString(s) <= text.MaxName
}
