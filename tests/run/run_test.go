// Package run_test runs `brimline run` in the built executable, with stand-in programs and with real agents.
package run_test

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"syscall"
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
	// resets has the end of each user's window. One that is missing ends at usualReset.
	resets     map[string]time.Time
	usualReset time.Time
}

// tokensAPoint makes a window of either client's model hold a plausible sum.
const tokensAPoint = 40_000

func (p *plans) of(user string) float64 { return p.window(user).Percent }

func (p *plans) window(user string) harness.Window {
	p.mu.Lock()
	defer p.mu.Unlock()
	resetsAt := cmp.Or(p.resets[user], p.usualReset)
	if !time.Now().Before(resetsAt) {
		resetsAt = resetsAt.Add(5 * time.Hour)
		p.resets[user] = resetsAt
		p.used[user] = 0
	}
	return harness.Window{Percent: p.used[user], ResetsAt: resetsAt}
}

// set gives a user's window a figure, and makes it end soon.
func (p *plans) set(user string, used float64, resetsIn time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.used[user] = used
	p.resets[user] = time.Now().Add(resetsIn).Truncate(time.Second)
}

// refusal is what each provider answers when a window is spent.
func refusal(header http.Header, resetsAt time.Time) agentcli.Reply {
	at := fmt.Sprint(resetsAt.Unix())
	if header.Get("Chatgpt-Account-Id") != "" {
		return agentcli.Reply{
			Status: http.StatusTooManyRequests,
			Text:   `{"error":{"type":"usage_limit_reached","plan_type":"plus","resets_at":` + at + `}}`,
			Header: http.Header{
				"X-Codex-Primary-Used-Percent":   {"100"},
				"X-Codex-Primary-Window-Minutes": {"300"},
				"X-Codex-Primary-Reset-At":       {at},
			},
		}
	}
	return agentcli.Reply{
		Status: http.StatusTooManyRequests,
		Text:   `{"type":"error","error":{"type":"rate_limit_error","message":"The limit is reached."}}`,
		Header: http.Header{
			"Anthropic-Ratelimit-Unified-Status":               {"rejected"},
			"Anthropic-Ratelimit-Unified-Reset":                {at},
			"Anthropic-Ratelimit-Unified-Representative-Claim": {"five_hour"},
			"X-Should-Retry":                                   {"false"},
		},
	}
}

func userOf(header http.Header) string {
	if user, found := strings.CutPrefix(header.Get("Chatgpt-Account-Id"), "acct-"); found {
		return user
	}
	return strings.TrimPrefix(header.Get("Authorization"), "Bearer "+harness.Secret+".")
}

// charging makes each reply take some time, and cost its sender some points. A spent window is refused.
func (p *plans) charging(points float64, takes time.Duration, script agentcli.Script) agentcli.Script {
	return func(request agentcli.Request) agentcli.Reply {
		window := p.window(userOf(request.Header))
		if window.Percent >= 100 {
			return refusal(request.Header, window.ResetsAt)
		}
		time.Sleep(takes)
		reply := script(request)
		reply.Input = int(points * tokensAPoint)
		p.mu.Lock()
		defer p.mu.Unlock()
		p.used[userOf(request.Header)] += points
		return reply
	}
}

func newHome(t *testing.T, ada, grace float64) (*harness.Home, *plans) {
	home := harness.NewHome(t)
	return home, signIn(home, ada, grace)
}

// signIn signs ada in to each agent's default folder and grace in to a second one. Ada's week expires first.
func signIn(home *harness.Home, ada, grace float64) *plans {
	t := home.T
	p := &plans{used: map[string]float64{"ada": ada, "grace": grace}, resets: map[string]time.Time{}}
	p.usualReset = harness.Used(0, 4*time.Hour).ResetsAt
	home.Configure(`{"providers": {"claude": true, "chatgpt": true}}`)
	home.SignInClaude(".claude", "ada", harness.Tomorrow())
	home.SignInClaude(".claude-b", "grace", harness.Tomorrow())
	home.SignInCodex(".codex", "ada", harness.Tomorrow())
	home.SignInCodex(".codex-b", "grace", harness.Tomorrow())
	weeks := map[string]harness.Window{
		"ada":   harness.Used(10, 60*time.Hour),
		"grace": harness.Used(10, 100*time.Hour),
	}
	otherWeek := harness.Used(10, 120*time.Hour)
	serve := func(address string, reply func(fiveHour, week harness.Window) http.HandlerFunc) {
		home.Providers.Handle(address, func(w http.ResponseWriter, r *http.Request) {
			user := userOf(r.Header)
			window := p.window(user)
			window.Percent = math.Floor(min(window.Percent, 100))
			reply(window, cmp.Or(weeks[user], otherWeek))(w, r)
		})
	}
	serve(harness.ClaudeUsage, harness.ClaudeReply)
	serve(harness.ChatGPTUsage, harness.ChatGPTReply)
	t.Cleanup(func() {
		harness.Eventually(t, "the daemon to end", func() bool {
			home.Run("guard", "disarm")
			return !cache.Open(host.Host{Environ: home.Env}).Taken(cache.RoleGuardDaemon)
		})
	})
	return p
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

// listed is a job as `jobs --json` gives it.
type listed struct {
	Name, Outcome, Session, Account, Agent, Reason, GoOn string
	Percent                                              *float64
	Partial, Superseded                                  bool
	ExitCode                                             *int
	Resumes, DeniedCalls, HeldSeconds                    int
	Until, EndedAt                                       time.Time
}

func jobsOf(home *harness.Home) []listed {
	home.T.Helper()
	return harness.Decode[struct{ Jobs []listed }](home.T, home.OK("jobs", "--json")).Jobs
}

// lastJob is the zero listed if there is none.
func lastJob(home *harness.Home) listed {
	home.T.Helper()
	all := append([]listed{{}}, jobsOf(home)...)
	return all[len(all)-1]
}

func awaitOutcome(home *harness.Home, outcome string) listed {
	home.T.Helper()
	seen := ""
	defer func() {
		if seen != outcome {
			home.T.Log(home.OK("jobs"))
		}
	}()
	harness.Eventually(home.T, "the job to be "+outcome, func() bool {
		seen = lastJob(home).Outcome
		return seen == outcome
	})
	return lastJob(home)
}

// signalWriter sends a signal to the process that takes the readings.
func signalWriter(home *harness.Home, signal syscall.Signal) {
	home.T.Helper()
	pid, err := strconv.Atoi(home.Read(home.Data("locks", "writer")))
	harness.Must(home.T, err)
	harness.Must(home.T, syscall.Kill(pid, signal))
}
