package connect

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"brimline/app/jsonc"

	"github.com/tailscale/hujson"
)

// jsonFile edits a JSON draft and keeps every byte that it has no reason to change.
type jsonFile struct {
	*draft
	root          hujson.Value
	before, after string // around the root object
	wasBlank      bool
}

// key leads to a member of nested objects. The root's is empty.
type key []string

func (k key) String() string       { return strings.Join(k, ".") }
func (k key) with(name string) key { return append(slices.Clip(k), name) }
func (k key) split() (key, string) { return k[:len(k)-1], k[len(k)-1] }
func (k key) undoName() string     { return "/" + strings.Join(k, "/") }

const (
	undoBlank = "blank"
	// absent is the earlier text of a member that did not exist.
	absent = ""
)

// editJSON runs edit on the draft's text, which it rewrites only if edit reported a change.
func editJSON(d *draft, edit func(*jsonFile) error) error {
	f, err := parseJSON(d)
	if err != nil {
		return err
	}
	reported := len(d.changes)
	if err := edit(f); err != nil || len(d.changes) == reported {
		return err
	}
	if f.wasBlank {
		d.undo[undoBlank] = d.text
	}
	d.text = f.before + string(f.root.Pack()) + f.after
	if blank, ok := d.undo[undoBlank]; ok && strings.TrimSpace(d.text) == "{}" {
		d.text = blank
	}
	return nil
}

func parseJSON(d *draft) (*jsonFile, error) {
	if d.byteOrderMark != "" && !d.syntax.ByteOrderMark {
		return nil, errors.New("line 1: a byte-order mark, which the agent cannot read; save it as plain UTF-8")
	}
	if strings.TrimSpace(d.text) == "" {
		return &jsonFile{draft: d, root: hujson.Value{Value: &hujson.Object{}}, after: "\n", wasBlank: true}, nil
	}
	root, err := jsonc.Parse([]byte(d.text))
	if err != nil {
		// The parser would quote the word, which may be a key that has lost its quotes.
		if place, _, quotes := strings.Cut(err.Error(), "invalid literal"); quotes {
			err = errors.New(place + "not a string, number, true, false or null")
		}
		return nil, err
	}
	if root.Value.Kind() != '{' {
		return nil, fmt.Errorf("line %d: expected an object", d.lineAt(root.StartOffset))
	}
	if err := checkSyntax(d, &root); err != nil {
		return nil, err
	}
	return &jsonFile{
		draft:  d,
		root:   hujson.Value{Value: root.Value},
		before: d.text[:root.StartOffset],
		after:  d.text[root.EndOffset:],
	}, nil
}

// checkSyntax refuses a file that the agent would ignore, with all that Brimline put in it.
func checkSyntax(d *draft, root *hujson.Value) error {
	for value := range root.All() {
		items := jsonc.ItemsOf(value)
		if !d.syntax.TrailingCommas && items.TrailingComma() {
			return fmt.Errorf(
				"line %d: a trailing comma, which the agent cannot read",
				d.lineAt(items.Last().Value.EndOffset),
			)
		}
	}
	if !d.syntax.Comments {
		if err, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(d.text), &struct{}{})); ok {
			return fmt.Errorf("line %d: a comment, which the agent cannot read", d.lineAt(int(err.Offset)))
		}
	}
	return nil
}

// at returns nil for a member that does not exist.
func (f *jsonFile) at(k key) *hujson.Value {
	value := &f.root
	for _, name := range k {
		value = jsonc.Member(value, name)
	}
	return value
}

// container returns the object or list at k, to add to. A missing one starts as empty: "{}" or "[]".
func (f *jsonFile) container(k key, empty string) (*hujson.Value, error) {
	value := f.at(k)
	switch {
	case value == nil || value.Value.Kind() == 'n':
		err := f.set(k, empty)
		return f.at(k), err
	case value.Value.Kind() != hujson.Kind(empty[0]):
		kind := map[string]string{"{}": "an object", "[]": "a list"}[empty]
		return nil, fmt.Errorf("line %d: %q should be %s", f.lineAt(value.StartOffset), k.String(), kind)
	case jsonc.ItemsOf(value).Vacant():
		f.remember(k, jsonc.RawText(value))
	}
	return value, nil
}

// set gives k a value in JSON. It stores the old one for restore, so it is not for the user's own text.
func (f *jsonFile) set(k key, raw string) error {
	parentKey, name := k.split()
	parent, err := f.container(parentKey, "{}")
	if err != nil {
		return err
	}
	old := jsonc.Member(parent, name)
	if old != nil {
		f.remember(k, jsonc.RawText(old))
	} else {
		f.undo[k.undoName()] = absent
	}
	f.layout().Assign(parent, len(k), name, raw)
	return nil
}

func (f *jsonFile) remember(k key, raw string) {
	if _, known := f.undo[k.undoName()]; !known {
		f.undo[k.undoName()] = raw
	}
}

// restore undoes set. A member of which nothing is remembered is removed.
func (f *jsonFile) restore(k key) {
	old := f.undo[k.undoName()]
	delete(f.undo, k.undoName())
	if old != absent {
		f.at(k).Value = jsonc.ParseValue(old)
	} else if len(k) > 0 {
		parentKey, name := k.split()
		parent := f.at(parentKey)
		jsonc.RemoveItem(parent, jsonc.MemberIndex(parent, name))
	}
	if len(k) > 0 {
		f.prune(k[:len(k)-1])
	}
}

// prune undoes container, once nothing is left inside.
func (f *jsonFile) prune(k key) {
	if _, known := f.undo[k.undoName()]; known && jsonc.ItemsOf(f.at(k)).Vacant() {
		f.restore(k)
	}
}

func (f *jsonFile) layout() jsonc.Layout { return jsonc.LayoutOf(&f.root, f.text) }
