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

// claudeContinue puts the new prompt first, because Claude Code reads only the first. The old one then needs no
// finding among the flags' values.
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
			listsHooks := slices.ContainsFunc(
				value.Array(),
				func(item gjson.Result) bool { return item.Str == "hooks" },
			)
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
