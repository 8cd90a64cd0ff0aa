package limits

import (
	"net/http"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/tests/harness"
)

// withClaudeAndCodex has read both plans. Claude has used 37% and 62%, and Codex 4% and 12%.
func withClaudeAndCodex(t *testing.T) *harness.Home {
	h := harness.NewHome(t)
	h.SignInClaude(".claude", "dev", harness.Tomorrow())
	h.SignInCodex(".codex", "dev", harness.Tomorrow())
	claude := harness.ClaudeReply(harness.Used(37, 2*time.Hour), harness.Used(62, 50*time.Hour))
	codex := harness.ChatGPTReply(harness.Used(4, time.Hour), harness.Used(12, 80*time.Hour))
	h.ServeClaude(map[string]http.HandlerFunc{"dev": claude})
	h.Providers.Handle(harness.ChatGPTUsage, codex)
	h.OK("setup", "--yes")
	return h
}

func TestBestTakesAProviderAsLaneDoes(t *testing.T) {
	t.Parallel()
	h := withClaudeAndCodex(t)
	harness.Contains(t, h.OK("best", "claude"), "Claude", "62%")
	harness.Contains(t, h.OK("best", "codex"), "Codex", "12%")
	harness.Contains(t, h.Expect(2, "best", "clod").Stderr, `"clod"`)
	harness.Contains(t, h.Expect(2, "best", "claude", "--provider", "codex").Stderr, "once")

	h.OK("providers", "off", "claude")
	h.OK("refresh")
	harness.Contains(t, h.OK("best"), "Codex")
	harness.Lacks(t, h.OK("best", "--help"), "default claude")
}

func TestALabelWithAJoinedEmojiIsShownAsTyped(t *testing.T) {
	t.Parallel()
	const label = "👩\u200d💻"
	h := withClaudeAndCodex(t)
	id := gjson.Get(h.OK("accounts", "--json"), "accounts.0.id").Str
	h.OK("config", "set", "accounts."+id+".label", label)
	harness.Contains(t, h.OK("status"), label)
	harness.Contains(t, h.OK("lane", "claude"), label)
	harness.Contains(t, gjson.Get(h.OK("accounts", "--json"), "accounts.0.label").Str, label)
}

func TestHelpOpensWithFiveCommands(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	var named []string
	for _, line := range regexp.MustCompile(`(?m)^  brimline (\w+)`).FindAllStringSubmatch(h.OK("--help"), -1) {
		named = append(named, line[1])
		h.OK(line[1], "--help")
	}
	if !slices.Equal(named, []string{"setup", "status", "connect", "guard", "breakdown"}) {
		t.Errorf("it names %q", named)
	}
}
