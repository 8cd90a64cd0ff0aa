// Package run_test runs `brimline run` in the built executable, with stand-in programs and with real agents.
package run_test

import (
	"fmt"
	"math"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"brimline/app/host"
	"brimline/cache"
	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

// plans is a provider that charges each account, by a price that Brimline is not told.
type plans struct {
	mu   sync.Mutex
	used map[string]float64 // of the 5-hour window, by user
}

// tokensAPoint makes a window of either client's model hold a plausible sum.
const tokensAPoint = 40_000

func (p *plans) of(user string) float64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.used[user]
}

func userOf(header http.Header) string {
	if user, found := strings.CutPrefix(header.Get("Chatgpt-Account-Id"), "acct-"); found {
		return user
	}
	return strings.TrimPrefix(header.Get("Authorization"), "Bearer "+harness.Secret+".")
}

// charging makes each reply take some time, and cost its sender some points.
func (p *plans) charging(points float64, takes time.Duration, script agentcli.Script) agentcli.Script {
	return func(request agentcli.Request) agentcli.Reply {
		time.Sleep(takes)
		reply := script(request)
		reply.Input = int(points * tokensAPoint)
		p.mu.Lock()
		defer p.mu.Unlock()
		p.used[userOf(request.Header)] += points
		return reply
	}
}

// newHome signs ada in to each agent's default folder and grace in to a second one. Ada's week expires first.
func newHome(t *testing.T, ada, grace float64) (*harness.Home, *plans) {
	home := harness.NewHome(t)
	p := &plans{used: map[string]float64{"ada": ada, "grace": grace}}
	home.Configure(`{"providers": {"claude": true, "chatgpt": true}}`)
	home.SignInClaude(".claude", "ada", harness.Tomorrow())
	home.SignInClaude(".claude-b", "grace", harness.Tomorrow())
	home.SignInCodex(".codex", "ada", harness.Tomorrow())
	home.SignInCodex(".codex-b", "grace", harness.Tomorrow())
	window := harness.Used(0, 4*time.Hour)
	weeks := map[string]harness.Window{
		"ada":   harness.Used(10, 60*time.Hour),
		"grace": harness.Used(10, 100*time.Hour),
	}
	for address, reply := range map[string]func(a, b harness.Window) http.HandlerFunc{harness.ClaudeUsage: harness.ClaudeReply, harness.ChatGPTUsage: harness.ChatGPTReply} {
		home.Providers.Handle(address, func(w http.ResponseWriter, r *http.Request) {
			user := userOf(r.Header)
			reply(
				harness.Window{Percent: math.Floor(min(p.of(user), 100)), ResetsAt: window.ResetsAt},
				weeks[user],
			)(w, r)
		})
	}
	t.Cleanup(func() {
		harness.Eventually(t, "the daemon to end", func() bool {
			home.Run("guard", "disarm")
			return !cache.Open(host.Host{Environ: home.Env}).Taken(cache.RoleGuardDaemon)
		})
	})
	return home, p
}

// withStandIn puts on the PATH a `claude` and a `codex` that run their last argument as a shell line.
func withStandIn(home *harness.Home) *harness.Home {
	for _, program := range []string{"claude", "codex"} {
		home.Install(program, `for line; do :; done; eval "$line"`)
	}
	return home
}

// where is a job that prints the folder that it was given.
const where = `echo "in ${CLAUDE_CONFIG_DIR##*/}."`

func wantOn(home *harness.Home, folder string, flags ...string) {
	home.T.Helper()
	got := home.OK(
		append(append([]string{"run"}, flags...), "--", "claude", where)...)
	if got != fmt.Sprintf("in %s.\n", folder) {
		home.T.Errorf("%q ran %s", flags, got)
	}
}
