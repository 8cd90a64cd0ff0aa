// Package assets holds the files that are built into the executable.
package assets

import (
	_ "embed"
	"strings"
)

//go:embed skill.md
var guardSkill string

// GuardSkill is the SKILL.md of /usage-guard. command runs Brimline, and is
// already quoted for a shell.
func GuardSkill(command string) string {
	return strings.ReplaceAll(guardSkill, "{{command}}", command)
}
