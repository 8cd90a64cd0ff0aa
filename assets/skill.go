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

//go:embed opencode-plugin.js
var openCodePlugIn string

// PlugInProgram stands before the path of Brimline in the plug-in.
const PlugInProgram = "\nconst program = "

// OpenCodePlugIn is the guard's plug-in. program is already quoted for JavaScript.
func OpenCodePlugIn(program string) string {
	return strings.Replace(openCodePlugIn, PlugInProgram+`"brimline"`, PlugInProgram+program, 1)
}
