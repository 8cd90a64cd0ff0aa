package connect

import (
	"fmt"
	"strings"

	"brimline/app/agent"
	"brimline/app/build"
	"brimline/app/host"
	"brimline/app/shell"
)

// WritePlugIn fills a folder with a plug-in that has only the guard's hooks, for the agent's Launch.PlugInFlag.
// Unlike --settings, that flag can be repeated, so it displaces nothing of the user's.
func (m Machine) WritePlugIn(a agent.Agent, dir string) error {
	var events []string
	for _, event := range a.Hooks.Events {
		events = append(
			events,
			fmt.Sprintf("%s: [%s]", Quote(event), hookGroup(shell.Line(m.Host.Executable, "hook", a.ID)+orPass)),
		)
	}
	return host.WriteFiles(dir, map[string]string{
		".claude-plugin/plugin.json": fmt.Sprintf(`{"name": "%s-guard"}`, build.Name),
		"hooks/hooks.json":           fmt.Sprintf(`{"hooks": {%s}}`, strings.Join(events, ", ")),
	})
}

func hookGroup(line string) string {
	const group = `{"hooks": [{"type": "command", "command": %s, "timeout": %s, "statusMessage": %s}]}`
	return fmt.Sprintf(group, Quote(line), hookTimeout, Quote(holdMessage))
}
