package host

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Exists reports whether there is a file or folder at the path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// SiblingFolders lists the folders such as ~/.claude-work that people keep
// beside an agent's default one. Holding one of the marks sets them apart from other tools' folders.
func (h Host) SiblingFolders(defaultName string, marks []string) []string {
	if len(marks) == 0 {
		return nil
	}
	var folders []string
	entries, _ := os.ReadDir(h.Home)
	for _, entry := range entries {
		folder := filepath.Join(h.Home, entry.Name())
		marked := func(mark string) bool { return Exists(filepath.Join(folder, mark)) }
		if strings.HasPrefix(entry.Name(), defaultName+"-") && slices.ContainsFunc(marks, marked) {
			folders = append(folders, folder)
		}
	}
	return folders
}
