package connect

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"brimline/app/build"
	"brimline/app/host"
)

// ErrTemporary means that no agent may be pointed at this executable.
var ErrTemporary = errors.New("this copy of Brimline is a temporary file, which agents would soon lose; " +
	"install it with scripts/install.sh or `go install .`, or move the app to Applications, and run that copy")

// linkFolders are where installers keep a link to the version that is installed.
var linkFolders = []string{
	"~/.local/bin",
	"/opt/homebrew/bin",
	"/usr/local/bin",
	"/home/linuxbrew/.linuxbrew/bin",
	"/usr/bin",
}

// CommandPath is the path of this executable that agents should be given. A
// link to it is preferred, because an upgrade moves the file and renews the link.
func CommandPath(h host.Host) (string, error) {
	// Linux names a running executable this way once an upgrade has replaced it.
	executable := strings.TrimSuffix(h.Executable, " (deleted)")
	if resolved, err := filepath.EvalSymlinks(executable); err == nil {
		executable = resolved
	}
	if isTemporary(executable) {
		return "", ErrTemporary
	}
	var folders []string
	for _, place := range linkFolders {
		folders = append(folders, h.Locate(place))
	}
	for _, dir := range slices.Concat(folders, filepath.SplitList(h.Getenv("PATH"))) {
		link := filepath.Join(h.Expand(dir), build.Name)
		if filepath.IsAbs(link) && sameFile(link, executable) {
			return link, nil
		}
	}
	if !utf8.ValidString(executable) || strings.ContainsFunc(executable, unicode.IsControl) {
		return "", fmt.Errorf("agents' files cannot hold the path %q; move Brimline to a plainer one", executable)
	}
	return executable, nil
}

// isTemporary recognises an executable from `go run`, in a scratch folder or the build
// cache, and a freshly downloaded app, which macOS runs from a random place.
func isTemporary(path string) bool {
	dir := filepath.Dir(path)
	inScratch := filepath.Base(dir) == "exe" && strings.Contains(dir, "/go-build")
	inCache := strings.HasSuffix(dir, "-d") && len(filepath.Base(dir)) == 64+len("-d")
	return inScratch || inCache || strings.Contains(dir, "/AppTranslocation/")
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}

// identity tells Brimline's commands from other tools', some of which also have `hook` and `statusline`.
type identity struct {
	command string   // the path to write
	earlier []string // other paths that Brimline has had
}

func (id identity) owns(program string) bool {
	return program == id.command || slices.Contains(id.earlier, program) ||
		strings.EqualFold(filepath.Base(program), build.Name)
}
