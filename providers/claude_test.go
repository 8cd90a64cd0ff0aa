package providers_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"brimline/app/provider"
	"brimline/app/usage"
	"brimline/tests/harness"
)

func withClaude(t testing.TB) *machine {
	m := routeOf("claude").signedIn(t)
	m.write(".claude.json", m.sample("dot-claude.json"))
	return m
}

func folderStates(found []provider.SignIn) string {
	var parts []string
	for _, s := range found {
		parts = append(parts, s.Folder.Path+" "+state(s))
	}
	return strings.Join(parts, ", ")
}

func TestClaudeIdentityIsTheSameWithoutTokens(t *testing.T) {
	m := withClaude(t)
	want := usage.Identity{
		ID: usage.AccountID(
			"claude",
			"11111111-1111-4111-8111-111111111111",
			"22222222-2222-4222-8222-222222222222",
		),
		Provider:     "claude",
		Email:        "dev@example.com",
		Organization: "Example Org",
		Plan:         "Max 5x",
	}
	equal(t, "with tokens", m.only().Identity, want)
	m.settings.ReadTokens = false
	equal(t, "without", m.only().Identity, want)
	equal(t, "state", state(m.only()), "token-free")
}

func TestClaudeFolders(t *testing.T) {
	m := withClaude(t)
	m.write(".claude-work/.claude.json", `{}`)
	m.write(".claude-squad/state.json", `{}`) // another tool's
	m.write("clients/it's mine/.claude.json", `{}`)
	m.write("from-shell/.claude.json", `{}`)
	harness.Must(t, os.Symlink(m.path(".claude-work"), m.path("link")))
	m.settings.Folders["claude"] = []string{"~/clients/it's mine/", "~/link", "~/.claude", "~/typo"}
	m.setenv("CLAUDE_CONFIG_DIR=" + m.path("from-shell"))

	found := m.signIns()
	equal(
		t,
		"folders",
		folderStates(found),
		"~/.claude askable, ~/.claude-work signed_out, ~/clients/it's mine signed_out, ~/typo signed_out, "+
			"~/from-shell signed_out",
	)
	equal(t, "default", found[0].Folder.Default && !found[1].Folder.Default, true)
	equal(t, "ids differ", found[1].ID != found[2].ID, true)
	harness.Contains(t, found[2].Problem.Message, "`CLAUDE_CONFIG_DIR=~/'clients/it'\\''s mine' claude auth login`")

	m.remove(".claude")
	m.remove(".claude.json")
	equal(t, "first folder without a default one", m.signIns()[0].Folder.Path, "~/.claude-work")
}

func TestClaudeDefaultFolderSelectedByName(t *testing.T) {
	m := routeOf("claude").signedIn(t)
	m.write(".claude/.claude.json", m.sample("dot-claude.json"))
	equal(t, "email", m.only().Email, "dev@example.com")
	equal(t, "folder", m.only().Folder, usage.Folder{Path: "~/.claude", Mark: m.only().ID})
}

func TestClaudeSignInStates(t *testing.T) {
	for _, c := range []struct{ profile, credentials, want string }{
		{"dot-claude.json", "credentials-mcp-only.json", "signed_out"},
		{"dot-claude.json", "credentials-no-profile-scope.json", "not_readable"},
		{`{"primaryApiKey":"made-up"}`, "credentials-mcp-only.json", "not_readable"},
		{`{"oauthAccount":{"accountUu`, "credentials.json", "unavailable"},
		{`{"oauthAccount":null}`, "credentials.json", "askable"},
	} {
		m := newMachine(t, "claude", january)
		m.write(".claude.json", m.sample(c.profile))
		m.write(".claude/.credentials.json", m.sample(c.credentials))
		equal(t, c.profile+" "+c.credentials, state(m.only()), c.want)
		equal(t, "API key", m.only().APIKey, strings.Contains(c.profile, "ApiKey"))
	}
}

func TestClaudePlanNames(t *testing.T) {
	m := withClaude(t)
	m.write(".claude.json", `{}`)
	for fields, want := range map[string]string{
		`"subscriptionType":"max","rateLimitTier":"default_claude_max_20x"`:     "Max 20x",
		`"subscriptionType":"team","rateLimitTier":"default_claude_max_5x"`:     "Team Premium",
		`"subscriptionType":"team","rateLimitTier":"default_raven"`:             "Team",
		`"subscriptionType":"enterprise","rateLimitTier":"default_claude_zero"`: "Enterprise",
		`"subscriptionType":"pro"`: "Pro",
	} {
		m.write(".claude/.credentials.json", `{"claudeAiOauth":{"accessToken":"made-up",`+fields+`}}`)
		equal(t, fields, m.only().Plan, want)
	}
}

