package providers_test

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"brimline/app/host"
	"brimline/app/provider"
	"brimline/tests/harness"
)

// keychain plays /usr/bin/security.
type keychain struct {
	items       map[string]keychainItem // by service
	refuses     bool
	secretReads int
}

type keychainItem struct {
	account, secret string
	modified        time.Time
}

func (m *machine) onMac() *keychain {
	k := &keychain{items: map[string]keychainItem{}}
	m.host.OS = host.MacOS
	m.setenv("USER=dev")
	m.program = func(c host.Command) (host.Output, error) {
		equal(
			m.t,
			"command",
			c.Path+" "+c.Args[0]+" "+c.Args[1],
			m.host.Home+"/usr/bin/security find-generic-password -s",
		)
		equal(m.t, "has a time-out", c.Timeout > 0, true)
		item, found := k.items[c.Args[2]]
		i := slices.Index(c.Args, "-a")
		if !found || (i >= 0 && c.Args[i+1] != item.account) {
			return host.Output{ExitCode: 44}, nil
		}
		if !slices.Contains(c.Args, "-w") {
			date := item.modified.Format("20060102150405Z")
			return host.Output{
				Stdout: fmt.Appendf(nil, "attributes:\n    \"mdat\"<timedate>=0x%X00  \"%[1]s\\000\"\n", date),
			}, nil
		}
		k.secretReads++
		if k.refuses {
			return host.Output{}, context.DeadlineExceeded
		}
		return host.Output{Stdout: []byte(item.secret + "\n")}, nil
	}
	return k
}

const claudeItem = "Claude Code-credentials"

func claudeSecret(token string) keychainItem {
	return keychainItem{
		account:  "dev",
		secret:   `{"claudeAiOauth":{"accessToken":"` + token + `"}}`,
		modified: january.Add(-time.Hour),
	}
}

func TestAKeychainSecretIsReadOnlyAfterAChange(t *testing.T) {
	m := withClaude(t)
	k := m.onMac()
	k.items[claudeItem] = claudeSecret("first")
	m.only()
	equal(t, "token", m.sent(m.only(), "Authorization"), "Bearer first")
	equal(t, "reads", k.secretReads, 1)

	for _, token := range []string{"renewed", "renewed-in-the-same-second"} {
		item := claudeSecret(token)
		item.modified = m.now
		k.items[claudeItem] = item
		equal(t, "token", m.sent(m.only(), "Authorization"), "Bearer "+token)
	}
	delete(k.items, claudeItem)
	equal(t, "the file, with no item", m.sent(m.only(), "Authorization"), "Bearer made-up-access-token")
}

func TestALapsedFileDoesNotHideTheKeychain(t *testing.T) {
	m := withClaude(t)
	m.now = m.now.Add(24 * time.Hour)
	item := claudeSecret("live")
	item.account = "another-login-name"
	item.secret = hex.EncodeToString([]byte(item.secret))
	m.onMac().items[claudeItem] = item
	equal(t, "token", m.sent(m.only(), "Authorization"), "Bearer live")
}

func TestAKeychainItemThatWasCutShortStillHasItsToken(t *testing.T) {
	m := withClaude(t)
	m.remove(".claude/.credentials.json")
	k := m.onMac()
	item := claudeSecret("whole")
	item.secret = strings.TrimSuffix(item.secret, "}") + `,"mcpOAuth":{"server":{"accessToken":"cut sho`
	k.items[claudeItem] = item
	equal(t, "token", m.sent(m.only(), "Authorization"), "Bearer whole")

	item.secret = `{"claudeAiOauth":{"accessToken":"cut sho`
	item.modified = item.modified.Add(time.Minute)
	k.items[claudeItem] = item
	equal(t, "cut within the token", state(m.only()), "unavailable")
}

func TestAKeychainThatRefusedIsAskedAgainOnlyOnRefreshOrAChange(t *testing.T) {
	m := withClaude(t)
	m.remove(".claude/.credentials.json")
	k := m.onMac()
	k.items[claudeItem] = claudeSecret("first")
	k.refuses = true
	for range 5 {
		equal(t, "state", state(m.only()), "unavailable")
		m.now = m.now.Add(time.Hour)
	}
	equal(t, "dialogs", k.secretReads, 1)
	harness.Contains(t, m.only().Problem.Message, "Always Allow", "Refresh")

	renewed := claudeSecret("second")
	renewed.modified = m.now.Add(-time.Minute)
	k.items[claudeItem] = renewed
	m.only()
	m.only()
	equal(t, "dialogs after a change", k.secretReads, 2)

	k.refuses = false
	equal(t, "state before Refresh", state(m.only()), "unavailable")
	refresh := provider.WithSearch(t.Context(), &provider.Search{UserAsked: true})
	equal(t, "state on Refresh", state(m.source().SignIns(refresh, m.settings)[0]), "askable")
}

