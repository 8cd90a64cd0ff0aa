package keys

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/agent"
	"brimline/app/config"
	"brimline/app/host"
	"brimline/providers/internal/field"
	"brimline/providers/internal/signin"
	"brimline/providers/internal/sqlite"
)

// OpenCodeData is the folder with the sign-ins and databases of both versions of OpenCode.
func OpenCodeData(h host.Host) signin.Folder {
	dir := h.Getenv("XDG_DATA_HOME")
	if !filepath.IsAbs(dir) {
		dir = h.Expand("~/.local/share")
	}
	return signin.NewFolder(h, filepath.Join(dir, "opencode"), true)
}

// OpenCodeIfOn is OpenCode's store, once the user has turned OpenCode on. It is for plans that have their own tools.
func OpenCodeIfOn(h host.Host, settings config.Settings) []Store {
	store := openCode(h)
	if settings.ReadTokens && settings.Providers[store.agent.Provider] {
		return []Store{store}
	}
	return nil
}

func openCode(h host.Host) Store {
	a, _ := agent.Find("opencode")
	return Store{agent: a, folder: OpenCodeData(h), read: inOpenCode}
}

// inOpenCode lays version 2's sign-ins over version 1's, and the settings over both.
func inOpenCode(ctx context.Context, h host.Host, data signin.Folder) (entries []Entry, err error) {
	byService := map[string]Entry{}
	auth, err := signin.ReadObject(data.File("auth.json"))
	if err != nil && !signin.Absent(err) {
		return nil, err
	}
	for service, stored := range auth.Map() {
		byService[service] = parseCredential(stored)
	}
	rows, err := credentials(ctx, data.File("opencode.db"))
	if err != nil && !signin.Absent(err) {
		return nil, err
	}
	for _, row := range rows {
		stored, _ := field.Object([]byte(row[1]))
		byService[row[0]] = parseCredential(stored)
	}
	for _, name := range []string{"config.json", "opencode.json", "opencode.jsonc"} {
		// Settings that cannot be read may point a key at another host, so then none is used.
		settings, err := signin.ReadJSONC(filepath.Join(openCodeSettings(h), name))
		if err != nil && !signin.Absent(err) {
			return nil, err
		}
		override(byService, settings, h)
	}
	for service, entry := range byService {
		entry.Service = service
		entries = append(entries, entry)
	}
	return entries, nil
}

// credentials lists each service's preferred row last.
func credentials(ctx context.Context, path string) ([][2]string, error) {
	tables, err := sqlite.Query(ctx, path, `SELECT name, type FROM sqlite_master WHERE name = 'credential'`)
	if len(tables) == 0 {
		return nil, err
	}
	return sqlite.Query(ctx, path, `SELECT integration_id, value FROM credential ORDER BY active IS 1, time_created`)
}

func parseCredential(stored gjson.Result) Entry {
	if stored.Get("type").Str != "oauth" {
		return Entry{Secret: stored.Get("key").Str}
	}
	return Entry{
		OAuth: true, Secret: stored.Get("access").Str, Expires: field.Unix(stored.Get("expires"), time.Millisecond),
		BaseURL: cmp.Or(stored.Get("enterpriseUrl").Str, stored.Get("metadata.enterpriseUrl").Str),
		Account: cmp.Or(stored.Get("accountId").Str, stored.Get("metadata.accountID").Str),
	}
}

func override(byService map[string]Entry, settings gjson.Result, h host.Host) {
	for _, version := range [][2]string{{"provider", "options"}, {"providers", "settings"}} {
		for service, own := range settings.Get(version[0]).Map() {
			entry := byService[service]
			options := own.Get(version[1])
			entry.BaseURL = cmp.Or(options.Get("baseURL").Str, own.Get("api").Str, entry.BaseURL)
			key := options.Get("apiKey").Str
			if key != "" && !entry.OAuth {
				entry.resolveKey(key, h)
			}
			byService[service] = entry
		}
	}
}

func openCodeSettings(h host.Host) string { return filepath.Join(h.ConfigHome(), "opencode") }

// resolveKey takes an apiKey of OpenCode's settings: the key itself, "{env:NAME}" or "{file:PATH}".
func (e *Entry) resolveKey(key string, h host.Host) {
	kind, name, _ := strings.Cut(strings.TrimSuffix(key, "}"), ":")
	e.Variable = ""
	switch kind {
	case "{env":
		e.Secret = h.Getenv(name)
		e.Variable = variableName(name)
		e.Remedy = "Put the key in a file, and write {file:PATH} for it in OpenCode's settings"
	case "{file":
		path := h.Expand(name)
		if !filepath.IsAbs(path) {
			path = filepath.Join(openCodeSettings(h), path)
		}
		content, _ := signin.ReadText(path) // OpenCode itself reports a missing file
		e.Secret = strings.TrimSpace(string(content))
	default:
		e.Secret = key
	}
}
