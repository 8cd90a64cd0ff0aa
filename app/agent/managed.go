package agent

import (
	"encoding/json"
	"github.com/bitrise-io/go-plist"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"brimline/app/host"
	"brimline/app/text"
)

// ManagedFile is one file of the settings that an administrator has given Claude Code.
type ManagedFile struct {
	Path string
	gjson.Result
}

// ClaudeManagedSettings lists the managed settings in force for a folder of Claude Code, weakest first. Only one source
// counts: the organization's server, whose settings the folder has a copy of, then a Mac's profile, then files.
func ClaudeManagedSettings(h host.Host, folder string) []ManagedFile {
	fromServer := readManaged(filepath.Join(folder, "remote-settings.json"))
	if len(fromServer) > 0 {
		return fromServer
	}
	dir := "/etc/claude-code"
	if h.OS == host.MacOS {
		profile := readProfile(h)
		if len(profile) > 0 {
			return profile
		}
		dir = "/Library/Application Support/ClaudeCode"
	}
	dir = h.SystemPath(dir)
	dropIns, _ := filepath.Glob(filepath.Join(dir, "managed-settings.d", "[^.]*.json")) // the pattern is valid
	return readManaged(slices.Concat([]string{filepath.Join(dir, "managed-settings.json")}, dropIns)...)
}

// readProfile reads the settings that device management installed on a Mac, for this user or else for all.
func readProfile(h host.Host) []ManagedFile {
	for _, user := range []string{h.Getenv("USER"), ""} {
		path := h.SystemPath(filepath.Join("/Library/Managed Preferences", user, "com.anthropic.claudecode.plist"))
		data, _ := os.ReadFile(path)
		var settings map[string]any
		if _, err := plist.Unmarshal(data, &settings); err == nil && len(settings) > 0 {
			asJSON, _ := json.Marshal(settings) // what JSON cannot hold is no setting of Claude Code's
			return []ManagedFile{{path, gjson.ParseBytes(asJSON)}}
		}
	}
	return nil
}

// readManaged leaves out the files that are missing or hold no setting.
func readManaged(paths ...string) (files []ManagedFile) {
	for _, path := range paths {
		settings := readSettings(path)
		if len(settings.Map()) > 0 {
			files = append(files, ManagedFile{path, settings})
		}
	}
	return files
}

func readSettings(path string) gjson.Result { return gjson.ParseBytes(readText(path)) }

// readText gives nothing for a file that cannot be read. Opening a pipe could block for ever, so that is not tried.
func readText(path string) []byte {
	const maxSettings = 4 << 20
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxSettings {
		return nil
	}
	data, _ := os.ReadFile(path)
	data, _ = text.Decode(data)
	return data
}
