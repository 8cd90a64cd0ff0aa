package providers

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"brimline/tests/harness"
)

// company is a machine whose providers can be reached only through the company's proxy, with its certificate.
type company struct {
	*harness.Home
	proxy, authority string
	// blocked is the shell's proxy, which refuses everything, and strays counts the requests that went there.
	blocked string
	strays  *atomic.Int32
}

func newCompany(t *testing.T) company {
	t.Parallel()
	c := company{Home: harness.NewHome(t), strays: new(atomic.Int32)}
	for _, entry := range c.Providers.Env() {
		name, value, _ := strings.Cut(entry, "=")
		switch name {
		case "HTTPS_PROXY":
			c.proxy = strings.Replace(value, "://", "://ann:hunter2@", 1)
		case "SSL_CERT_FILE":
			c.authority = value
		}
	}
	wall := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		c.strays.Add(1)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(wall.Close)
	c.blocked = wall.URL
	c.Env = slices.DeleteFunc(c.Env, func(entry string) bool { return slices.Contains(c.Providers.Env(), entry) })
	c.Env = append(c.Env, "HTTPS_PROXY="+c.blocked)
	hours := harness.Used(12, time.Hour)
	week := harness.Used(3, 48*time.Hour)
	c.Providers.Handle(harness.ClaudeUsage, harness.ClaudeReply(hours, week))
	c.Providers.Handle(harness.ChatGPTUsage, harness.ChatGPTReply(hours, week))
	return c
}

func (c company) claudeSettings() string {
	return fmt.Sprintf(`{"env": {"HTTPS_PROXY": %q, "NODE_EXTRA_CA_CERTS": %q}}`, c.proxy, c.authority)
}

func TestEachAccountIsReadTheWayItsAgentConnects(t *testing.T) {
	c := newCompany(t)
	c.Configure(`{"providers": {"chatgpt": true, "zai": true}}`)
	c.SignInClaude(".claude", "ann", harness.Tomorrow())
	c.Write(".claude/settings.json", c.claudeSettings())
	c.SignInCodex(".codex", "ann", harness.Tomorrow())
	c.Write(".codex/.env", fmt.Sprintf("# work\r\nexport HTTPS_PROXY=%q\r\nSSL_CERT_FILE='%s'", c.proxy, c.authority))
	c.Write(".claude-zai/.claude.json", c.claudeSettings())
	c.Write(".claude-zai/settings.json", zaiSettings)
	c.Providers.Handle(zaiQuota, zaiReply(4))

	c.OK("refresh")
	expect(t, c.OK("accounts", "--json"), "accounts.#.status", `["ok","ok","ok"]`)
	doctor := c.Run("doctor", "--json").Stdout
	harness.Contains(t, doctor,
		"Requests go through the proxy "+strings.Replace(c.proxy, "ann:hunter2@", "", 1),
		"HTTPS_PROXY in ~/.claude/settings.json", "HTTPS_PROXY in ~/.codex/.env",
		"The certificates of NODE_EXTRA_CA_CERTS in ~/.claude/settings.json are trusted.")
	harness.Lacks(t, doctor+c.Read(c.Data("usage.json")), "hunter2")
	if c.strays.Load() != 0 {
		t.Errorf("%d requests went to the shell's proxy", c.strays.Load())
	}
}

func TestOnlyTheFoldersOwnFilesChooseItsRoute(t *testing.T) {
	c := newCompany(t)
	c.Configure(`{"providers": {"chatgpt": true}}`)
	c.SignInClaude(".claude", "ann", harness.Tomorrow())
	c.SignInCodex(".codex", "ann", harness.Tomorrow())
	c.SignInClaude(".claude-work", "bob", harness.Tomorrow())
	c.Write(".claude-work/settings.json", c.claudeSettings())
	// Commands run in the home folder, so these are the files of the project at hand.
	c.Write(".claude/settings.local.json", c.claudeSettings())
	c.Write(".env", "HTTPS_PROXY="+c.proxy+"\nSSL_CERT_FILE="+c.authority)

	c.Run("refresh")
	accounts := c.OK("accounts", "--json")
	expect(t, accounts, "accounts.#.status", `["unavailable","ok","unavailable"]`)
	harness.Contains(t, accounts, "the proxy of HTTPS_PROXY in the environment")
}

func TestABadRouteIsNamed(t *testing.T) {
	c := newCompany(t)
	c.SignInClaude(".claude", "ann", harness.Tomorrow())
	c.Write(".claude/settings.json",
		`{"env": {"https_proxy": "http://ann:12/hunter2@127.0.0.1:1", "NODE_EXTRA_CA_CERTS": "~/gone.pem"}}`)
	doctor := c.Run("doctor", "--json").Stdout
	harness.Contains(t, doctor, "Correct https_proxy in ~/.claude/settings.json.",
		"NODE_EXTRA_CA_CERTS in ~/.claude/settings.json cannot be used")
	harness.Lacks(t, doctor, "hunter2")
}
