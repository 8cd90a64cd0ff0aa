package connect

import (
	"strings"

	"brimline/app/shell"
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
	// The rule for a placeholder path shows which words come before the path.
	lead, _, _ := strings.Cut(Rule("\x00")[0], "'\x00'")
	command, isFirst := strings.CutPrefix(line, lead)
	words := shell.Words(command)
	return (isFirst && len(words) == 2 && words[1] == RuleCommand) || line == Rule(r.command)[1]
}

func (r rule) put(d *draft, add bool) error {
	lines := Rule(r.command)
	line, found := findLine(d, RuleAsk)
	old := d.text[line.start:line.end]
	switch {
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
		text := d.text[line.start:line.end]
		switch {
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
