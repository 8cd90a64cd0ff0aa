package agent

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"brimline/app/host"
)

var claudeClouds = []string{
	"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY", "CLAUDE_CODE_USE_ANTHROPIC_AWS",
	"CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD", "CLAUDE_CODE_USE_MANTLE",
}

// claudeServiceVariables leaves out CLAUDE_CODE_OAUTH_TOKEN, which may well be a token of the folder's own plan.
var claudeServiceVariables = slices.Concat(
	[]string{"ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"},
	claudeClouds,
)

func claudeEnviron(folder string) (environ []string) {
	for name, value := range readSettings(filepath.Join(folder, claudeSettings.Name)).Get("env").Map() {
		environ = append(environ, name+"="+value.String())
	}
	return environ
}

func claudeUnattended(r RunningSession) bool {
	return r.Host.Getenv("CLAUDE_CODE_SESSION_ATTENDED") == "0" || r.Host.Getenv("CLAUDE_CODE_ENTRYPOINT") == "sdk-cli"
}

// claudeService finds what a session sends its requests to, in Claude Code's own order: a cloud, then a token or key,
// then the folder's sign-in. The sign-in gives "", because it uses the plan even behind a proxy.
func claudeService(r RunningSession) string {
	for _, cloud := range claudeClouds {
		value := strings.ToLower(r.Host.Getenv(cloud))
		if slices.Contains([]string{"1", "true", "yes", "on"}, value) {
			return strings.ToLower(strings.TrimPrefix(cloud, "CLAUDE_CODE_USE_"))
		}
	}
	settings := readSettings(filepath.Join(r.Folder, claudeSettings.Name))
	if r.Host.Getenv("ANTHROPIC_AUTH_TOKEN") == "" && !claudeUsesKey(r) &&
		settings.Get("apiKeyHelper").Str == "" {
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
func claudeKey(r RunningSession, _ string) string {
	return cmp.Or(r.Host.Getenv("ANTHROPIC_AUTH_TOKEN"), r.Host.Getenv("ANTHROPIC_API_KEY"))
}

// claudeUsesKey reports whether the session uses ANTHROPIC_API_KEY. An interactive session does not if the user has
// declined that key. Claude Code records a declined key by its last 20 characters.
func claudeUsesKey(r RunningSession) bool {
	key := strings.TrimSpace(r.Host.Getenv("ANTHROPIC_API_KEY"))
	if key == "" || claudeUnattended(r) {
		return key != ""
	}
	declined := gjson.GetBytes(claudeState(r), "customApiKeyResponses.rejected").Array()
	return !slices.ContainsFunc(declined, func(end gjson.Result) bool { return end.Str == key[max(len(key)-20, 0):] })
}

func claudeState(r RunningSession) []byte {
	dir := r.Folder
	if r.Host.Getenv("CLAUDE_CONFIG_DIR") == "" {
		dir = r.Host.Home
	}
	state, _ := os.ReadFile(filepath.Join(dir, ".claude.json"))
	return state
}

// claudeContinue returns the arguments that resume a session with a new prompt. Claude Code reads only the first
// prompt, so the new one goes first, and the old one need not be found and removed.
func claudeContinue(args []string, session, prompt string) []string {
	impossible, _ := FindFlag(args, []string{"--input-format", "--no-session-persistence"})
	if impossible != "" {
		return nil
	}
	continued := []string{prompt, "--resume", session}
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		name, _, hasValue := strings.Cut(args[i], "=")
		switch name {
		case "--continue", "-c", "--fork-session":
		case "--resume", "-r", "--from-pr", "--session-id":
			if !hasValue && i+1 < len(args) && !strings.HasPrefix(args[i+1], "-") {
				i++
			}
		default:
			continued = append(continued, args[i])
		}
	}
	return continued
}

// claudePointsElsewhere reports whether a folder's settings name an endpoint. Any settings.json would not do, since
// plug-ins keep one in folders such as ~/.claude-mem.
func claudePointsElsewhere(folder string) bool {
	return readSettings(filepath.Join(folder, claudeSettings.Name)).Get("env.ANTHROPIC_BASE_URL").Str != ""
}

func claudePolicy(h host.Host, folder string) Policy {
	files := ClaudeManagedSettings(h, folder)
	forbids := func(setting string) string {
		for _, file := range slices.Backward(files) {
			value := file.Get(setting)
			// strictPluginOnlyCustomization may list what it covers.
			listsHooks := slices.ContainsFunc(value.Array(), func(item gjson.Result) bool {
				return item.Str == "hooks"
			})
			if value.Type == gjson.True || listsHooks {
				return describeSetting(setting, file.Path)
			}
			if value.Type == gjson.False {
				break
			}
		}
		return ""
	}
	all := cmp.Or(forbids("disableAllHooks"), forbids("allowManagedHooksOnly"))
	return Policy{
		UserHooks:   cmp.Or(all, forbids("strictPluginOnlyCustomization")),
		PlugInHooks: cmp.Or(all, forbids("disableSideloadFlags")),
	}
}
