package providers_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"brimline/providers"
	"brimline/tests/harness"
)

func TestATokenGoesToItsOwnProviderAndNowhereElse(t *testing.T) {
	forEachRoute(t, func(t *testing.T, r route) {
		m := r.signedIn(t)
		before := m.files()
		s := m.only()
		equal(t, "requests while finding sign-ins", len(m.requests), 0)
		reading, problem := m.ask(s)
		equal(t, "problem", problem, nil)

		equal(t, "address", m.requests[0].URL.Host+m.requests[0].URL.Path, r.address)
		for _, request := range m.requests {
			equal(t, "origin", request.URL.Scheme+"://"+request.URL.Host, "https://"+strings.Split(r.address, "/")[0])
			equal(t, "method", request.Method, http.MethodGet)
			equal(t, "own name", strings.HasPrefix(request.UserAgent(), "Brimline/"), true)
			harness.Contains(t, fmt.Sprint(request.Header), r.token)
			harness.Lacks(t, fmt.Sprint(request.Header), "refresh", "otherhost")
			harness.Lacks(t, request.URL.String(), r.token)
		}
		harness.Lacks(t, fmt.Sprintf("%+v %+v", s, reading), r.token, m.host.Home)
		diff := cmp.Diff(before, m.files())
		if diff != "" {
			t.Errorf("files changed:\n%s", diff)
		}
	})
}

func TestALapsedTokenIsNotSentAndKeepsItsAccount(t *testing.T) {
	forEachRoute(t, func(t *testing.T, r route) {
		if r.lifetime == 0 {
			return
		}
		m := r.signedIn(t)
		live := m.only()
		m.now = m.now.Add(r.lifetime)
		equal(t, "state", state(m.only()), "expired")
		equal(t, "identity", m.only().Identity, live.Identity)
	})
}

func TestADamagedSignInIsNotSignedOut(t *testing.T) {
	forEachRoute(t, func(t *testing.T, r route) {
		m := r.signedIn(t)
		whole := m.sample(r.signIn)
		good := m.only()
		for name, damage := range map[string]func(){
			"half-written": func() { m.write(r.file, whole[:len(whole)-5]) },
			"empty":        func() { m.write(r.file, "") },
			"too large":    func() { m.write(r.file, whole+strings.Repeat(" ", 5<<20)) },
			"a pipe":       func() { harness.Must(t, syscall.Mkfifo(m.path(r.file), 0o600)) },
		} {
			m.remove(r.file)
			damage()
			s := m.only()
			equal(t, name, state(s), "unavailable")
			s.Folder.Mark = good.Folder.Mark // it stands for a sign-in that was read
			equal(t, name+" folder", s.Folder, good.Folder)
			harness.Contains(t, s.Problem.Message, s.Folder.Path)
			harness.Lacks(t, s.Problem.Message, r.token, m.host.Home)
		}
	})
}

func TestASignInSavedByAnEditorStillWorks(t *testing.T) {
	forEachRoute(t, func(t *testing.T, r route) {
		m := r.signedIn(t)
		want := m.only()
		m.write(r.file, "\ufeff"+strings.ReplaceAll(m.sample(r.signIn), "\n", "\r\n"))
		equal(t, "identity", m.only().Identity, want.Identity)
		equal(t, "token", m.only().TokenHash, want.TokenHash)
	})
}

func TestWithoutReadTokensNoTokenStoreIsOpened(t *testing.T) {
	forEachRoute(t, func(t *testing.T, r route) {
		m := r.signedIn(t)
		m.host.OS = "darwin"
		m.settings.ReadTokens = false // any Keychain call fails the test
		m.write(r.file, "reading this would make the account unavailable")
		got := state(m.only())
		if got == "askable" || got == "unavailable" {
			t.Errorf("the sign-in is %s", got)
		}
	})
}

func TestWithNothingInstalledThereIsOneAccountThatSaysWhatToDo(t *testing.T) {
	forEachRoute(t, func(t *testing.T, r route) {
		m := newMachine(t, r.id, r.now)
		s := m.only()
		equal(t, "state", state(s), "signed_out")
		equal(t, "provider", s.Provider, r.id)
		harness.Contains(t, s.Problem.Message, "to sign in")
	})
}

func TestASignInShowsThatItsToolIsInstalled(t *testing.T) {
	programs := map[string]string{
		"claude":   "claude",
		"chatgpt":  "codex",
		"gemini":   "gemini",
		"grok":     "grok",
		"cursor":   "cursor-agent",
		"copilot":  "copilot",
		"opencode": "opencode",
	}
	for id, file := range map[string]string{
		"claude": ".claude-work/.claude.json", "chatgpt": ".codex/auth.json", "gemini": ".gemini/settings.json",
		"grok": ".grok/auth.json", "cursor": cursorDatabase, "copilot": copilotDatabase,
		"kimi": ".kimi-code/config.toml", "opencode": openCodeDatabase, "pi": ".pi/agent/settings.json",
	} {
		m := newMachine(t, id, january)
		// A program in /usr/local/bin is found whatever the home.
		_, hasAgy := m.host.FindProgram("agy")
		if _, found := m.host.FindProgram(programs[id]); !found && !hasAgy {
			equal(t, id+" in an empty home", m.source().Installed(), false)
		}
		m.write(file, "")
		equal(t, id, m.source().Installed(), true)
	}
}

func TestEveryNameFindsItsOwnProvider(t *testing.T) {
	catalog := providers.All(newMachine(t, "", january).host).BuiltIn()
	want := map[string]string{
		"claude-code": "claude", "Claude Code": "claude", "codex-mcp-client": "chatgpt", "CODEX": "chatgpt",
		"gemini-cli-mcp-client": "gemini", "antigravity": "gemini", "GitHub Copilot": "copilot",
	}
	for _, p := range catalog {
		for _, name := range append([]string{p.ID, p.Handle, p.Name, p.Tool}, p.Aliases...) {
			want[name] = p.ID
		}
	}
	for name, id := range want {
		found, err := catalog.Find(name)
		harness.Must(t, err)
		equal(t, name, found.ID, id)
	}
}

// The library can also write, delete and read secrets; each of those makes Claude Code or macOS prompt.
func TestTheKeychainLibraryIsUsedForAttributesOnly(t *testing.T) {
	forbidden := []string{"AddItem", "UpdateItem", "SetReturnData", "GetGenericPassword"}
	root := harness.Root(t)
	users := 0
	harness.Must(t, fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, name), nil, parser.SkipObjectResolution)
		if err != nil || !slices.ContainsFunc(file.Imports, func(i *ast.ImportSpec) bool {
			return i.Path.Value == strconv.Quote("github.com/keybase/go-keychain")
		}) {
			return err
		}
		users++
		for node := range ast.Preorder(file) {
			if word, ok := node.(*ast.Ident); ok &&
				(slices.Contains(forbidden, word.Name) || strings.HasPrefix(word.Name, "Delete")) {
				t.Errorf("%s uses %s", name, word.Name)
			}
		}
		return nil
	}))
	equal(t, "files that import the library", users, 1)
}
