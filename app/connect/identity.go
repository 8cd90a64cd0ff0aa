package connect

import (
	"path/filepath"
	"slices"
	"strings"

	"brimline/app/build"
)

// identity tells Brimline's commands from other tools', some of which also have `hook` and `statusline`.
type identity struct {
	command string   // the path to write
	earlier []string // other paths that Brimline has had
}

func (id identity) owns(program string) bool {
	return program == id.command || slices.Contains(id.earlier, program) || strings.EqualFold(filepath.Base(program), build.Name)
}