func TestALateApprovalCountsAndHoldsUpNoOtherAccount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := withClaude(t)
		m.remove(".claude/.credentials.json")
		m.settings.Folders["claude"] = []string{"/Users/dev/.claude-work"}
		k := m.onMac()
		k.items[claudeItem] = claudeSecret("personal")
		k.items[claudeItem+"-4298c2ba"] = claudeSecret("work")
		const answeredAfter = 3 * time.Minute
		security := m.program
		m.program = func(c host.Command) (host.Output, error) {
			if c.Args[2] == claudeItem && slices.Contains(c.Args, "-w") {
				time.Sleep(answeredAfter)
				equal(t, "still waiting", c.Timeout > answeredAfter, true)
			}
			return security(c)
		}
		answered := make(chan struct{})
		began := time.Now()
		states := func() string {
			search := &provider.Search{Again: func() { close(answered) }}
			found := m.source().SignIns(provider.WithSearch(t.Context(), search), m.settings)
			return state(found[0]) + " " + state(found[1])
		}
		equal(t, "with the dialog up", states()+", "+states(), "unavailable askable, unavailable askable")
		equal(t, "held up for", time.Since(began), 2*time.Second)
		<-answered
		equal(t, "once allowed", states(), "askable askable")
		equal(t, "reads", k.secretReads, 2)
	})
}

func TestClaudeKeychainItemsFollowTheFoldersSpelling(t *testing.T) {
	for _, c := range []struct{ folder, suffix, spelling string }{
		{"/Users/dev/.claude-work", "4298c2ba", ""},
		{"/Users/dev/.claude-work", "930ebc13", "/Users/dev/.claude-work/"},
		{"/Users/zoe\u0301/.claude-work", "439f497b", ""},
	} {
		m := withClaude(t)
		m.settings.Folders["claude"] = []string{c.folder}
		k := m.onMac()
		k.items[claudeItem] = claudeSecret("personal")
		equal(t, "without an item of its own", state(m.signIns()[1]), "signed_out")
		k.items[claudeItem+"-"+c.suffix] = claudeSecret("work")
		equal(t, c.suffix, m.sent(m.signIns()[1], "Authorization"), "Bearer work")
		equal(t, "spelling", m.signIns()[1].Folder.Spelling, c.spelling)
	}
}

func TestClaudesMovedCredentialStore(t *testing.T) {
	m := withClaude(t)
	m.setenv("CLAUDE_SECURESTORAGE_CONFIG_DIR=/Users/dev/.claude")
	m.onMac().items[claudeItem+"-c6b08108"] = claudeSecret("moved")
	equal(t, "token", m.sent(m.only(), "Authorization"), "Bearer moved")
	equal(t, "spelling", m.only().Folder.Spelling, "")
}

func TestCodexInTheKeychain(t *testing.T) {
	m := newMachine(t, "chatgpt", january)
	k := m.onMac()
	account := fmt.Sprintf("cli|%x", sha256.Sum256([]byte(m.path(".codex"))))[:len("cli|")+16]
	k.items["Codex Auth"] = keychainItem{account: account, secret: m.sample("auth-chatgpt.json")}
	for store, want := range map[string]string{"keyring": "askable", "auto": "askable", "file": "signed_out"} {
		m.write(".codex/config.toml", `cli_auth_credentials_store = "`+store+`"`)
		equal(t, store, state(m.only()), want)
	}
}

func TestCursorAndGHInTheKeychain(t *testing.T) {
	m := newMachine(t, "cursor", november)
	m.onMac().items["cursor-access-token"] = keychainItem{secret: harness.JWT(`{"sub":"auth0|someone_else"}`)}
	m.writeDatabase(strings.Replace(cursorDatabase, ".config", "Library/Application Support", 1), m.sample("state.sql"))
	found := m.signIns()
	equal(t, "folders", folderStates(found), "~/Library/Application Support/Cursor askable, ~/.cursor askable")
	equal(t, "two accounts", found[0].ID != found[1].ID, true)

	m = newMachine(t, "copilot", november)
	m.onMac().items["gh:github.com"] = keychainItem{account: "sam-sample", secret: m.sample("gh-keychain-value.txt")}
	m.write(".config/gh/hosts.yml", m.sample("gh-hosts-keyring.yml"))
	equal(t, "token", m.sent(m.only(), "Authorization"), "token gho_SAMPLEkeychain")
}
