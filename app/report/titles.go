package report

import "brimline/app/usage"

// OwnFolders are the folders of a provider's own tool. There are none while the provider is off.
func (v View) OwnFolders(provider string) (folders []usage.Folder) {
	for _, account := range v.All {
		for _, folder := range account.Folders {
			if account.Provider == provider && folder.Via == nil {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}
