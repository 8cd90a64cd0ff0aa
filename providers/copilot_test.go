package providers_test

import (
	"strings"
	"testing"

	"brimline/tests/harness"
)

const copilotDatabase = ".config/github-copilot/auth.db"

func TestCopilotTokensAreOneAccountInOrder(t *testing.T) {
	m := routeOf("copilot").signedIn(t)
	m.writeDatabase(copilotDatabase, m.sample("auth.sql"))
	m.write(
		".config/github-copilot/hosts.json",
		`{"github.com":{"oauth_token":"ghu_SAMPLEeditor"},"github.com.corp.example":{"oauth_token":"no"}}`,
	)
	m.write("gh/hosts.yml", m.sample("gh-hosts.yml"))
	m.setenv("GH_CONFIG_DIR=" + m.path("gh"))
	var sent []string
	for _, s := range m.signIns() {
		sent = append(sent, m.sent(s, "Authorization"))
		equal(t, "id", s.ID, m.signIns()[0].ID)
	}
	equal(
		t,
		"tokens",
		strings.Join(sent, ", "),
		"token ghu_SAMPLEdatabase, token ghu_SAMPLEeditor, token gho_SAMPLEghfile",
	)
	reading, _ := m.ask(m.signIns()[0])
	equal(t, "name", reading.Email, "sam-sample")
}

func TestCopilotSignInsThatCannotBeRead(t *testing.T) {
	m := newMachine(t, "copilot", november)
	m.writeDatabase(copilotDatabase, m.sample("auth.sql")+"DELETE FROM oauth_tokens WHERE token_id = 1;")
	equal(t, "encrypted", state(m.only()), "not_readable")
	m.remove(copilotDatabase)
	m.write(".config/gh/hosts.yml", m.sample("gh-hosts-keyring.yml"))
	equal(t, "in Linux's keyring", state(m.only()), "not_readable")
	m.write(".config/gh/hosts.yml", "github.com:\n\toauth_token: gho_SAMPLE")
	equal(t, "damaged", state(m.only()), "unavailable")
	harness.Lacks(t, m.only().Problem.Message, "gho_")
	m.write(".config/gh/hosts.yml", "")
	equal(t, "half-written", state(m.only()), "unavailable")
	m.write(".config/gh/hosts.yml", "{}\n")
	equal(t, "after gh auth logout", state(m.only()), "signed_out")
}

func TestCopilotCountsASeatsCredits(t *testing.T) {
	r := routeOf("copilot")
	m := r.signedIn(t)
	m.serve(r.address, m.sample("user-business.json"))
	reading, _ := m.ask(m.only())
	harness.Contains(t, reading.Note, "1840 credits")
}

func TestAnotherGitHubUserIsAnotherAccount(t *testing.T) {
	m := newMachine(t, "copilot", november)
	idOf := func(user, token string) string {
		m.write(".config/gh/hosts.yml", "github.com:\n  user: "+user+"\n  oauth_token: "+token+"\n")
		return m.only().ID
	}
	equal(t, "after a new token", idOf("sam", "one"), idOf("sam", "two"))
	equal(t, "after a new user", idOf("sam", "one") != idOf("kim", "two"), true)
	m.write(".config/github-copilot/apps.json", `{"github.com:app":{"user":"earlier","oauth_token":"stale"}}`)
	m.write(".config/gh/hosts.yml", "github.com:\n  user: sam\n  oauth_token: one\n")
	sam := m.signIns()[0].ID
	m.write(".config/gh/hosts.yml", "github.com:\n  user: kim\n  oauth_token: two\n")
	equal(t, "behind a left-over token", m.signIns()[0].ID != sam, true)
}
