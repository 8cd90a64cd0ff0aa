package providers_test

import (
	"testing"

	"brimline/app/host"
	"brimline/tests/harness"
)

func TestEachCopilotTokenGoesToItsOwnSite(t *testing.T) {
	m := newMachine(t, "copilot", november)
	m.write(".config/gh/hosts.yml", `
github.com: {user: sam, oauth_token: public}
Acme.ghe.com: {user: sam, oauth_token: company}
git.acme.example: {user: sam, oauth_token: server}
elsewhere.example/a.ghe.com: {user: sam, oauth_token: path}
a.b.ghe.com: {user: sam, oauth_token: nested}
notghe.com: {user: sam, oauth_token: lookalike}
`)
	m.write(".config/github-copilot/apps.json", `{"github.com:app": {"user": "sam", "oauth_token": "editor"}}`)
	equal(t, "sent", m.sends(), []string{
		"api.github.com editor ~/.config/github-copilot",
		"api.acme.ghe.com company ~/.config/gh",
		"api.github.com public ~/.config/gh",
	})
	m.write(".copilot/session-state/one/events.jsonl", "")
	m.write(".copilot/config.json", "// managed\n"+`{"lastLoggedInUser": {"host": "https://acme.ghe.com"}}`)
	found := m.signIns()
	equal(t, "one account for each site", found[0].ID == found[2].ID && found[0].ID != found[1].ID, true)
	equal(t, "the owner of the CLI's logs", found[3].ID, found[1].ID)
}

func TestCopilotCLIsKeychainItemIsNamedAndNotOpened(t *testing.T) {
	m := newMachine(t, "copilot", november)
	m.host.OS = host.MacOS
	m.write(".copilot/config.json", `{"lastLoggedInUser": {"host": "https://acme.ghe.com", "login": "sam"}}`)
	equal(t, "state", state(m.only()), "not_readable")
	harness.Contains(t, m.only().Problem.Message, "`copilot-cli`", "`gh auth login --hostname acme.ghe.com`")
}
