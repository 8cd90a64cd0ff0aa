package report

import (
	"brimline/app/agent"
	"brimline/app/usage"
)

func offAdvice(p usage.ProviderInfo) string { return p.OffAdvice() }

func unknownFolderAdvice(p usage.ProviderInfo, path string) string { return p.FolderAdvice(path) }

func reachedBy(provider string, folders []usage.Folder) bool {
	return agent.HoldsKey(provider, folders)
}
