package connect

import (
	"slices"
	"strings"

	"brimline/app/shell"
	"brimline/app/usage"
	"brimline/assets"
)

// rule is the two lines in an agent's global instructions.
type rule struct{ identity }

// findLine gives the first line that starts with prefix, without its ending.
func findLine(d *draft, prefix string) (span, bool) {
	start := strings.Index("\n"+d.text, "\n"+prefix)
	if start < 0 {
		return span{}, false
	}
	line := d.lines(span{start, start})
	return span{start, start + len(strings.TrimRight(d.text[start:line.end], "\r\n"))}, true
}

// unedited reports whether a line is the rule's as Brimline writes it, with any path.
func (r rule) unedited(line string) bool {
	lead, _, _ := strings.Cut(Rule("\x00")[0], "'\x00'")
	command, isFirst := strings.CutPrefix(line, lead)
	words := shell.Words(command)
	return (isFirst && len(words) == 2 && words[1] == RuleCommand) || line == Rule(r.command)[1]
}

func (r rule) put(d *draft, add bool) error {
	lines := Rule(r.command)
	line, found := findLine(d, RuleAsk)
	switch old := d.text[line.start:line.end]; {
	case !found && add:
		d.appendParagraph(strings.Join(lines, "\n"))
		d.added("%s", lines[0])
		d.added("%s", lines[1])
	case found && old != lines[0] && r.unedited(old):
		d.replace(line, lines[0])
		d.updated("%s", lines[0])
	}
	return nil
}

func (r rule) takeOut(d *draft) error {
	start := -1
	for _, prefix := range []string{RuleAsk, RuleTell} {
		line, found := findLine(d, prefix)
		switch text := d.text[line.start:line.end]; {
		case !found:
		case r.unedited(text):
			d.removed("%s", text)
			d.replace(d.lines(line), "")
			start = line.start
		default:
			d.note("A line about Brimline stays, because you edited it.")
		}
	}
	if start >= 0 {
		d.closeGap(start)
	}
	return nil
}

// skill is the guard's SKILL.md, a whole file.
type skill struct{ identity }

const undoSkill = "skill hash"

func skillText(path string) string { return assets.GuardSkill(shell.Line(path)) }

// unedited reports whether the skill is as Brimline wrote it. An older version's text is known by its stored hash.
func (s skill) unedited(d *draft) bool {
	return d.undo[undoSkill] == usage.ShortHash(d.text) ||
		slices.ContainsFunc(append([]string{s.command}, s.earlier...), func(path string) bool { return d.text == skillText(path) })
}

func (s skill) put(d *draft, add bool) error {
	text := skillText(s.command)
	switch {
	case d.text == text || (!add && !s.unedited(d)):
		return nil
	case d.text == "":
		d.added("the /usage-guard skill")
	case s.unedited(d):
		d.updated("the /usage-guard skill")
	default:
		d.note("This skill stays: it is not Brimline's, or you edited it. The guard works without Brimline's; to get that one, remove this and connect again.")
		return nil
	}
	d.text, d.undo[undoSkill] = text, usage.ShortHash(text)
	return nil
}

func (s skill) takeOut(d *draft) error {
	if s.unedited(d) {
		d.removed("the /usage-guard skill")
		d.text = ""
	} else if d.text != "" && d.undo[undoSkill] != "" {
		d.note("This skill stays, because you edited it.")
	}
	return nil
}
