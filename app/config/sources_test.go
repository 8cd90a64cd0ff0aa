package config_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"brimline/app/config"
)

func TestOnlySetSourceChangesASource(t *testing.T) {
	source := config.Source{Command: []string{"true"}}
	for _, change := range []config.Change{
		{Key: []string{"sources", "a"}, Value: source},
		{Key: []string{" Sources"}, Value: map[string]config.Source{"a": source}},
		{Value: config.Settings{Sources: map[string]config.Source{"a": source}}},
	} {
		if _, err := config.Edit(nil, nil, change); !errors.Is(err, config.ErrSourcesLocked) {
			t.Errorf("%v: got %v", change.Key, err)
		}
	}
	command := []string{"cut", "-d", " ", ""}
	edited, _ := config.Edit(
		[]byte("{\"sources\": {\n// mine\n\"Old\": {\"command\": [\"x\"]}}}"),
		nil,
		config.SetSource("a", command),
		config.SetSource("old", nil),
	)
	settings, err := config.Parse(edited, nil)
	if err != nil || len(settings.Sources) != 1 || !slices.Equal(settings.Sources["a"].Command, command) ||
		!strings.Contains(string(edited), "// mine") {
		t.Errorf("got %s, %v", edited, err)
	}
}

func TestFaultsInASource(t *testing.T) {
	for entry, want := range map[string]string{
		`"a": {"command": "ssh box brimline export"}`: "sources.a.command must be a list",
		`"a": {"command": []}`:                        "sources.a must have a command",
		`"a": {"command": ["bin/x"]}`:                 "full path",
		`"../a": {"command": ["x"]}`:                  "must have a name of",
	} {
		if _, err := config.Parse([]byte(`{"sources": {`+entry+`}}`), nil); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", entry, err, want)
		}
	}
}
