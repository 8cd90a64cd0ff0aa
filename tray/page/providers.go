package page

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"brimline/app/config"
	"brimline/app/report"
	"brimline/app/usage"
)

type providerSettings struct {
	Switch    field
	Installed bool
	// RoutesNote introduces StatusLines and Switches, for a provider whose limits arrive only through those.
	RoutesNote  string
	StatusLines []offer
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
			on := st.Settings.Switches[own.Key]
			p.Switches = append(p.Switches, st.switchSetting(own.Key, on, own.Label, own.Help))
		}
		if info.FolderVariable != "" {
			p.Folders = st.folderList(info)
		}
		all = append(all, p)
	}
	return all
}

// folderList adds to and takes from the list as it is on disk, not as the browser last saw it.
func (st *state) folderList(info usage.ProviderInfo) *folderList {
	paths := st.Settings.Folders[info.ID]
	save := func(paths []string) error {
		change := config.Change{Key: []string{"folders", info.ID}, Value: append([]string{}, paths...)}
		return st.Service.ChangeSetting(st.View, change)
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
				if err := st.confirmFolder(ctx, info, path); err != nil {
					return err
				}
				return save(append(slices.Clone(paths), path))
			},
		},
		Remove: field{
			Name:   "folders." + info.ID + ".remove",
			Locked: st.broken != nil,
			apply: func(_ context.Context, hash string) error {
				// The button names its folder by a hash, since a path with an address in it may be masked.
				chosen := func(path string) bool { return usage.ShortHash(path) == hash }
				return save(slices.DeleteFunc(slices.Clone(paths), chosen))
			},
		},
	}
}

// confirmFolder refuses a folder that the tool has never used, since `connect` would write into it. Adding the same
// folder a second time in a row confirms it.
func (st *state) confirmFolder(ctx context.Context, info usage.ProviderInfo, path string) error {
	attempt := info.ID + ":" + st.expandPath(path)
	previous := st.lastFolderTried.Swap(attempt)
	if previous == attempt || st.Service.IsToolFolder(ctx, st.Settings, info.ID, st.expandPath(path)) {
		return nil
	}
	return fmt.Errorf("that folder has none of %s's files. If it is the right one, add it again", info.Tool)
}

func (st *state) expandPath(path string) string { return filepath.Clean(st.Service.Host.Expand(path)) }

// newFolder checks a path as typed, or as pasted with a file manager's quotes.
func (st *state) newFolder(typed string, listed []string) (string, error) {
	if strings.ContainsAny(typed[:1], `'"`) {
		typed = strings.Trim(typed, typed[:1])
	}
	if !filepath.IsAbs(st.expandPath(typed)) {
		return "", errors.New("enter a full path, such as ~/clients/acme")
	}
	if slices.ContainsFunc(listed, func(path string) bool { return st.expandPath(path) == st.expandPath(typed) }) {
		return "", errors.New("that folder is listed already")
	}
	if info, err := os.Stat(st.expandPath(typed)); err != nil || !info.IsDir() {
		return "", errors.New("there is no folder at that path")
	}
	return typed, nil
}
