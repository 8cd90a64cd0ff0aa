package demo_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/setup/demo"
	"brimline/app/usage"
	"brimline/providers"
	"brimline/tests/harness"
)

func TestTheRealProvidersReadTheSampleAccounts(t *testing.T) {
	start := time.Date(2027, 3, 4, 12, 0, 0, 0, time.UTC)
	h := host.Host{
		OS:        "linux",
		Home:      t.TempDir(),
		Now:       func() time.Time { return start },
		Transport: demo.Endpoints{Start: start},
	}
	passive, err := demo.WriteAccounts(h.Home, start)
	harness.Must(t, err)

	got := map[string]string{}
	for _, p := range providers.All(h)(config.Settings{}) {
		for _, s := range p.SignIns(t.Context(), config.Settings{ReadTokens: true}) {
			reading := passive.Reading
			if s.Ask != nil {
				reading, err = s.Ask(t.Context())
				harness.Must(t, err)
			} else if s.Provider != passive.Provider || s.Folder.Path != passive.Folder {
				continue
			}
			reading.At = start
			account := usage.Account{Identity: s.Identity}.Merge(reading, start)
			headline, _ := usage.NamedAccount{Account: account}.Headline(start)
			got[s.Folder.Path] = account.Plan + ": " + headline.Title() + " " + account.Pace(headline, start).Words()
		}
	}
	want := map[string]string{
		"~/.claude":                "Max 5x: week running hot",
		"~/.claude-work":           "Team: 5h almost spent",
		"~/.codex":                 "Plus: week room to spare",
		"~/.gemini":                "Pro: week on pace",
		"~/.grok":                  "SuperGrok: week on pace",
		"~/.cursor":                "Pro: month on pace",
		"~/.config/github-copilot": "Pro: month on pace",
	}
	diff := cmp.Diff(want, got)
	if diff != "" {
		t.Error(diff)
	}
}
