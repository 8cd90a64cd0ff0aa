package config_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"brimline/app/config"
	"brimline/app/jsonc"
	"brimline/app/usage"
)

var catalog = usage.Catalog{
	{ID: "claude", Handle: "claude", OnByDefault: true, FolderVariable: "CLAUDE_CONFIG_DIR"},
	{ID: "chatgpt", Handle: "codex", FolderVariable: "CODEX_HOME"},
}

const typed = `{
  // my plans
  "providers": {"chatgpt": true},
  "folders": {"claude": ["~/Équipe A/.claude"]},
  "accounts": {"claude:ab12": {"label": "work", "hidden": true, "plan_usd": 100}},
  "refresh_minutes": 3, /* often */
  "notify_at": [95, 50],
  "guard": {"mode": "stop", "weekly_pause_within_hours": 5}
}
`

func TestDefaults(t *testing.T) {
	want := config.Settings{
		Providers:      map[string]bool{"claude": true, "chatgpt": false},
		Folders:        map[string][]string{},
		Accounts:       map[string]config.Account{},
		Sources:        map[string]config.Source{},
		RefreshMinutes: 5,
		ReadTokens:     true,
		NotifyAt:       []float64{80, 95},
		Show:           "used",
		KeepAwake:      true,
		Switches:       map[string]bool{},
		Decided:        map[string]bool{},
		Guard: config.Guard{
			ThresholdPause:        90,
			ThresholdWarn:         85,
			WeeklyEnabled:         true,
			WeeklyThresholdPause:  98,
			WeeklyThresholdWarn:   95,
			CooldownMarginSeconds: 60,
			Mode:                  "hold",
		},
	}
	for _, file := range [][]byte{
		nil, []byte("{}"), []byte(`{"main": null, "guard": {"weekly_pause_within_hours": null}}`),
	} {
		got, err := config.Parse(file, catalog)
		diff := cmp.Diff(want, got)
		if err != nil || diff != "" {
			t.Errorf("%q: %v %s", file, err, diff)
		}
	}
}

func TestFileAsPeopleSaveIt(t *testing.T) {
	want := config.Defaults(catalog)
	want.Providers["chatgpt"] = true
	want.Folders["claude"] = []string{"~/Équipe A/.claude"}
	want.Accounts["claude:ab12"] = config.Account{Label: "work", Hidden: true, PlanUSD: new(100.0)}
	want.Decided["chatgpt"] = true
	want.RefreshMinutes = 3
	want.NotifyAt = []float64{50, 95}
	want.Guard.Mode = config.ModeStop
	want.Guard.WeeklyPauseWithinHours = new(5.0)

	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(typed)
	for name, file := range map[string]string{
		"clean":           typed,
		"CRLF":            strings.ReplaceAll(typed, "\n", "\r\n"),
		"byte-order mark": "\ufeff" + typed,
		"UTF-16":          utf16,
		"trailing commas": strings.NewReplacer("5}", "5,},", "50]", "50,]").Replace(typed),
		"closing comment": typed + "// the end",
		"letter case": strings.NewReplacer(
			"providers", "Providers", "chatgpt", "Codex", "stop", "STOP", "claude:ab12", "Claude:AB12",
		).Replace(typed),
	} {
		got, err := config.Parse([]byte(file), catalog)
		diff := cmp.Diff(want, got)
		if err != nil || diff != "" {
			t.Errorf("%s: %v %s", name, err, diff)
		}
		edited, err := config.Edit([]byte(file), catalog, config.TurnProvider("chatgpt", false))
		got, _ = config.Parse(edited, catalog)
		if err != nil || got.Providers["chatgpt"] || got.RefreshMinutes != 3 {
			t.Errorf("%s: %v after editing to:\n%s", name, err, edited)
		}
	}
}

