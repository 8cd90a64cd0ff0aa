package agent

import (
	"fmt"
	"path/filepath"

	"brimline/app/host"
)

// Policy is what an administrator's settings forbid an agent. Each field names the setting that forbids it, or is "".
type Policy struct {
	// UserHooks are those in the user's own files. PlugInHooks are those of a plug-in that is loaded for one process.
	UserHooks, PlugInHooks string
}

// PolicyIn is the policy for the agent in a folder.
func (a Agent) PolicyIn(h host.Host, folder string) Policy {
	if a.Hooks.Policy == nil {
		return Policy{}
	}
	return a.Hooks.Policy(h, folder)
}

// describeSetting gives only the file's name, which tells an administrator where to look and survives the hiding of
// paths in bug reports.
func describeSetting(setting, path string) string {
	return fmt.Sprintf("%s in %s", setting, filepath.Base(path))
}
