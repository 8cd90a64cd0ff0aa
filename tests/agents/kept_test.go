package agents

import (
	"os"
	"testing"

	"brimline/app/host"
	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

func TestALineAppendedToCodexsSettingsOutlivesDisconnect(t *testing.T) {
	h := newHome(t)
	const file = ".codex/config.toml"
	for _, c := range []struct{ before, appended, after, said string }{
		{"", "model = \"x\"\n", "model = \"x\"\n", "`model` stays"},
		{
			"a = 1\n",
			"startup_timeout_sec = 9\nnotify = [\n  'x',\n] # mine",
			"a = 1\nnotify = [\n  'x',\n] # mine",
			"its setting startup_timeout_sec",
		},
		{"model = 'y'\r\n", "model = [\r\n'x']\r\n", "model = 'y'\r\n# model = [\r\n# 'x']\r\n", "now a comment"},
	} {
		h.Write(file, c.before)
		h.OK("connect", "codex")
		h.Write(file, h.Read(file)+c.appended)
		harness.Contains(t, h.OK("disconnect"), c.said)
		expect(t, h.Read(file), c.after)
	}
}

func TestTheUsersOwnCodexHookStillRunsAfterDisconnect(t *testing.T) {
	eachClient(t, func(h *harness.Home, client agentcli.Client) {
		h.OK("connect", "codex", "--guard")
		edit(
			h,
			".codex/hooks.json",
			"\n    ],",
			`, {"hooks": [{"type": "command", "command": "touch `+h.Path("ran")+`"}]}],`,
		)
		agent := agentcli.New(h, client, agentcli.Steps(client.Shell("true")))
		agent.TrustHooks(".codex")
		h.OK("disconnect")
		harness.Lacks(h.T, h.Read(".codex/hooks.json"), "brimline")
		printed := agent.Run("go")
		if !host.Exists(h.Path("ran")) {
			h.T.Errorf("the hook did not run:\n%s", printed)
		}
	}, agentcli.Codex)
}

func TestAHookThatWouldLoseItsTrustIsNamedBeforehand(t *testing.T) {
	h := newHome(t)
	h.OK("connect", "codex", "--guard")
	edit(h, ".codex/hooks.json", "\n        ]", `, {"type": "command", "command": "mine"}]`)
	harness.Contains(t, h.OK("disconnect", "--dry-run"), "Your PreToolUse hook moves up")
}

func TestCodexSeesTheRuleBesideAnOverride(t *testing.T) {
	eachClient(t, func(h *harness.Home, client agentcli.Client) {
		h.Write(".codex/AGENTS.md", "The usual words.\n")
		for override, seen := range map[string]string{
			"The overriding words.\n": "The overriding words.",
			"\n":                      "The usual words.",
		} {
			h.Write(".codex/AGENTS.override.md", override)
			h.OK("connect", "codex", "--rule")
			agent := agentcli.New(h, client, agentcli.Steps())
			agent.Run("go")
			harness.Contains(h.T, agent.Requests()[0].Body, seen, "Ask Brimline before long or parallel work")
			h.OK("disconnect")
			expect(h.T, h.Read(".codex/AGENTS.override.md"), override)
		}
	}, agentcli.Codex)
}

func TestAFolderThatLeftTheSettingsGetsNothingMore(t *testing.T) {
	h := newHome(t)
	h.Write(".claude/CLAUDE.md", "")
	h.Write("client/.claude.json", "{}")
	before := tree(h)
	h.Configure(`{"folders": {"claude": ["~/client"]}}`)
	h.OK("connect", "claude")
	h.Configure(`{}`)
	connected := h.Read("client/settings.json")
	h.OK("connect", "claude", "--guard", "--rule", "--statusline")
	expect(t, h.Read("client/settings.json"), connected)
	if host.Exists(h.Path("client/skills")) || host.Exists(h.Path("client/CLAUDE.md")) {
		t.Error("files were added")
	}
	harness.Lacks(t, h.Run("doctor", "--show-folders").Stdout, "~/client")
	h.OK("disconnect")
	expectTree(h, before)
}

func TestHardLinksStay(t *testing.T) {
	h := newHome(t)
	moveIn(h, asIs)
	for name := range livedIn {
		harness.Must(t, os.Link(h.Path(name), h.Path(name+".twin")))
	}
	for _, command := range [][]string{everything, {"disconnect"}} {
		h.OK(command...)
		for name := range livedIn {
			expect(t, h.Read(name+".twin"), h.Read(name))
		}
	}
	for name, content := range livedIn {
		expect(t, h.Read(name), content)
	}
}
