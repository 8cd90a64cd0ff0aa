// Package limits tests the main job through the built executable: from the
// providers' replies to the answers of each command and MCP tool.
package limits

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/tests/harness"
)

const day = 24 * time.Hour

// newUser is someone with Claude running hot, a second Claude account nearly
// out of its 5 hours, and Codex with room.
func newUser(t *testing.T) *harness.Home {
	t.Parallel()
	h := harness.NewHome(t)
	h.Configure(`{"providers": {"chatgpt": true}}`)
	h.SignInClaude(".claude", "dev", harness.Tomorrow())
	h.SignInClaude(".claude-work", "work", harness.Tomorrow())
	h.SignInCodex(".codex", "dev", harness.Tomorrow())
	serveWork(h, harness.ClaudeReply(harness.Used(96, time.Hour), harness.Used(30, 3*day)))
	serveCodex(h, 12)
	return h
}

// serveWork gives the first account's week half an hour to spare, so that its pace mark stays in one cell while a test
// runs.
func serveWork(h *harness.Home, work http.HandlerFunc) {
	h.ServeClaude(map[string]http.HandlerFunc{
		"dev": harness.ClaudeReply(harness.Used(37, time.Hour), harness.Used(62, 5*day+30*time.Minute)), "work": work,
	})
}

func serveCodex(h *harness.Home, weekPercent float64) {
	h.Providers.Handle(
		harness.ChatGPTUsage,
		harness.ChatGPTReply(harness.Used(4, time.Hour), harness.Used(weekPercent, 6*day)),
	)
}

func toolCall(name, arguments string) string {
	return fmt.Sprintf(
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`+"\n",
		name,
		arguments,
	)
}

// callTool returns a tool's structured answer.
func callTool(h *harness.Home, name, arguments string) string {
	return gjson.Get(h.Pipe(toolCall(name, arguments), "mcp").Stdout, "result.structuredContent").Raw
}

// expect compares one path of a JSON document, in gjson's syntax.
func expect(t *testing.T, document, path, want string) {
	t.Helper()
	got := gjson.Get(document, path+"|@ugly").Raw
	if got != want {
		t.Errorf("%s is %s, want %s", path, got, want)
	}
}

func awaitFigures(h *harness.Home, want string) {
	h.T.Helper()
	harness.Eventually(h.T, "the figures "+want, func() bool {
		return gjson.Get(h.Run("status", "--json").Stdout, "lanes.#.usedPercent").Raw == want
	})
}
