package limits

import (
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/tests/harness"
)

func withCalmClaude(t *testing.T) *harness.Home {
	return withClaude(t, harness.ClaudeReply(harness.Used(5, time.Hour), calmWeek))
}

func TestAFolderOnAnUnreadEndpointGetsCheck(t *testing.T) {
	h := withCalmClaude(t)
	for settings, words := range map[string][]string{
		`{"env": {"ANTHROPIC_BASE_URL": "https://api.z.ai/api/anthropic", "ANTHROPIC_AUTH_TOKEN": "made-up"}}`: {
			"Claude Code on api.z.ai", "brimline providers on zai",
		},
		`{"env": {"ANTHROPIC_BASE_URL": "https://gateway.example", "ANTHROPIC_AUTH_TOKEN": "made-up"}}`: {
			"Claude Code on gateway.example", "Change that to use the plan.",
		},
		`{"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}`: {"Claude Code on bedrock"},
	} {
		h.Write(".claude/settings.json", settings)
		h.OK("refresh")
		for _, shell := range []*harness.Home{h, h.With("CLAUDE_CONFIG_DIR=" + h.Path(".claude"))} {
			expectVerdict(shell, t, "CHECK", append(words, "settings in ~/.claude", "is known to have room")...)
			expect(t, callTool(shell, "which_plan_has_room", "{}"), "[action,roomNow,usable]", `["check",null,[]]`)
		}
		harness.Lacks(t, h.Expect(1, "best", "--env").Stdout, "CLAUDE_CONFIG_DIR")
	}

	// With no key of its own, a proxy passes the sign-in on, and so uses the plan.
	h.Write(".claude/settings.json", `{"env": {"ANTHROPIC_BASE_URL": "https://gateway.example"}}`)
	h.OK("refresh")
	expectVerdict(h, t, "GO")
}

func TestCodexOnAnotherModelProviderIsNotPicked(t *testing.T) {
	h := newUser(t)
	h.Write(".codex/config.toml", "model_provider = 'ollama'\n")
	h.OK("refresh")
	harness.Lacks(t, h.Run("room").Stdout, "`codex`")
	expectVerdict(h.With("CODEX_HOME="+h.Path(".codex")), t, "CHECK", "Codex on ollama")
}

func TestACommandDropsTheVariablesThatLeadElsewhere(t *testing.T) {
	h := withCalmClaude(t)
	h.Install("claude", `echo "endpoint=$ANTHROPIC_BASE_URL key=$ANTHROPIC_AUTH_TOKEN."`)
	shell := h.With("ANTHROPIC_BASE_URL=https://api.z.ai/api/anthropic", "ANTHROPIC_AUTH_TOKEN=made-up")
	for _, caller := range []*harness.Home{shell, shell.With("CLAUDE_CODE_SESSION_ID=s")} {
		expectVerdict(caller, t, "CHECK", "Claude Code on api.z.ai")
		answer := callTool(caller, "which_plan_has_room", "{}")
		expect(t, answer, "[action,roomNow.lane]", `["hand_over","claude"]`)
		for _, line := range []string{
			gjson.Get(answer, "roomNow.command").Str,
			strings.TrimSpace(caller.OK("best", "--env")) + "; claude",
		} {
			harness.Contains(t, caller.Exec("", "/bin/sh", "-c", line).Stdout, "endpoint= key=.")
		}
	}
}

func TestBestDoesNotOfferAPlanThatNoCommandReaches(t *testing.T) {
	h := onZai(t, 97, time.Hour)
	best := h.OK("best", "claude")
	harness.Contains(t, best, "cannot be used here", "No Claude plan that can be used here has room now.")
	harness.Lacks(t, best, "the most")
}

func TestAnUnarmedGuardKnowsAPlanWithAKey(t *testing.T) {
	status := onZai(t, 93, time.Hour).OK("guard", "status")
	harness.Contains(t, status, "Z.ai: not guarded")
	harness.Lacks(t, status, "does not use a plan")
}
