package run_test

import (
	"runtime"
	"testing"

	"brimline/tests/harness"
)

// managedHome has one account of each agent, whose stand-ins print their arguments.
func managedHome(t *testing.T, used float64, settings string) *harness.Home {
	t.Parallel()
	harness.Slow(t, "`run` starts a daemon")
	home, _ := newHome(t, used, used)
	home.Install("claude", `echo "started $*"`)
	home.Install("codex", `echo "started $*"`)
	dir := "etc/claude-code/"
	if runtime.GOOS == "darwin" {
		dir = "Library/Application Support/ClaudeCode/"
	}
	home.Write(dir+"managed-settings.json", settings)
	return home
}

// What each setting stops was seen with Claude Code 2.1.358 and Codex 0.177.4.
func TestManagedSettingsThatStopHooksAreNamedBeforehand(t *testing.T) {
	// No account has room, so a refusal that came only after the wait would never come.
	home := managedHome(t, 100, `{"allowManagedHooksOnly": true}`)
	home.Write("etc/codex/requirements.toml", "allow_managed_hooks_only = true\n")
	harness.Contains(t, home.OK("connect", "claude", "codex", "--guard"), "allowManagedHooksOnly")
	home.OK("refresh")
	for program, setting := range map[string]string{
		"claude": "allowManagedHooksOnly in managed-settings.json",
		"codex":  "allow_managed_hooks_only in requirements.toml",
	} {
		refused := home.Run("run", "--budget", "5", "--", program, "go")
		harness.Contains(t, refused.Stderr, "the budget could not be kept, so nothing was started", setting)
		harness.Lacks(t, refused.Stdout, "started")
		harness.Contains(t, home.Run("doctor", "--json").Stdout, setting)
	}
	harness.Contains(t, home.Run("guard", "status", "--json").Stdout, "allowManagedHooksOnly")
}

func TestRunLeavesOutAPlugInThatIsForbidden(t *testing.T) {
	home := managedHome(t, 0, `{"disableSideloadFlags": true}`)
	unguarded := home.Expect(0, "run", "--", "claude", "go")
	harness.Contains(t, unguarded.Stderr, "this run is not guarded", "disableSideloadFlags", "connect claude --guard")
	harness.Lacks(t, unguarded.Stdout, "--plugin-dir")
	harness.Contains(t, home.Run("run", "--budget", "5", "--", "claude", "go").Stderr, "nothing was started")
	harness.Contains(t, home.Run("doctor", "--json").Stdout, "disableSideloadFlags")
	harness.Contains(t, home.Run("guard", "status", "--json").Stdout, "disableSideloadFlags")

	home.OK("connect", "claude", "--guard")
	guarded := home.Expect(0, "run", "--budget", "5", "--", "claude", "go")
	harness.Lacks(t, guarded.Stdout+guarded.Stderr, "--plugin-dir", "disableSideloadFlags")
}

func TestRunUsesAPlugInWhereOnlyThoseMayHaveHooks(t *testing.T) {
	home := managedHome(t, 0, `{"strictPluginOnlyCustomization": ["hooks"]}`)
	home.OK("connect", "claude", "--guard")
	harness.Contains(t, home.OK("run", "--budget", "5", "--", "claude", "go"), "--plugin-dir")
	harness.Contains(t, home.Run("doctor", "--json").Stdout, "Start the agent with `brimline run`")
}
