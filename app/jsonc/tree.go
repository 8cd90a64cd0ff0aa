package jsonc

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"brimline/app/text"

	"github.com/tailscale/hujson"
)

const whitespace = " \t\r\n"

// Items views an object's members and a list's elements alike.
type Items struct {
	All []Item
	// end stands before the closing bracket. It is nil for any other kind of value.
	end *hujson.Extra
}

// Item is one member or element.
type Item struct {
	lead  *hujson.Extra
	Value *hujson.Value
}

// ItemsOf has no items for nil, or for a value that is no object or list.
func ItemsOf(value *hujson.Value) (view Items) {
	if value == nil {
		return view
	}
	switch v := value.Value.(type) {
	case *hujson.Object:
		view.end = &v.AfterExtra
		for i := range v.Members {
			view.All = append(view.All, Item{&v.Members[i].Name.BeforeExtra, &v.Members[i].Value})
		}
	case *hujson.Array:
		view.end = &v.AfterExtra
		for i := range v.Elements {
			view.All = append(view.All, Item{&v.Elements[i].BeforeExtra, &v.Elements[i]})
		}
	}
	return view
}

// Last returns the last item. There must be one.
func (items Items) Last() Item { return items.All[len(items.All)-1] }

// TrailingComma reports a comma after the last item, which hujson marks with a non-nil AfterExtra.
func (items Items) TrailingComma() bool {
	return len(items.All) > 0 && items.Last().Value.AfterExtra != nil
}

// Vacant is true of brackets that hold not even a comment.
func (items Items) Vacant() bool {
	return items.end != nil && len(items.All) == 0 && !hasComment(*items.end)
}

// MemberIndex finds the last member of that name, as the agents' parsers do.
func MemberIndex(parent *hujson.Value, name string) int {
	if object, ok := parent.Value.(*hujson.Object); ok {
		for i := range slices.Backward(object.Members) {
			if StringOf(&object.Members[i].Name) == name {
				return i
			}
		}
	}
	return -1
}

// Member returns the member of that name, or nil if there is none or the parent is nil.
func Member(parent *hujson.Value, name string) *hujson.Value {
	if parent != nil {
		i := MemberIndex(parent, name)
		if i >= 0 {
			return ItemsOf(parent).All[i].Value
		}
	}
	return nil
}

// StringOf returns a string's content, or "" for any other value.
func StringOf(value *hujson.Value) string {
	if value != nil {
		if literal, ok := value.Value.(hujson.Literal); ok && literal.Kind() == '"' {
			return literal.String()
		}
	}
	return ""
}

// RawText is a value as it is written, or "" for none.
func RawText(value *hujson.Value) string {
	if value == nil {
		return ""
	}
	return hujson.Value{Value: value.Value}.String()
}

// ParseValue parses text that is known to be valid: Brimline built it, or took it from a parsed file.
func ParseValue(raw string) hujson.ValueTrimmed {
	if value, err := hujson.Parse([]byte(raw)); err == nil {
		return value.Value
	}
	return hujson.Literal("null")
}

// Layout is how a file ends its lines and indents them.
type Layout struct{ newline, indent string }

// LayoutOf finds the layout of a parsed file.
func LayoutOf(root *hujson.Value, source string) Layout {
	indent, _ := ItemsOf(root).indent()
	return Layout{newline: text.Newline(source), indent: cmp.Or(indent, "  ")}
}

// Assign replaces or adds a member of an object. The root's members are at depth 1.
func (l Layout) Assign(object *hujson.Value, depth int, name, raw string) {
	old := Member(object, name)
	if old != nil {
		old.Value = ParseValue(raw)
	} else {
		l.Append(object, depth, name, raw)
	}
}

// Append adds a member or an element, laid out like its neighbours.
func (l Layout) Append(container *hujson.Value, depth int, name, raw string) {
	view := ItemsOf(container)
	newline := l.newline
	unit := l.indent
	indent, ownLine := view.indent()
	if !ownLine {
		indent = strings.Repeat(unit, depth)
		ownLine = len(view.All) == 0 || bytes.Contains(*view.end, []byte("\n"))
	}
	separator := " "
	if ownLine {
		var indented bytes.Buffer
		_ = json.Indent(&indented, []byte(raw), indent, unit) // Brimline built it
		separator = newline + indent
		raw = strings.ReplaceAll(indented.String(), "\n", newline)
	}
	// A comment after the last item stays on that item's line.
	comment := bytes.TrimRight(*view.end, whitespace)
	lead := hujson.Extra(string(comment) + separator)
	if view.Vacant() {
		*view.end = hujson.Extra(newline + strings.Repeat(unit, depth-1))
	} else {
		*view.end = (*view.end)[len(comment):]
	}
	value := hujson.Value{BeforeExtra: lead, Value: ParseValue(raw)}
	if view.TrailingComma() {
		value.AfterExtra = hujson.Extra{}
	}
	switch v := container.Value.(type) {
	case *hujson.Array:
		v.Elements = append(v.Elements, value)
	case *hujson.Object:
		value.BeforeExtra = hujson.Extra(" ")
		key := hujson.Value{BeforeExtra: lead, Value: hujson.String(name)}
		v.Members = append(v.Members, hujson.ObjectMember{Name: key, Value: value})
	}
}

// indent returns the indentation of the last item that starts a line.
func (items Items) indent() (indent string, found bool) {
	for _, each := range slices.Backward(items.All) {
		lead := string(*each.lead)
		i := strings.LastIndexByte(lead, '\n')
		if i >= 0 && strings.Trim(lead[i:], whitespace) == "" {
			return lead[i+1:], true
		}
	}
	return "", false
}

// RemoveItem is the inverse of Append, and keeps the comments around the item.
func RemoveItem(container *hujson.Value, i int) {
	view := ItemsOf(container)
	next := view.end
	if i+1 < len(view.All) {
		next = view.All[i+1].lead
	}
	lead := *view.All[i].lead
	beforeComma := view.All[i].Value.AfterExtra
	if hasComment(beforeComma) {
		lead = slices.Concat(lead, beforeComma)
	}
	comment := hujson.Extra(bytes.TrimRight(lead, whitespace))
	if !comment.IsValid() && !bytes.HasPrefix(bytes.TrimLeft(*next, " \t\r"), []byte("\n")) {
		comment = lead // a // comment needs its line ending, or it swallows what follows
	}
	*next = slices.Concat(comment, *next)
	if i > 0 && next == view.end {
		previous := view.All[i-1].Value
		if view.TrailingComma() {
			previous.AfterExtra = append(hujson.Extra{}, previous.AfterExtra...)
		} else {
			*next = slices.Concat(previous.AfterExtra, *next)
			previous.AfterExtra = nil
		}
	}
	switch v := container.Value.(type) {
	case *hujson.Array:
		v.Elements = slices.Delete(v.Elements, i, i+1)
	case *hujson.Object:
		v.Members = slices.Delete(v.Members, i, i+1)
	}
}
