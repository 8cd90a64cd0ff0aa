package limits

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"brimline/tests/harness"
)

func TestConfigSetsGetsAndUnsets(t *testing.T) {
	h := newUser(t)
	h.OK("refresh")
	work := gjson.Get(h.OK("accounts", "--json"), "accounts.1.id").Str
	h.Configure("{\n  // mine\n}\n")
	for _, c := range []struct{ key, typed, want, byDefault string }{
		{"Guard.Threshold_Pause", "80%", "80", "90"},
		{"guard.mode", "STOP", "stop", "hold"},
		{"guard.weekly_pause_within_hours", "12", "12", "null"},
		{"notify_at", "90, 70", "[70,90]", "[80,95]"},
		{"notify_at", "", "[]", "[80,95]"},
		{"providers.codex", "true", "true", "false"},
		{"run_agy", "true", "true", "false"},
		{"folders.claude", `["~/a,b"]`, `["~/a,b"]`, "[]"},
		{"main", "claude:work", work, ""},
		{"pinned", "work@example.com", `["` + work + `"]`, "[]"},
		{"accounts.work@example.com.label", "2024", "2024", ""},
		{"accounts.claude:work.plan_usd", "$25", "25", "null"},
	} {
		get := func() string { return strings.Join(strings.Fields(h.OK("config", "get", c.key)), "") }
		h.OK("config", "set", c.key, c.typed)
		set := get()
		h.OK("config", "unset", c.key)
		if set != c.want || get() != c.byDefault {
			t.Errorf("%s is %s once set and %s once unset; want %s and %s", c.key, set, get(), c.want, c.byDefault)
		}
	}
	harness.Contains(t, h.Read(h.Data("config.json")), "// mine")

	// All that `get` prints is a setting that the file accepts.
	h.Configure(h.OK("config", "get"))
	warnings := h.Expect(0, "status").Stderr
	if warnings != "" {
		t.Error(warnings)
	}
}

func TestConfigRefusesWhatThePageWould(t *testing.T) {
	h := newUser(t)
	h.OK("refresh")
	const before = `{"refresh_minutes": 4}`
	h.Configure(before)
	for command, want := range map[string]string{
		"set refresh_minutes 99":                               "refresh_minutes must be a number from 3 to 10",
		"set refresh_minutes -4":                               "from 3 to 10",
		"set refresh_minutes 4,5":                              "from 3 to 10",
		"set guard.threshold_warn 95":                          "must not be above the pause threshold, 90",
		"set read_tokens maybe":                                "must be true or false",
		"set refrsh_minutes 4":                                 "does not exist",
		"set refresh_minutes.x 4":                              "does not exist",
		`set guard {"mdoe":"stop"}`:                            "does not exist",
		"unset guard.mdoe":                                     "does not exist",
		"get guard.mdoe":                                       "does not exist",
		"set providers.nobody true":                            "unknown provider",
		"set main nobody":                                      `no account is called "nobody"`,
		"set pinned claude,claude,claude,claude":               "at most 3",
		"set folders.claude relative":                          "full paths",
		"set accounts.claude.label " + strings.Repeat("x", 65): "at most 64",
	} {
		harness.Contains(t, h.Expect(2, append([]string{"config"}, strings.Fields(command)...)...).Stderr, want)
	}
	after := h.Read(h.Data("config.json"))
	if after != before {
		t.Errorf("the file became %s", after)
	}
}
