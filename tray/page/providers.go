package page

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"brimline/app/config"
	"brimline/app/report"
	"brimline/app/setup"
	"brimline/app/usage"
)

// agyTool is the tool that run_agy runs. Its provider is offered the token-free routes.
const agyTool = "antigravity"

type providerSettings struct {
	Switch    field
	Installed bool
	Routes    *routes
	Folders   *folderList
}

// routes are the two ways to limits that no endpoint gives.
type routes struct {
	StatusLine setup.Snippet
	Command    field
}

type folderList struct {
	Paths       []string
	Add, Remove field
}

func (p providerSettings) fields() []field {
	fields := []field{p.Switch}
	if p.Routes != nil {
		fields = append(fields, p.Routes.Command)
	}
	if p.Folders != nil {
		fields = append(fields, p.Folders.Add, p.Folders.Remove)
	}
	return fields
}

func (st *state) providers() []providerSettings {
	withRoutes, _ := st.Catalog.Find(agyTool)
	var all []providerSettings
	for i, state := range report.ListProviders(st.Providers, st.Settings).Providers {
		info, found := st.Catalog[i], " was not found"
		if state.Installed {
			found = " is installed"
		}
		p := providerSettings{
			Switch: st.switchSetting("providers."+info.ID, state.Enabled, info.Name, info.Tool+found), Installed: state.Installed,
		}
		if info.ID == withRoutes.ID {
			p.Routes = st.tokenFreeRoutes()
		}
		if info.FolderVariable != "" {
			p.Folders = st.folderList(info)
		}
		all = append(all, p)
	}
	return all
}

func (st *state) tokenFreeRoutes() *routes {
	return &routes{
		StatusLine: st.command("statusline", "Use Antigravity's status line",
			"Limits arrive while you work in Antigravity. Run this once in a terminal.", "connect", agyTool, "--statusline"),
		Command: st.switchSetting("run_agy", st.Settings.RunAgy, "Run Antigravity's usage command",
			"Limits arrive even when Antigravity is closed. Brimline starts `agy` for each reading."),
	}
}

// folderList adds to and takes from the list as it is on disk, not as the browser last saw it.
func (st *state) folderList(info usage.ProviderInfo) *folderList {
	paths := st.Settings.Folders[info.ID]
	save := func(paths []string) error {
		return st.Folder.ChangeSettings(config.Change{Key: []string{"folders", info.ID}, Value: append([]string{}, paths...)})
	}
	return &folderList{
		Paths: paths,
		Add: field{
			Name: "folders." + info.ID, Label: "Extra folders", Control: controlText, Placeholder: "Add a folder’s path", Locked: st.broken != nil,
			Help: "For any `" + info.FolderVariable + "` that is not listed above.",
			apply: func(_ context.Context, typed string) error {
				if typed == "" {
					return nil
				}
				path, err := st.newFolder(typed, paths)
				if err != nil {
					return err
				}
				return save(append(slices.Clone(paths), path))
			},
		},
		Remove: field{Name: "folders." + info.ID + ".remove", Locked: st.broken != nil, apply: func(_ context.Context, path string) error {
			return save(slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return p == path }))
		}},
	}
}

// newFolder checks a path as typed, or as pasted with a file manager's quotes.
func (st *state) newFolder(typed string, listed []string) (string, error) {
	if strings.ContainsAny(typed[:1], `'"`) {
		typed = strings.Trim(typed, typed[:1])
	}
	place := func(path string) string { return filepath.Clean(st.Host.Expand(path)) }
	if !filepath.IsAbs(place(typed)) {
		return "", errors.New("enter a full path, such as ~/clients/acme")
	}
	if slices.ContainsFunc(listed, func(path string) bool { return place(path) == place(typed) }) {
		return "", errors.New("that folder is listed already")
	}
	if info, err := os.Stat(place(typed)); err != nil || !info.IsDir() {
		return "", errors.New("there is no folder at that path")
	}
	return typed, nil
}
