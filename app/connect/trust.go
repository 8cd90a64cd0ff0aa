package connect

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"brimline/app/jsonc"
)

const trustHooks = "Open Codex, type /hooks and trust Brimline's hooks."

// checkTrust checks that the user has approved the hooks in Codex. Brimline never approves them itself.
func (m Machine) checkTrust(t Target, installed []hook) Check {
	p := probe{Machine: m, target: t, path: t.serverPath}
	return p.check(t.Agent.Server.File, func(d *draft) (Check, error) {
		config, err := parseTOML(d)
		if err != nil || switchedOff(config.Features.Hooks) {
			return p.disabled("features.hooks is false"), err
		}
		for _, h := range installed {
			place := fmt.Sprintf("%s:%s:%d:%d", t.Agent.Hooks.File.Name, snakeCase(h.event), h.group, h.handler)
			state, found := config.Hooks.State[t.path(place)]
			if !found {
				state = config.Hooks.State[filepath.Join(resolve(t.Folder), place)]
			}
			if switchedOff(state.Enabled) {
				return Check{Disabled, "The guard's hook is switched off in " + m.Label(t) + ".", "Open Codex, type /hooks and switch it on."}, nil
			}
			if state.TrustedHash != codexHash(h) {
				return Check{Untrusted, m.Label(t) + " skips the guard's hooks until you approve them.", trustHooks}, nil
			}
		}
		return Check{State: Connected}, nil
	})
}

// codexHash is the hash under which Codex records a hook's approval. It changes with the command.
func codexHash(h hook) string {
	message := ""
	if value := jsonc.Member(h.value, "statusMessage"); jsonc.StringOf(value) != "" {
		message = `"statusMessage":` + Quote(jsonc.StringOf(value)) + ","
	}
	canonical := fmt.Sprintf(`{"event_name":%q,"hooks":[{"async":false,"command":%s,%s"timeout":%s,"type":"command"}]}`,
		snakeCase(h.event), Quote(jsonc.StringOf(jsonc.Member(h.value, "command"))), message, jsonc.RawText(jsonc.Member(h.value, "timeout")))
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(canonical)))
}

func snakeCase(name string) string {
	var snake strings.Builder
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(r))
	}
	return snake.String()
}
