package agent

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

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

// describeSetting gives only the file's name, which tells an administrator where to look and survives the hiding of
// paths in bug reports.
func describeSetting(setting, path string) string {
	return fmt.Sprintf("%s in %s", setting, filepath.Base(path))
}
