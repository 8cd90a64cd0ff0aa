package connect

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"brimline/app/agent"
	"brimline/app/build"
	"brimline/app/shell"
)

// WritePlugIn fills a folder with a plug-in that has only the guard's hooks, for the agent's Launch.PlugInFlag.
// Unlike --settings, that flag can be repeated, so it displaces nothing of the user's.
func (m Machine) WritePlugIn(a agent.Agent, dir string) error {
	var events []string
	for _, event := range a.Hooks.Events {
		events = append(events, fmt.Sprintf("%s: [%s]", Quote(event), hookGroup(shell.Line(m.Host.Executable, "hook", a.ID)+orPass)))
	}
	for name, content := range map[string]string{
		".claude-plugin/plugin.json": fmt.Sprintf(`{"name": "%s-guard"}`, build.Name),
		"hooks/hooks.json":           fmt.Sprintf(`{"hooks": {%s}}`, strings.Join(events, ", ")),
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func hookGroup(line string) string {
	return fmt.Sprintf(`{"hooks": [{"type": "command", "command": %s, "timeout": %s}]}`, Quote(line), hookTimeout)
}
