package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"brimline/app/host"
)

// codexKey is the key in the variable that the service's settings name.
func codexKey(r RunningSession, service string) string {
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

func readCodexConfig(r RunningSession) (config codexConfig) {
	data := readText(filepath.Join(r.Folder, "config.toml"))
	_ = toml.Unmarshal(data, &config) // Codex does not start with a broken one
	return config
}

func codexService(r RunningSession) string {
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

// codexContinue appends the `resume` command, whose prompt wins over an earlier one. Flags such as --sandbox are only
// accepted before it.
func codexContinue(args []string, session, prompt string) []string {
	if slices.Contains(args, "review") || slices.Contains(args, "--ephemeral") {
		return nil
	}
	var continued []string
	resumed := false
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		arg := args[i]
		switch {
		case arg == "resume" || arg == "fork":
			resumed = true
		case arg == "--last" || arg == "--all":
		case arg == "-i" || arg == "--image":
			// The session has the images, and their list would swallow the command.
			for i+1 < len(args) && !strings.HasPrefix(args[i+1], "-") {
				i++
			}
		case resumed && slices.Contains(codexResumeValues, arg) && i+1 < len(args):
			continued = append(continued, arg, args[i+1])
			i++
		case !resumed || (strings.HasPrefix(arg, "-") && arg != "-"):
			continued = append(continued, arg)
		}
	}
	return append(continued, "resume", session, prompt)
}

// codexResumeValues are the flags of `codex exec resume` that take a value.
var codexResumeValues = []string{
	"-c", "--config", "--enable", "--disable", "--env", "--remote", "--remote-auth-token-env", "-m", "--model",
	"--thread-source", "--cyber-access-program", "--output-schema", "-o", "--output-last-message",
}

func codexPolicy(h host.Host, _ string) Policy {
	var requirements struct {
		ManagedOnly bool `toml:"allow_managed_hooks_only"`
	}
	path := h.SystemPath("/etc/codex/requirements.toml")
	data, _ := os.ReadFile(path)
	_ = toml.Unmarshal(data, &requirements) // Codex does not start with a broken one
	if !requirements.ManagedOnly {
		return Policy{}
	}
	return Policy{UserHooks: describeSetting("allow_managed_hooks_only", path)}
}
