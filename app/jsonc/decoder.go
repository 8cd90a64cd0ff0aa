// Package jsonc reads and edits JSON that people write: with comments, trailing commas and a layout of their own.
package jsonc

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"brimline/app/text"
)

// maxNesting keeps hujson, which recurses without a limit, from exhausting the stack.
const maxNesting = 1000

// Parse parses JSON that may hold comments and trailing commas. Its errors name the line.
func Parse(source []byte) (hujson.Value, error) {
	if nesting(source) > maxNesting {
		return hujson.Value{}, fmt.Errorf("nested more than %d deep", maxNesting)
	}
	// hujson wants a newline after a closing // comment, and editors do not always add one.
	root, err := hujson.Parse(slices.Concat(source, []byte("\n")))
	if err != nil {
		return root, errors.New(text.Printable(strings.TrimPrefix(err.Error(), "hujson: "), 200))
	}
	if !strings.Contains(lastLine(root.AfterExtra[:len(root.AfterExtra)-1]), "//") {
		root.AfterExtra = root.AfterExtra[:len(root.AfterExtra)-1]
	}
	return root, nil
}

func lastLine(extra []byte) string {
	s := string(extra)
	return s[strings.LastIndexByte(s, '\n')+1:]
}

// nesting is the greatest depth of brackets outside strings.
func nesting(source []byte) (deepest int) {
	depth := 0
	inString := false
	for i := 0; i < len(source); i++ {
		c := source[i]
		switch {
		case c == '\n':
			inString = false // no string spans lines, so the quote stood in a comment
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			i++
		case !inString && (c == '[' || c == '{'):
			depth++
			deepest = max(deepest, depth)
		case !inString && (c == ']' || c == '}'):
			depth = max(depth-1, 0)
		}
	}
	return deepest
}

// KeyError is a value that cannot be used.
type KeyError struct {
	Line  int
	Key   string // dotted: "guard.threshold_warn"
	Cause string // continues a sentence that starts with the key
}

func (e *KeyError) Error() string { return fmt.Sprintf("line %d: %s %s", e.Line, e.Key, e.Cause) }

// Node is a value with its key and its place in the file.
type Node struct {
	Key   string // in lower case
	path  string
	value hujson.Value
}

// Decoder reads typed values out of a parsed file, and remembers the first fault.
type Decoder struct {
	Warnings []string
	Err      error // a *KeyError
	source   []byte
}

// MaxWarnings keeps a file that is wrong throughout from flooding the screen.
const MaxWarnings = 20

// Decode parses a file, and returns its root.
func Decode(source []byte) (*Decoder, Node, error) {
	root, err := Parse(source)
	return &Decoder{source: source}, Node{value: root}, err
}

func (d *Decoder) line(n Node) int {
	return 1 + bytes.Count(d.source[:n.value.StartOffset], []byte("\n"))
}

// Fail records a fault in a value, unless an earlier one is known.
func (d *Decoder) Fail(n Node, cause string) {
	if d.Err == nil {
		d.Err = &KeyError{Line: d.line(n), Key: cmp.Or(n.path, "the file"), Cause: cause}
	}
}

// Unknown warns that a key is ignored.
func (d *Decoder) Unknown(n Node) {
	if len(d.Warnings) < MaxWarnings {
		d.Warnings = append(d.Warnings, fmt.Sprintf("line %d: unknown key %q is ignored", d.line(n), n.path))
	}
}

// Object visits each member, except those set to null, which keep their default.
func (d *Decoder) Object(n Node, each func(Node)) {
	object, ok := n.value.Value.(*hujson.Object)
	if !ok {
		d.Fail(n, "must be an object: { ... }")
		return
	}
	seen := map[string]bool{}
	for _, member := range object.Members {
		key := KeyOf(member)
		child := Node{Key: key, path: strings.TrimPrefix(n.path+"."+text.Name(key), "."), value: member.Value}
		if seen[key] {
			d.Fail(child, "is set twice")
		}
		seen[key] = true
		if member.Value.Value.Kind() != 'n' {
			each(child)
		}
	}
}

// KeyOf is a member's name in lower case, without spaces around it.
func KeyOf(member hujson.ObjectMember) string {
	return strings.ToLower(strings.TrimSpace(StringOf(&member.Name)))
}

// IsList reports a value in square brackets.
func (n Node) IsList() bool { return n.value.Value.Kind() == '[' }

// List visits each element.
func (d *Decoder) List(n Node, each func(Node)) {
	if !n.IsList() {
		d.Fail(n, "must be a list: [ ... ]")
		return
	}
	for _, element := range ItemsOf(&n.value).All {
		each(Node{Key: n.Key, path: n.path, value: *element.Value})
	}
}

// Bool reads true or false.
func (d *Decoder) Bool(n Node) bool {
	kind := n.value.Value.Kind()
	if kind != 't' && kind != 'f' {
		d.Fail(n, "must be true or false, without quotes")
	}
	return kind == 't'
}

// Text reads a string, without spaces around it.
func (d *Decoder) Text(n Node) string { return strings.TrimSpace(d.Verbatim(n)) }

// Verbatim reads a string.
func (d *Decoder) Verbatim(n Node) string {
	if n.value.Value.Kind() != '"' {
		d.Fail(n, "must be text in quotes")
	}
	return StringOf(&n.value)
}

// Number reads a number within bounds.
func (d *Decoder) Number(n Node, lowest, highest float64) float64 {
	literal, _ := n.value.Value.(hujson.Literal)
	if literal.Kind() != '0' || literal.Float() < lowest || literal.Float() > highest {
		d.Fail(n, fmt.Sprintf("must be a number from %g to %.0f", lowest, highest))
		return lowest
	}
	return literal.Float()
}
