package config

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"

	"brimline/app/text"
)

// KeyError is a setting whose value cannot be used.
type KeyError struct {
	Line  int
	Key   string // dotted: "guard.threshold_warn"
	Cause string // continues a sentence that starts with the key
}

func (e *KeyError) Error() string { return fmt.Sprintf("line %d: %s %s", e.Line, e.Key, e.Cause) }

// node is a value together with where it stands.
type node struct {
	key   string // in lower case
	path  string
	value hujson.Value
}

// decoder reads typed values out of the tree, and remembers the first fault.
type decoder struct {
	source   []byte
	warnings []string
	err      error
}

// MaxWarnings keeps a file that is wrong throughout from flooding the screen.
const MaxWarnings = 20

func (d *decoder) line(n node) int {
	return 1 + bytes.Count(d.source[:n.value.StartOffset], []byte("\n"))
}

func (d *decoder) fail(n node, cause string) {
	if d.err != nil {
		return
	}
	if n.path == "" {
		n.path = "the file"
	}
	d.err = &KeyError{Line: d.line(n), Key: n.path, Cause: cause}
}

func (d *decoder) unknown(n node) {
	if len(d.warnings) < MaxWarnings {
		d.warnings = append(d.warnings, fmt.Sprintf("line %d: unknown key %q is ignored", d.line(n), n.path))
	}
}

// object visits each member, except those set to null, which keep their default.
func (d *decoder) object(n node, each func(node)) {
	object, ok := n.value.Value.(*hujson.Object)
	if !ok {
		d.fail(n, "must be an object: { ... }")
		return
	}
	seen := map[string]bool{}
	for _, member := range object.Members {
		key := memberKey(member)
		child := node{key: key, path: strings.TrimPrefix(n.path+"."+text.Name(key), "."), value: member.Value}
		if seen[key] {
			d.fail(child, "is set twice")
		}
		seen[key] = true
		if member.Value.Value.Kind() != 'n' {
			each(child)
		}
	}
}

func memberKey(member hujson.ObjectMember) string {
	name, _ := member.Name.Value.(hujson.Literal)
	return strings.ToLower(strings.TrimSpace(name.String()))
}

func (d *decoder) list(n node, each func(node)) {
	array, ok := n.value.Value.(*hujson.Array)
	if !ok {
		d.fail(n, "must be a list: [ ... ]")
		return
	}
	for _, element := range array.Elements {
		each(node{key: n.key, path: n.path, value: element})
	}
}

func (d *decoder) boolean(n node) bool {
	kind := n.value.Value.Kind()
	if kind != 't' && kind != 'f' {
		d.fail(n, "must be true or false, without quotes")
	}
	return kind == 't'
}

func (d *decoder) string(n node) string {
	literal, _ := n.value.Value.(hujson.Literal)
	if literal.Kind() != '"' {
		d.fail(n, "must be text in quotes")
		return ""
	}
	return strings.TrimSpace(literal.String())
}

func (d *decoder) number(n node, lowest, highest float64) float64 {
	literal, _ := n.value.Value.(hujson.Literal)
	if literal.Kind() != '0' || literal.Float() < lowest || literal.Float() > highest {
		d.fail(n, fmt.Sprintf("must be a number from %g to %g", lowest, highest))
		return lowest
	}
	return literal.Float()
}
