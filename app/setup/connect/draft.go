package connect

import (
	"fmt"
	"maps"
	"strings"

	"brimline/app/agent"
	"brimline/app/text"
)

const byteOrderMark = "\ufeff"

// part is one thing that Brimline keeps in an agent's file.
type part interface {
	// put brings the part up to date. It adds a missing one only if add is set.
	put(d *draft, add bool) error
	// takeOut is the exact inverse of put.
	takeOut(d *draft) error
}

// draft is a file that is being changed.
type draft struct {
	text          string // without the byte-order mark
	byteOrderMark string // "" if the file has none
	syntax        agent.Syntax
	// undo says, for each place that was changed, what stood there before. It is stored in connections.json,
	// so it must never hold the user's own text, which may be secret.
	undo map[string]string
	// recorded means that connections.json had something to undo in this file, before any part was taken out.
	recorded bool

	changes, notes []string
}

func newDraft(c content, s agent.Syntax, undo map[string]string) *draft {
	d := &draft{text: strings.TrimPrefix(c.text, byteOrderMark), syntax: s, undo: map[string]string{}}
	d.byteOrderMark = c.text[:len(c.text)-len(d.text)]
	maps.Copy(d.undo, undo)
	d.recorded = len(undo) > 0
	return d
}

func (d *draft) added(format string, args ...any)   { d.report("+ "+format, args) }
func (d *draft) updated(format string, args ...any) { d.report("~ "+format, args) }
func (d *draft) removed(format string, args ...any) { d.report("- "+format, args) }

func (d *draft) report(format string, args []any) {
	d.changes = append(d.changes, fmt.Sprintf(format, args...))
}

func (d *draft) note(note string) {
	if note != "" {
		d.notes = append(d.notes, note)
	}
}

func (d *draft) lineAt(offset int) int {
	return 1 + strings.Count(d.text[:min(offset, len(d.text))], "\n")
}

// span is a range of a draft's bytes.
type span struct{ start, end int }

// lines widens a span to whole lines, with the last one's ending.
func (d *draft) lines(s span) span {
	end := len(d.text)
	i := strings.IndexByte(d.text[s.end:], '\n')
	if i >= 0 {
		end = s.end + i + 1
	}
	return span{strings.LastIndexByte(d.text[:s.start], '\n') + 1, end}
}

func (d *draft) replace(s span, with string) { d.text = d.text[:s.start] + with + d.text[s.end:] }

const undoGap = "gap"

// appendParagraph adds lines at the end, after an empty one.
func (d *draft) appendParagraph(paragraph string) {
	newline := text.Newline(d.text)
	gap := ""
	if d.text != "" {
		gap = newline
		if !strings.HasSuffix(d.text, "\n") {
			gap += newline
		}
	}
	d.undo[undoGap] = gap
	d.text += gap + strings.ReplaceAll(paragraph+"\n", "\n", newline)
}

// closeGap takes out what appendParagraph put before the paragraph that stood at offset.
func (d *draft) closeGap(offset int) {
	before := d.text[:offset]
	gap := d.undo[undoGap]
	if offset < len(d.text) && strings.Count(gap, "\n") > 1 {
		gap = gap[len(gap)/2:] // what the user has added since needs a line of its own
	}
	kept, stillThere := strings.CutSuffix(before, gap)
	if stillThere && (strings.HasSuffix(kept, "\n") || strings.Count(gap, "\n") > 1) {
		d.replace(span{len(kept), offset}, "")
	}
}