func TestClaudeCodesOwnCopyCountsOnlyForItsAccount(t *testing.T) {
	m := withClaude(t)
	saved := m.only().Saved[0]
	equal(
		t,
		"reading",
		m.describe(saved),
		"5h 44% to Jan 2 09:00; week 58% to Jan 5 18:00; Fable week 81% to Jan 5 18:00; wallet 18.5 of 50 USD",
	)
	equal(t, "date", saved.At, january)
	equal(t, "source", saved.Source, usage.SourceClientCopy)

	m.write(".claude.json", strings.Replace(m.sample("dot-claude.json"), "11111111-", "3-", 1))
	equal(t, "another person's copies", len(m.only().Saved), 0)
}

// overwriteUnnoticed garbles a file but keeps its size and date, which shows whether it is read again.
func (m *machine) overwriteUnnoticed(name string) {
	info, err := os.Stat(m.path(name))
	harness.Must(m.t, err)
	m.write(name, strings.Repeat("?", int(info.Size())))
	harness.Must(m.t, os.Chtimes(m.path(name), time.Time{}, info.ModTime()))
}

func TestAnUnchangedClaudeProfileIsNotReadAgain(t *testing.T) {
	m := withClaude(t)
	m.only()
	m.overwriteUnnoticed(".claude.json")
	equal(t, "email", m.only().Email, "dev@example.com")
}

func (m *machine) statusLine(input string) provider.StatusLine {
	m.t.Helper()
	line, err := m.source().(provider.StatusLineReader).ReadStatusLine(
		[]byte(strings.ReplaceAll(m.sample(input), "/home/dev", m.host.Home)),
	)
	harness.Must(m.t, err)
	return line
}

func TestClaudeStatusLine(t *testing.T) {
	m := withClaude(t)
	m.write(".claude-work/.claude.json", `{"oauthAccount":{"accountUuid":"work"}}`)
	line := m.statusLine("with-limits.json")
	equal(t, "limits", m.describe(line.Reading.Reading), "5h 42% to Jan 2 08:50; week 57% to Jan 5 18:10")
	equal(t, "folder", line.Reading.Folder, "~/.claude-work")
	equal(t, "account", line.Reading.AccountID, m.signIns()[1].ID)
	equal(t, "session", line.Session, "0441a1b7-ef0d-464c-a43e-a000dc9e36c2")

	idle := m.statusLine(strings.Replace(m.sample("with-limits.json"), "6422", "99999", 1))
	equal(t, "marker while idle", idle.Marker, line.Marker)
	first := m.statusLine("before-first-reply.json")
	equal(t, "marker changes with a reply", first.Marker != line.Marker, true)
	equal(t, "limits before a reply", len(first.Reading.Limits), 0)

	passed := m.statusLine("five-hour-reset-passed.json").Reading
	equal(t, "after a reset", m.describe(passed.Reading), "week 57% to Jan 5 18:20")
	equal(t, "default folder's account", passed.AccountID, m.signIns()[0].ID)
	absurd := m.statusLine(`{"rate_limits":{"five_hour":{"used_percentage":1779124800}}}`)
	equal(t, "absurd figures", len(absurd.Reading.Limits), 0)

	m.write(".claude-work/.claude.json", `{"oauthAccount":{"accountUuid":"work"}}`+strings.Repeat(" ", 1<<20))
	equal(t, "account, when the profile is too large to read", m.statusLine("with-limits.json").Reading.AccountID, "")

	m.provider = nil
	m.setenv("CLAUDE_CONFIG_DIR=" + m.path(".claude-other/"))
	equal(t, "folder from the variable", m.statusLine("with-limits.json").Reading.Folder, "~/.claude-other")
}

func TestClaudesProfileIsNewerThanItsToken(t *testing.T) {
	m := withClaude(t)
	for _, c := range [][3]string{
		{`"organizationRateLimitTier":"default_claude_max_20x"`, "max", "Max 20x"},
		{`"organizationType":"claude_max"`, "pro", "Max 5x"},
		{`"seatTier":"team_tier_1"`, "team", "Team Premium"},
	} {
		m.write(
			".claude/.credentials.json",
			`{"claudeAiOauth":{"accessToken":"made-up","rateLimitTier":"default_claude_max_5x",`+
				`"subscriptionType":"`+c[1]+`"}}`,
		)
		m.write(".claude.json", `{"oauthAccount":{"accountUuid":"ann",`+c[0]+`}}`)
		equal(t, c[0], m.only().Plan, c[2])
	}
	equal(t, "a premium seat", m.source().Info().PlanPrices[m.only().Plan], 125)
}
