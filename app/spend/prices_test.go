package spend_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"brimline/app/host"
	"brimline/app/spend"
	"brimline/providers"
)

var catalog = providers.All(host.Host{}).BuiltIn()

func table(t *testing.T, source string) spend.Table {
	t.Helper()
	parsed, err := spend.ParseTable([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestValue(t *testing.T) {
	builtIn, err := spend.BuiltInTable(catalog)
	if err != nil {
		t.Fatal(err)
	}
	all := spend.Prices{BuiltIn: builtIn, User: table(t, `{"models":{
		"claude-opus-5": {"from":"2027-01-01","input":1,"output":1}, "mine": {"input":3,"output":1}}}`)}
	million := spend.Tokens{Output: 1e6}
	for _, c := range []struct {
		model, tier, day string
		tokens           spend.Tokens
		want             string
	}{
		{"claude-opus-5-5", "", "2027-01-02", spend.Tokens{CacheRead: 1e6}, "0.2"},
		{"anthropic/Claude-Opus-5-5[1m]", "", "2027-01-02", million, "20"},
		{"us.anthropic.claude-haiku-4-5-20251001-v1:0", "", "2027-01-02", million, "5"},
		{"claude-haiku-4-5@20251001", "", "2027-01-02", million, "5"},
		{"gpt-5.5-2026-04-23", "priority", "2027-01-02", million, "75"},
		{"gemini-3-flash", "", "2027-01-02", million, "3"},
		{"gpt-5.2-codex", "", "2026-01-29", million, "14"},
		{"gpt-5.1-codex-max", "", "2026-01-29", million, "10"},
		{"gpt-5.1-codex-mini", "", "2026-01-29", million, "2"},
		{"claude-opus-4-1-20250805", "", "2026-01-29", million, "75"},
		{"claude-opus-4-6", "", "2026-03-12", spend.Tokens{Input: 1e6}, "10"},
		{"claude-opus-4-6", "", "2026-03-13", spend.Tokens{Input: 1e6}, "5"},
		{"gpt-6-sol", "flex", "2027-01-02", million, "5"},
		{"gpt-6.2-sol", "ultrafast", "2027-02-28", million, "30"},
		{"gpt-6.2-sol", "ultrafast", "2027-03-01", million, "unpriced"},
		{"claude-opus-5-9", "", "2027-01-02", million, "unpriced"},
		{"gemini-4-argon", "", "2026-11-30", million, "10"},
		{"gemini-4-argon", "", "2026-12-01", million, "20"},
		{"claude-haiku-5-5", "", "2027-01-02", spend.Tokens{Input: 100_000}, "0.01"},
		{"claude-haiku-5-5", "", "2027-01-02", spend.Tokens{Input: 100_000, CacheWrite1h: 100_000}, "0.15"},
		{"grok-4.7-build", "", "2027-01-02", spend.Tokens{Input: 200_000}, "0.8"},
		{"claude-opus-5", "", "2026-12-31", million, "25"},
		{"claude-opus-5", "fast", "2027-01-01", million, "2"},
		{"mine", "priority", "2027-01-02", spend.Tokens{CacheRead: 1e6}, "6"},
	} {
		day, _ := spend.ParseDay(c.day)
		got := "unpriced"
		if usd, priced := all.Tariff(&spend.Label{Model: c.model, Tier: c.tier}, day).
			Value(spend.Event{Tokens: c.tokens}); priced {
			got = fmt.Sprintf("%.6g", usd)
		}
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestAPriceFileAsPeopleTypeIt(t *testing.T) {
	typed := table(t, "\ufeff{\r\n// mine\r\n\"Models\": {\" GPT-9 \": [{\"Input\": 1, \"output\": 2,},],},}")
	diff := cmp.Diff(table(t, `{"models":{"gpt-9":{"input":1,"output":2}}}`), typed)
	if diff != "" {
		t.Error(diff)
	}
	for source, want := range map[string]string{
		`{"gpt-9":{"input":1,"output":2}}`:                                     `go under "models"`,
		`{"models":{"a":{"input":1}}}`:                                         `line 1: models.a needs both`,
		`{"models":{"a":{"input":-1,"output":2}}}`:                             `models.a.input must be a number`,
		`{"models":{"a":{"input":1,"output":2,"cached":1}}}`:                   `models.a.cached is an unknown key`,
		`{"models":{"a":{"input":1,"input":3,"output":2}}}`:                    "models.a.input is set twice",
		`{"models":{"a":{"input":1,"output":2,"from":"01/02/2027"}}}`:          "must be a date",
		`{"models":{"a":[{"input":1,"output":2},{"input":2,"output":2}]}}`:     `the same "from"`,
		`{"models":{"a":{"input":1,"output":2},"x/a":{"input":2,"output":2}}}`: "a second time",
		`{"models":{"a":{"input":1,"output":2,"long_context":{"over":1e5}}}}`:  `needs "over"`,
		`{"version":2}`: "newer Brimline",
		"{\n\"models\"": "line",
	} {
		if _, err := spend.ParseTable([]byte(source)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}

func FuzzParseTable(f *testing.F) {
	for _, info := range catalog {
		f.Add(info.ModelPrices)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		parsed, err := spend.ParseTable(data)
		for _, quote := range (spend.Prices{User: parsed}).List(30_000) {
			if err == nil && min(quote.Input, quote.CacheRead, quote.CacheWrite, quote.CacheWrite1h, quote.Output) < 0 {
				t.Errorf("a negative rate: %+v", quote)
			}
		}
	})
}

// FuzzParseModelsDev checks that whatever is fetched can be stored and read back.
func FuzzParseModelsDev(f *testing.F) {
	f.Add(
		[]byte(
			`{"openai":{"models":{"GPT-9":{"cost":{"input":2,"output":8,` +
				`"context_over_200k":{"input":4,"output":12}}},"free":{"cost":{}}}}}`,
		),
	)
	f.Fuzz(func(t *testing.T, data []byte) {
		fetched, err := spend.ParseModelsDev(data, catalog)
		if err != nil {
			return
		}
		stored, _ := json.Marshal(fetched)
		diff := cmp.Diff(fetched, table(t, string(stored)))
		if diff != "" {
			t.Error(diff)
		}
	})
}
