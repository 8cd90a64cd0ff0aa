package agent

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"brimline/app/host"
	"brimline/app/text"
	"brimline/app/usage"
)

// Run is what can be seen of one running session, from a hook or a command of its own.
type Run struct {
	Host host.Host
	// Folder is the agent's folder, in full. Log is the path of the session's log, or "".
	Folder, Log string
}

// The services that have no name. The colon keeps them apart from a host, and from an agent's name for a service.
const (
	// ServiceKey is an API key at the agent's own maker.
	ServiceKey = ":key"
	// ServiceToken is a sign-in from the environment, whose account is not known.
	ServiceToken = ":token"
	// ServiceUnknown is that of an agent with no plan of its own, where it does not say which it uses.
	ServiceUnknown = ":unknown"
)

// ServiceName is a usage.AccountRef.Service as it stands in a sentence.
func ServiceName(service string) string {
	switch service {
	case ServiceKey:
		return "API key"
	case ServiceToken:
		return "a token of its own"
	case ServiceUnknown:
		return "an unknown provider"
	}
	return text.Name(service)
}

// withService adds to a reference what the session uses in place of its folder's plan, and with which key.
func (a Agent) withService(ref usage.AccountRef, r Run) usage.AccountRef {
	service := a.Service(r)
	ref.Service = text.Name(service)
	if service == "" || service == ServiceKey || a.Key == nil {
		return ref
	}
	key := strings.TrimSpace(a.Key(r, service))
	if key != "" {
		ref.Key = usage.ShortHash(key)
	}
	return ref
}

// openCodeService is set by the guard's plug-in.
func openCodeService(r Run) string { return cmp.Or(r.Host.Getenv("BRIMLINE_SERVICE"), ServiceUnknown) }

func claudeUnattended(r Run) bool {
	return r.Host.Getenv("CLAUDE_CODE_SESSION_ATTENDED") == "0" || r.Host.Getenv("CLAUDE_CODE_ENTRYPOINT") == "sdk-cli"
}

// claudeService follows Claude Code's order: a cloud, a token or key, then the sign-in, which is the plan's also behind
// a proxy.
func claudeService(r Run) string {
	clouds := []string{"BEDROCK", "VERTEX", "FOUNDRY", "ANTHROPIC_AWS", "ANTHROPIC_GOOGLE_CLOUD", "MANTLE"}
	for _, cloud := range clouds {
		if slices.Contains(
			[]string{"1", "true", "yes", "on"},
			strings.ToLower(r.Host.Getenv("CLAUDE_CODE_USE_"+cloud)),
		) {
			return strings.ToLower(cloud)
		}
	}
	settings, _ := os.ReadFile(filepath.Join(r.Folder, claudeSettings.Name))
	if r.Host.Getenv("ANTHROPIC_AUTH_TOKEN") == "" && !claudeUsesKey(r) &&
		gjson.GetBytes(settings, "apiKeyHelper").Str == "" {
		if claudeOnToken(r) {
			return ServiceToken
		}
		return ""
	}
	if endpoint, err := url.Parse(r.Host.Getenv("ANTHROPIC_BASE_URL")); err == nil && endpoint.Hostname() != "" {
		return endpoint.Hostname()
	}
	return ServiceKey
}

// claudeKey is the key that a session sends to another endpoint. Claude Code hands its own environment to hooks.
func claudeKey(r Run, _ string) string {
	return cmp.Or(r.Host.Getenv("ANTHROPIC_AUTH_TOKEN"), r.Host.Getenv("ANTHROPIC_API_KEY"))
}

// claudeUsesKey is false for a key that the user declined in a terminal session. Claude Code records a key by its last
// 20 characters.
func claudeUsesKey(r Run) bool {
	key := strings.TrimSpace(r.Host.Getenv("ANTHROPIC_API_KEY"))
	if key == "" || claudeUnattended(r) {
		return key != ""
	}
	declined := gjson.GetBytes(claudeState(r), "customApiKeyResponses.rejected").Array()
	return !slices.ContainsFunc(declined, func(end gjson.Result) bool { return end.Str == key[max(len(key)-20, 0):] })
}

func claudeState(r Run) []byte {
	dir := r.Folder
	if r.Host.Getenv("CLAUDE_CONFIG_DIR") == "" {
		dir = r.Host.Home
	}
	state, _ := os.ReadFile(filepath.Join(dir, ".claude.json"))
	return state
}

// codexKey is the key in the variable that the service's settings name.
func codexKey(r Run, service string) string {
	return r.Host.Getenv(readCodexConfig(r).Providers[service].KeyVariable)
}

// codexConfig is the part of config.toml that says where requests go.
type codexConfig struct {
	Provider  string `toml:"model_provider"`
	Providers map[string]struct {
		UsesSignIn  bool   `toml:"requires_openai_auth"`
		KeyVariable string `toml:"env_key"`
	} `toml:"model_providers"`
}

func readCodexConfig(r Run) (config codexConfig) {
	data, _ := os.ReadFile(filepath.Join(r.Folder, "config.toml"))
	_ = toml.Unmarshal(data, &config) // Codex does not start with a broken one
	return config
}

func codexService(r Run) string {
	const own = "openai"
	name := codexProvider(r)
	var config codexConfig
	if name != own {
		config = readCodexConfig(r)
	}
	name = cmp.Or(name, config.Provider, own)
	switch {
	case name != own && !config.Providers[name].UsesSignIn:
		return name
	case r.Host.Getenv("CODEX_API_KEY") != "" && codexUnattended(r): // only `codex exec` takes it
		return ServiceKey
	}
	return ""
}