func TestFaultsNameTheLineAndKey(t *testing.T) {
	for file, want := range map[string]string{
		"{\n\"refresh_minutes\": 1}":   "line 2: refresh_minutes must be a number from 3 to 10",
		`{"refresh_minutes": "5"}`:     "refresh_minutes must be a number",
		`{"refresh_minutes": 1e999}`:   "refresh_minutes must be a number",
		`{"read_tokens": "false"}`:     "read_tokens must be true or false",
		`{"guard": {"mode": "pause"}}`: `guard.mode must be "hold" or "stop"`,
		`{"guard": {"threshold_warn": 95}}`: "guard.threshold_warn must not be above the pause " +
			"threshold, 90",
		`{"folders": {"claude": ["work"]}}`:                "folders.claude must hold full paths",
		`{"notify_at": 80}`:                                "notify_at must be a list",
		`{"main": "a", "Main": "b"}`:                       "main is set twice",
		`{"providers": {"codex": true, "chatgpt": false}}`: "names the same provider",
		"{\n\"main\": \"a\"\n\"run_agy\": true}":           "line 3",
		"":                                                 "the file is empty",
		"[]":                                               "the file must be an object",
		`{"main": ` + strings.Repeat("[", config.MaxSize-100): "nested more than",
	} {
		if _, err := config.Parse([]byte(file), catalog); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", file, err, want)
		}
		if _, err := config.Edit([]byte(file), catalog, config.TurnProvider("claude", true)); err == nil {
			t.Errorf("%.60q was edited", file)
		}
	}
}

func TestUnknownKeysAreNamed(t *testing.T) {
	got, err := config.Parse([]byte("{\"refresh\": 3,\n\"providers\": {\"cluade\": true}}"), catalog)
	want := []string{`line 1: unknown key "refresh" is ignored`, `line 2: unknown key "providers.cluade" is ignored`}
	diff := cmp.Diff(want, got.Warnings)
	if err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestLoweringThePauseAloneMovesTheWarning(t *testing.T) {
	got, err := config.Parse([]byte(`{"guard": {"threshold_pause": 70}}`), catalog)
	if err != nil || got.Guard.ThresholdWarn != 65 {
		t.Errorf("warning at %v, %v", got.Guard.ThresholdWarn, err)
	}
}

func TestEditKeepsWhatTheUserWrote(t *testing.T) {
	got, err := config.Edit(
		[]byte("{\n  // mine\n  \"Refresh_Minutes\": 3, // often\n  \"odd\": 1 // last\n}\n"),
		catalog,
		config.Change{Key: []string{"refresh_minutes"}, Value: 10},
		config.TurnProvider("chatgpt", true),
	)
	want := "{\n  // mine\n  \"Refresh_Minutes\": 10, // often\n  \"odd\": 1, // last\n  \"providers\": {\n" +
		"    \"chatgpt\": true\n  }\n}\n"
	diff := cmp.Diff(want, string(got))
	if err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestEditRefusesAnInvalidValue(t *testing.T) {
	_, err := config.Edit(nil, catalog, config.Change{Key: []string{"guard", "threshold_pause"}, Value: 101})
	if fault, ok := errors.AsType[*jsonc.KeyError](err); !ok || fault.Key != "guard.threshold_pause" {
		t.Errorf("got %v", err)
	}
}

func FuzzSettings(f *testing.F) {
	f.Add([]byte(typed), "work")
	f.Add(
		[]byte(
			`{"sources":{"box":{"command":["ssh","box"]}},"pinned":["claude"],"status_pages":true,`+
				`"accounts":{"claude:a":{"keep":50,"keep_week":30}}}`,
		),
		"",
	)
	f.Add([]byte("\ufeff{\"accounts\":null,} // end"), `"<script>$(x)`)
	f.Fuzz(func(t *testing.T, file []byte, label string) {
		before, err := config.Parse(file, catalog)
		if err != nil {
			return
		}
		edited, err := config.Edit(
			file,
			catalog,
			config.Change{Key: []string{"accounts", "claude:new", "label"}, Value: label},
		)
		if err != nil {
			t.Fatalf("a valid file could not be edited: %v", err)
		}
		after, err := config.Parse(edited, catalog)
		if _, added := after.Accounts["claude:new"]; err != nil || !added {
			t.Fatalf("the edit was lost: %v\n%s", err, edited)
		}
		delete(before.Accounts, "claude:new")
		delete(after.Accounts, "claude:new")
		before.Warnings = nil
		after.Warnings = nil
		diff := cmp.Diff(before, after)
		if diff != "" {
			t.Fatalf("the edit changed something else: %s", diff)
		}
	})
}
