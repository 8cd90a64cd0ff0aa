package page

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"brimline/app/agent"
	"brimline/app/config"
	"brimline/app/report"
	"brimline/app/setup/connect"
	"brimline/app/usage"
)

type providerSettings struct {
	Switch    field
	Installed bool
	// RoutesNote introduces StatusLines and Switches, where limits arrive only by those.
	RoutesNote  string
	StatusLines []connect.Snippet
	Switches    []field
	Folders     *folderList
}

type folderList struct {
	Paths       []string
	Add, Remove field
}

func (p providerSettings) fields() []field {
	fields := append([]field{p.Switch}, p.Switches...)
	if p.Folders != nil {
		fields = append(fields, p.Folders.Add, p.Folders.Remove)
	}
	return fields
}

func (st *state) providers() []providerSettings {
	var all []providerSettings
	for i, state := range report.ListProviders(st.Service.Providers, st.Settings).Providers {
		info := st.Catalog[i]
		found := " was not found"
		if state.Installed {
			found = " is installed"
		}
		p := providerSettings{
			Switch:    st.switchSetting("providers."+info.ID, state.Enabled, info.FullName(), info.Tool+found),
			Installed: state.Installed,
		}
		p.RoutesNote = info.RoutesNote
		if p.RoutesNote != "" {
			p.StatusLines = st.statusLineOffers(info)
		}
		for _, own := range info.Switches {
			p.Switches = append(
				p.Switches,
				st.switchSetting(own.Key, st.Settings.Switches[own.Key], own.Label, own.Help),
			)
		}
		if info.FolderVariable != "" {
			p.Folders = st.folderList(info)
		}
		all = append(all, p)
	}
	return all
}

func (st *state) statusLineOffers(info usage.ProviderInfo) (offers []connect.Snippet) {
	for _, a := range agent.All() {
		if a.Provider == info.ID && a.HasStatusLine() {
			offers = append(offers, st.command(
				"statusline-"+a.ID,
				"Use "+a.Name+"'s status line",
				"Limits arrive while you work in "+a.Name+". Run this once in a terminal.",
				"connect",
				a.ID,
				"--statusline",
			))
		}
	}
	return offers
}

// folderList adds to and takes from the list as it is on disk, not as the browser last saw it.
func (st *state) folderList(info usage.ProviderInfo) *folderList {
	paths := st.Settings.Folders[info.ID]
	save := func(paths []string) error {
		return st.Service.ChangeSetting(
			st.View,
			config.Change{Key: []string{"folders", info.ID}, Value: append([]string{}, paths...)},
		)
	}
	return &folderList{
		Paths: paths,
		Add: field{
			Name:        "folders." + info.ID,
			Label:       "Extra folders",
			Control:     controlText,
			Placeholder: "Add a folder’s path",
			Locked:      st.broken != nil,
			Help:        "For any `" + info.FolderVariable + "` that is not listed above.",
			apply: func(ctx context.Context, typed string) error {
				if typed == "" {
					return nil
				}
				path, err := st.newFolder(typed, paths)
				if err != nil {
					return err
				}
				if err := st.questionFolder(ctx, info, path); err != nil {
					return err
				}
				return save(append(slices.Clone(paths), path))
			},
		},
		Remove: field{
			Name:   "folders." + info.ID + ".remove",
			Locked: st.broken != nil,
			apply: func(_ context.Context, path string) error {
				return save(slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return p == path }))
			},
		},
	}
}

// questionFolder refuses, the first time, a folder that the tool has not used, since `connect` would write into it.
func (st *state) questionFolder(ctx context.Context, info usage.ProviderInfo, path string) error {
	asked := info.ID + ":" + st.place(path)
	before := st.questioned.Swap(asked)
	if before == asked ||
		st.Service.IsToolFolder(ctx, st.Settings, info.ID, st.place(path)) {
		return nil
	}
	return fmt.Errorf("that folder has none of %s's files. If it is the right one, add it again", info.Tool)
}

func (st *state) place(path string) string { return filepath.Clean(st.Service.Host.Expand(path)) }

// newFolder checks a path as typed, or as pasted with a file manager's quotes.
func (st *state) newFolder(typed string, listed []string) (string, error) {
	if strings.ContainsAny(typed[:1], `'"`) {
		typed = strings.Trim(typed, typed[:1])
	}
	if !filepath.IsAbs(st.place(typed)) {
		return "", errors.New("enter a full path, such as ~/clients/acme")
	}
	if slices.ContainsFunc(listed, func(path string) bool { return st.place(path) == st.place(typed) }) {
		return "", errors.New("that folder is listed already")
	}
	if info, err := os.Stat(st.place(typed)); err != nil || !info.IsDir() {
		return "", errors.New("there is no folder at that path")
	}
	return typed, nil
}
