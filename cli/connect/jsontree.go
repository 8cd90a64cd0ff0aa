package connect

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const whitespace = " \t\r\n"

// items views an object's members and a list's elements alike.
type items struct {
	all []item
	// end stands before the closing bracket. It is nil for any other kind of value.
	end *hujson.Extra
}

type item struct {
	lead  *hujson.Extra
	value *hujson.Value
}

func itemsOf(value *hujson.Value) (view items) {
	if value == nil {
		return view
	}
	switch v := value.Value.(type) {
	case *hujson.Object:
		view.end = &v.AfterExtra
		for i := range v.Members {
			view.all = append(view.all, item{&v.Members[i].Name.BeforeExtra, &v.Members[i].Value})
		}
	case *hujson.Array:
		view.end = &v.AfterExtra
		for i := range v.Elements {
			view.all = append(view.all, item{&v.Elements[i].BeforeExtra, &v.Elements[i]})
		}
	}
	return view
}

func (v items) last() item { return v.all[len(v.all)-1] }

// trailingComma reads hujson's sign for one.
func (v items) trailingComma() bool { return len(v.all) > 0 && v.last().value.AfterExtra != nil }

// vacant is true of brackets that hold not even a comment.
func (v items) vacant() bool {
	return v.end != nil && len(v.all) == 0 && len(bytes.Trim(*v.end, whitespace)) == 0
}

// memberIndex finds the last member of that name, as the agents' parsers do.
func memberIndex(parent *hujson.Value, name string) int {
	if object, ok := parent.Value.(*hujson.Object); ok {
		for i := range slices.Backward(object.Members) {
			if stringOf(&object.Members[i].Name) == name {
				return i
			}
		}
	}
	return -1
}

func member(parent *hujson.Value, name string) *hujson.Value {
	if parent != nil {
		if i := memberIndex(parent, name); i >= 0 {
			return itemsOf(parent).all[i].value
		}
	}
	return nil
}

// stringOf is "" for anything but a string.
func stringOf(value *hujson.Value) string {
	if value != nil {
		if literal, ok := value.Value.(hujson.Literal); ok && literal.Kind() == '"' {
			return literal.String()
		}
	}
	return ""
}

// rawText is a value as it is written, or "" for none.
func rawText(value *hujson.Value) string {
	if value == nil {
		return ""
	}
	return hujson.Value{Value: value.Value}.String()
}

// parseValue is for text that Brimline built, or took from a parsed file.
func parseValue(raw string) hujson.ValueTrimmed {
	if value, err := hujson.Parse([]byte(raw)); err == nil {
		return value.Value
	}
	return hujson.Literal("null")
}

// assign replaces or adds a member of an object. The root's members are at depth 1.
func (f *jsonFile) assign(object *hujson.Value, depth int, name, raw string) {
	if old := member(object, name); old != nil {
		old.Value = parseValue(raw)
	} else {
		f.appendItem(object, depth, name, raw)
	}
}

// appendItem adds a member or an element, laid out like its neighbours.
func (f *jsonFile) appendItem(container *hujson.Value, depth int, name, raw string) {
	view, newline := itemsOf(container), f.newline()
	unit, _ := itemsOf(&f.root).indent()
	unit = cmp.Or(unit, "  ")
	indent, ownLine := view.indent()
	if !ownLine {
		indent, ownLine = strings.Repeat(unit, depth), len(view.all) == 0 || bytes.Contains(*view.end, []byte("\n"))
	}
	separator := " "
	if ownLine {
		var indented bytes.Buffer
		_ = json.Indent(&indented, []byte(raw), indent, unit) // Brimline built it
		separator, raw = newline+indent, strings.ReplaceAll(indented.String(), "\n", newline)
	}
	// A comment after the last item stays on that item's line.
	comment := bytes.TrimRight(*view.end, whitespace)
	lead := hujson.Extra(string(comment) + separator)
	if view.vacant() {
		*view.end = hujson.Extra(newline + strings.Repeat(unit, depth-1))
	} else {
		*view.end = (*view.end)[len(comment):]
	}
	value := hujson.Value{BeforeExtra: lead, Value: parseValue(raw)}
	if view.trailingComma() {
		value.AfterExtra = hujson.Extra{}
	}
	switch v := container.Value.(type) {
	case *hujson.Array:
		v.Elements = append(v.Elements, value)
	case *hujson.Object:
		value.BeforeExtra = hujson.Extra(" ")
		v.Members = append(v.Members, hujson.ObjectMember{Name: hujson.Value{BeforeExtra: lead, Value: hujson.String(name)}, Value: value})
	}
}

// indent is that of the last item that starts a line.
func (v items) indent() (indent string, found bool) {
	for _, each := range slices.Backward(v.all) {
		lead := string(*each.lead)
		if i := strings.LastIndexByte(lead, '\n'); i >= 0 && strings.Trim(lead[i:], whitespace) == "" {
			return lead[i+1:], true
		}
	}
	return "", false
}

// removeItem is the inverse of appendItem, and keeps the comments around the item.
func removeItem(container *hujson.Value, i int) {
	view := itemsOf(container)
	next := view.end
	if i+1 < len(view.all) {
		next = view.all[i+1].lead
	}
	lead := *view.all[i].lead
	comment := hujson.Extra(bytes.TrimRight(lead, whitespace))
	if !comment.IsValid() && !bytes.HasPrefix(bytes.TrimLeft(*next, " \t\r"), []byte("\n")) {
		comment = lead // a // comment needs its line ending, or it swallows what follows
	}
	*next = slices.Concat(comment, *next)
	if i > 0 && next == view.end {
		previous := view.all[i-1].value
		if view.trailingComma() {
			previous.AfterExtra = append(hujson.Extra{}, previous.AfterExtra...)
		} else {
			*next, previous.AfterExtra = slices.Concat(previous.AfterExtra, *next), nil
		}
	}
	switch v := container.Value.(type) {
	case *hujson.Array:
		v.Elements = slices.Delete(v.Elements, i, i+1)
	case *hujson.Object:
		v.Members = slices.Delete(v.Members, i, i+1)
	}
}
