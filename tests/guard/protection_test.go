package guard_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

// answers is what `guard status`, `status`, the MCP server and session a's status line say.
func answers(home *harness.Home) []string {
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"which_plan_has_room"}}` + "\n"
	return []string{
		home.OK("guard", "status"),
		home.Run("status").Stdout,
		home.Pipe(call, "mcp").Stdout,
		home.Pipe(`{"session_id":"a"}`, "statusline").Stdout,
	}
}

func TestArmedWithNoHookIsNotGuardedAnywhere(t *testing.T) {
	t.Parallel()
	p := newPlan(t, 91)
	p.OK("disconnect")
	for _, answer := range answers(p.Home) {
		harness.Contains(t, strings.ToLower(answer), "not guarded")
		harness.Lacks(t, answer, "paused by", "paused until", "PAUSE")
	}
	harness.Contains(t, p.OK("guard", "status", "--json"), `"protection": "not_guarded"`, `"state": "PAUSE"`)
}

func TestAPauseWithNoHookIsNeitherAnnouncedNorRecorded(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	home.OK("disconnect")
	home.Install("tell", `cat >> "$HOME/events"`)
	home.Write("events", "")
	home.Configure(`{"on_event": {"command": ["tell"]}}`)
	serve(home, harness.Used(93, time.Hour))
	told := func(words string) {
		harness.Eventually(t, words, func() bool { return strings.Contains(home.Read("events"), words) })
	}
	home.Expect(4, "guard", "arm")
	told("Claude: not guarded")
	harness.Lacks(t, home.Read("events")+home.OK("report"), "agents paused", "Held until", "held for", "Paused")

	connect(home, "claude")
	told("Claude: agents paused")
	harness.Contains(t, home.OK("report"), "Paused")
}

func TestASessionThatCallsNoHookIsNamed(t *testing.T) {
	t.Parallel()
	p := newPlan(t, 88)
	passes(p.Home, shellCall("hooked", "make"))
	logReply(p.Home, "hooked", "Has hooks")
	logReply(p.Home, "a", "Night job")
	harness.Eventually(t, "the session to be named", func() bool {
		return strings.Contains(p.OK("guard", "poll"), "Night job · shop (Claude Code) uses the plan but calls no hook")
	})
	harness.Lacks(t, p.OK("guard", "status"), "Has hooks")
	harness.Contains(t, inSession(p.Home, "a").OK("guard", "status"), "NOT GUARDED", "Restart it", "settingSources")
	for _, answer := range answers(p.Home) {
		harness.Contains(t, answer, "not guarded")
	}
	passes(p.Home, shellCall("a", "make"))
	harness.Lacks(t, p.OK("guard", "status"), "not guarded")
}

func TestADamagedArmingIsReportedEverywhere(t *testing.T) {
	t.Parallel()
	p := newPlan(t, 91)
	held := startHook(p.Home, shellCall("a", "make"))
	awaitHeld(p.Home, 1)
	p.Write(p.Data("armed.json"), `{"version":1,"all":tr`)
	held.Wait(t)
	inSession(p.Home, "b").OK("guard", "disarm") // This rewrites the file, and must not hide the loss.
	for _, answer := range append(answers(p.Home), held.Output(), passes(p.Home, shellCall("c", "make"))) {
		harness.Contains(t, answer, "armed.json was damaged")
	}
	harness.Contains(t, p.Run("doctor").Stdout, "armed.json was damaged")
	harness.Lacks(t, passes(p.Home, shellCall("c", "make")), "damaged")
	harness.Lacks(t, p.OK("guard", "arm"), "damaged")
}

func TestAGuardThatCannotReadSaysWhy(t *testing.T) {
	t.Parallel()
	p := newPlan(t, 40)
	p.Providers.Handle(harness.ClaudeUsage, harness.Reply(http.StatusUnauthorized, `{}`))
	refused := p.Run("guard", "poll").Stdout + p.OK("guard", "status")
	harness.Contains(t, refused, "UNKNOWN", "The guard cannot read Claude", "sign in")
	harness.Lacks(t, refused, ": guarded")

	tokenFree := newHome(t)
	tokenFree.Configure(`{"read_tokens":false}`)
	harness.Contains(t, tokenFree.OK("guard", "arm"), "UNKNOWN", "brimline connect claude --statusline")
}

func TestRealClaudeCodeWithoutTheUsersSettingsIsNamed(t *testing.T) {
	offline(t, func(t *testing.T) {
		p := newPlan(t, 40)
		agent := agentcli.New(p.Home, agentcli.Claude, agentcli.Steps(agentcli.Claude.Shell("true"))).OnPlan()
		agent.Run("go")
		agent.Run("go", "--setting-sources", "project")
		harness.Eventually(t, "one of the two sessions to be named", func() bool {
			return strings.Count(p.OK("guard", "poll"), "project (Claude Code) uses the plan but calls no hook") == 1
		})
	})
}
