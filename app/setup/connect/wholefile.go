package connect

import (
	"encoding/json"
	"slices"
	"strings"

	"brimline/app/shell"
	"brimline/app/usage"
	"brimline/assets"
)

// wholeFile is a part that is a file of its own.
type wholeFile struct {
	identity
	kind, title string
	// text gives the file's content for the executable at a path.
	text func(path string) string
}

// skill is the guard's SKILL.md.
func skill(i identity) wholeFile {
	text := func(path string) string { return assets.GuardSkill(shell.Line(path)) }
	return wholeFile{identity: i, kind: "skill", title: "the /usage-guard skill", text: text}
}

// plugIn is the guard for an agent that runs JavaScript in place of hooks.
func plugIn(i identity) wholeFile {
	text := func(path string) string { return assets.OpenCodePlugIn(Quote(path)) }
	return wholeFile{identity: i, kind: "plug-in", title: "the guard's plug-in", text: text}
}

// plugInProgram is the copy of Brimline that a plug-in runs, or "" if it is none of Brimline's.
func plugInProgram(text string) (program string) {
	_, rest, _ := strings.Cut(text, assets.PlugInProgram)
	_ = json.NewDecoder(strings.NewReader(rest)).Decode(&program)
	return program
}

func (f wholeFile) undoName() string { return f.kind + " hash" }

// unedited reports whether the file is as Brimline wrote it. An older version's text is known by its stored hash.
func (f wholeFile) unedited(d *draft) bool {
	writtenFor := func(path string) bool { return d.text == f.text(path) }
	return d.undo[f.undoName()] == usage.ShortHash(d.text) ||
		writtenFor(f.command) || slices.ContainsFunc(f.earlier, writtenFor)
}

func (f wholeFile) put(d *draft, add bool) error {
	text := f.text(f.command)
	switch {
	case d.text == text || (!add && !f.unedited(d)):
		return nil
	case d.text == "":
		d.added("%s", f.title)
	case f.unedited(d):
		d.updated("%s", f.title)
	default:
		d.note("This " + f.kind + " stays: it is not Brimline's, or you edited it. " +
			"To get Brimline's, remove this and connect again.")
		return nil
	}
	d.text = text
	d.undo[f.undoName()] = usage.ShortHash(text)
	return nil
}

func (f wholeFile) takeOut(d *draft) error {
	if f.unedited(d) {
		d.removed("%s", f.title)
		d.text = ""
	} else if d.text != "" && d.undo[f.undoName()] != "" {
		d.note("This " + f.kind + " stays, because you edited it.")
	}
	return nil
}
