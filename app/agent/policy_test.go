package agent

import (
	"testing"

	"brimline/app/host"
)

// The first three orders were seen with Claude Code 2.1.358.
func TestWhichManagedSettingsCount(t *testing.T) {
	const (
		file    = "etc/claude-code/managed-settings.json"
		dropIn  = "etc/claude-code/managed-settings.d/10.json"
		server  = ".claude/remote-settings.json"
		profile = "Library/Managed Preferences/com.anthropic.claudecode.plist"
		forbid  = `{"allowManagedHooksOnly": true}`
		plist   = `<?xml version="1.0"?><plist version="1.0"><dict><key>disableAllHooks</key><true/></dict></plist>`
	)
	for _, c := range []struct {
		system string
		files  map[string]string
		want   string
	}{
		{"linux", map[string]string{file: forbid, dropIn: `{"allowManagedHooksOnly": false}`}, ""},
		{"linux", map[string]string{file: forbid, server: `{"cleanupPeriodDays": 30}`}, ""},
		{"linux", map[string]string{server: forbid}, "allowManagedHooksOnly in remote-settings.json"},
		{"linux", map[string]string{dropIn: "\ufeff" + forbid, server: "{}"}, "allowManagedHooksOnly in 10.json"},
		{"linux", map[string]string{file: `{"strictPluginOnlyCustomization": ["skills"]}`}, ""},
		{host.MacOS, map[string]string{profile: plist}, "disableAllHooks in com.anthropic.claudecode.plist"},
	} {
		h := host.Host{OS: c.system, Home: t.TempDir()}
		if err := host.WriteFiles(h.Home, c.files); err != nil {
			t.Fatal(err)
		}
		got := claudePolicy(h, h.Expand("~/.claude")).UserHooks
		if got != c.want {
			t.Errorf("got %q for %v", got, c.files)
		}
	}
}
