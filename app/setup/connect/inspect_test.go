package connect

import "testing"

func TestOnlyTheServersOfPlainJSONAreKept(t *testing.T) {
	for text, want := range map[string]string{
		`{"projects": {"/a": {"mcpServers": {"x": 1}}}, "mcpServers": {"y": 2}}`: `{"mcpServers":{"y": 2}}`,
		`{"mcp": {"a": 1}, "theme": "dark", "mcp": {"b": 2}}`:                    `{"mcp":{"a": 1},"mcp":{"b": 2}}`,
		`{"theme": "dark"}`: `{}`,
	} {
		got := onlyServers(text)
		if got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
	// The full parser decides whether the agent can read these.
	for _, text := range []string{"", `[1]`, `{"a": 1,}`, `{"a": 1 /* note */}`, `{"mcpServers": {}, "a": `, "a = 1"} {
		got := onlyServers(text)
		if got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}
