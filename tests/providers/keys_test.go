package providers

import (
	"fmt"
	"io/fs"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"brimline/tests/harness"
)

const zaiQuota = "api.z.ai/api/monitor/usage/quota/limit"

const zaiSettings = `{"env": {"ANTHROPIC_BASE_URL": "https://api.z.ai/api/anthropic",
	"ANTHROPIC_AUTH_TOKEN": "secret-of-zai"}}`

func zaiReply(percent int) http.HandlerFunc {
	return harness.Reply(http.StatusOK, fmt.Sprintf(
		`{"data":{"limits":[{"type":"CREDIT_LIMIT","unit":3,"number":5,"percentage":%d,"nextResetTime":%d}]}}`,
		percent, time.Now().Add(time.Hour).UnixMilli(),
	))
}

func TestAKeyIsNamedAtOnceButUsedOnlyOnceTheUserAgrees(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	h.SignInClaude(".claude", "ann", harness.Tomorrow())
	h.Providers.Handle(
		harness.ClaudeUsage,
		harness.ClaudeReply(harness.Used(95, time.Hour), harness.Used(1, 24*time.Hour)),
	)
	h.Write(".claude-glm/settings.json", zaiSettings)
	h.Write(".local/share/opencode/auth.json", `{"anthropic": {"type": "api", "key": "secret-of-anthropic"}}`)
	h.Write(".pi/agent/settings.json", "{}")
	h.Providers.Handle(zaiQuota, zaiReply(4))
	h.Run("refresh")
	harness.Contains(t, h.OK("status"), "brimline providers on zai pi")
	n := len(h.Providers.Requests(zaiQuota))
	if n != 0 {
		t.Errorf("%d requests before the user agreed", n)
	}

	h.OK("providers", "on", "zai", "opencode", "pi")
	h.OK("refresh")
	status := h.OK("status", "--json")
	expect(t, status, "lanes.#.lane", `["claude","zai"]`)
	expect(t, status, "roomNow.command", `"CLAUDE_CONFIG_DIR=~/.claude-glm claude"`)
	harness.Contains(t, h.OK("best", "--provider", "zai", "--env"), "export CLAUDE_CONFIG_DIR="+h.Path(".claude-glm"))
	expect(t, h.OK("spend", "--json"), "providers.#.[provider,tokens.week]", `[["claude",0],["zai",0]]`)
	harness.Must(t, filepath.WalkDir(h.Data(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			harness.Lacks(t, h.Read(path), "secret-of")
		}
		return err
	}))

	// `claude` would now start work on Z.ai, so it is no way to move work to Claude.
	h.Write(".claude/settings.json", zaiSettings)
	h.Providers.Handle(
		harness.ClaudeUsage,
		harness.ClaudeReply(harness.Used(0, 5*time.Hour), harness.Used(1, time.Hour)),
	)
	h.OK("refresh")
	expect(t, h.OK("status", "--json"), "roomNow.[lane,command]", `["zai","env -u CLAUDE_CONFIG_DIR claude"]`)
}
