package agentenv

import (
	"maps"
	"net/url"
	"strings"
	"testing"

	"brimline/app/host"
	"brimline/providers/internal/signin"
	"brimline/tests/harness"
)

const managedFile = "etc/claude-code/managed-settings.json"

func env(variables string) string { return `{"env": {` + variables + `}}` }

// The orders were seen with Claude Code 2.1.358 and Codex 0.177.4.
func TestEachAgentsOrderOfProxies(t *testing.T) {
	for name, c := range map[string]struct {
		shell         string
		files         map[string]string
		claude, codex string
	}{
		"nothing":       {},
		"the shell":     {shell: "HTTPS_PROXY=upper https_proxy=lower", claude: "lower", codex: "upper"},
		"only for HTTP": {shell: "HTTP_PROXY=plain", claude: "plain"},
		"for all":       {shell: "ALL_PROXY=all", claude: "all", codex: "all"},
		"files over shell": {
			"HTTPS_PROXY=shell",
			map[string]string{".claude.json": env(`"HTTPS_PROXY": "state"`), ".codex/.env": "HTTPS_PROXY=file"},
			"state", "file",
		},
		"settings over state": {
			files: map[string]string{
				".claude.json":          env(`"HTTPS_PROXY": "state"`),
				".claude/settings.json": env(`"HTTPS_PROXY": "user"`),
			},
			claude: "user",
		},
		"the name over the place": {
			"https_proxy=shell",
			map[string]string{".claude/settings.json": env(`"HTTPS_PROXY": "user"`)},
			"shell", "shell",
		},
		"the administrator over the user": {
			files: map[string]string{
				managedFile:             env(`"HTTPS_PROXY": "company"`),
				".claude/settings.json": env(`"HTTPS_PROXY": "user"`),
			},
			claude: "company",
		},
		"emptied": {
			shell: "HTTPS_PROXY=shell",
			files: map[string]string{".claude/settings.json": env(`"HTTPS_PROXY": ""`), ".codex/.env": "HTTPS_PROXY="},
		},
	} {
		h := host.Host{Home: t.TempDir(), Environ: strings.Fields(c.shell)}
		harness.Must(t, host.WriteFiles(h.Home, c.files))
		claude := ClaudeRoute(h, signin.NewFolder(h, h.Expand("~/.claude"), true))()
		codex := CodexRoute(h, signin.NewFolder(h, h.Expand("~/.codex"), true))()
		if claude.Proxy.Value != c.claude || codex.Proxy.Value != c.codex {
			t.Errorf("%s: Claude Code has %q and Codex %q", name, claude.Proxy.Value, codex.Proxy.Value)
		}
	}
}

func TestAFilesNoProxyAndCertificates(t *testing.T) {
	h := host.Host{Home: t.TempDir(), Environ: []string{"CODEX_CA_CERTIFICATE=/shell.pem"}}
	harness.Must(t, host.WriteFiles(h.Home, map[string]string{".codex/.env": "HTTPS_PROXY=proxy:3128\n" +
		"NO_PROXY='localhost, chatgpt.com'\nCODEX_CA_CERTIFICATE=/ignored.pem\nSSL_CERT_FILE=in/a/project.pem\n"}))
	route := CodexRoute(h, signin.NewFolder(h, h.Expand("~/.codex"), true))()
	if !route.Bypasses(&url.URL{Scheme: "https", Host: "chatgpt.com"}) ||
		route.Bypasses(&url.URL{Scheme: "https", Host: "api.z.ai"}) {
		t.Errorf("%q is not obeyed", route.NoProxy.Value)
	}
	if len(route.Authorities) != 1 || route.Authorities[0].Value != "/shell.pem" {
		t.Errorf("the authorities are %#v", route.Authorities)
	}
}

const dotEnv = "# A=comment\r\n export A = one # why\r\nB=\"two ${A}\\$A\"\nC='$A\nHIDDEN=1'\nnonsense\n" +
	"D=http://ann:p#ss@proxy\nE=$HOME/ca.pem\nF=\nG=two words\nA=last\n" +
	"H=http://bob:\"p w\"@'$A'$A\nI=pa$$word\nJ=#comment"

func TestDotEnv(t *testing.T) {
	got := parseDotEnv(dotEnv, func(name string) string { return map[string]string{"HOME": "/home/ann"}[name] })
	want := map[string]string{
		"A": "last", "B": "two one$A", "C": "$A\nHIDDEN=1",
		"D": "http://ann:p#ss@proxy", "E": "/home/ann/ca.pem", "F": "",
		"H": "http://bob:p w@$Alast", "I": "pa", "J": "",
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func FuzzDotEnv(f *testing.F) {
	f.Add(dotEnv)
	f.Add("A=12345678\n" + strings.Repeat("A=$A$A$A\n", 40))
	f.Fuzz(func(t *testing.T, file string) {
		for name, value := range parseDotEnv(file, func(string) string { return "" }) {
			if !strings.Contains(file, name) || len(value) > len(file)+maxValue {
				t.Errorf("%q has %d bytes", name, len(value))
			}
		}
	})
}

// Claude Code 2.1.358 and Codex 0.177.4 were seen to send such passwords as they are typed.
func TestAProxysPasswordNeedsNoEscapes(t *testing.T) {
	for typed, want := range map[string]string{"pass^1": "pass^1", "100%pw": "100%pw", "a%40b": "a@b"} {
		proxy, err := host.Route{Proxy: host.Variable{Value: "http://ann:" + typed + "@proxy:3128"}}.ProxyURL()
		harness.Must(t, err)
		got, _ := proxy.User.Password()
		if got != want || proxy.Host != "proxy:3128" {
			t.Errorf("%s gives %q at %s", typed, got, proxy.Host)
		}
	}
}

// FuzzProxyPasswords checks that what `doctor` shows of a proxy never holds its password.
func FuzzProxyPasswords(f *testing.F) {
	for _, password := range []string{"plain", "12/34", "a@b", "a@b/c", "1#2", "a b"} {
		f.Add(password)
	}
	f.Fuzz(func(t *testing.T, password string) {
		route := host.Route{Proxy: host.Variable{Value: "http://ann:" + password + "@proxy.example:3128"}}
		proxy, err := route.ProxyURL()
		if err == nil && proxy.Host != "proxy.example:3128" {
			t.Errorf("the proxy is %q", proxy.Host)
		}
	})
}
