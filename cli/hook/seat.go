package hook

import (
	"os"
	"path/filepath"

	"brimline/app/guard"
	"brimline/app/host"
	"brimline/app/usage"
)

// SeatOf finds the account folder that the client in this environment uses. One
// that is reached through a link gets the name under which the guard knows it.
func SeatOf(client guard.Client, known guard.Control, catalog usage.Catalog, h host.Host) guard.AccountRef {
	info, _ := catalog.Find(client.Provider)
	ref := guard.AccountRef{Provider: client.Provider}
	selected := h.Getenv(info.FolderVariable)
	if selected == "" {
		return ref
	}
	dir, _ := filepath.Abs(h.Expand(selected))
	ref.Folder = h.Abbreviate(dir)
	target, err := os.Stat(dir)
	if err != nil || known.EntryAt(ref).Account != "" {
		return ref
	}
	for _, entry := range known.Accounts {
		for _, folder := range entry.Folders {
			if other, err := os.Stat(h.Expand(folder.Path)); err == nil && entry.Provider == client.Provider && os.SameFile(target, other) {
				ref.Folder = folder.Path
			}
		}
	}
	return ref
}
