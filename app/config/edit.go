package config

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"brimline/app/usage"
)

// Change sets one key, such as {"guard", "mode"}, to a value that encodes as
// JSON. A nil value writes null, which means the default.
type Change struct {
	Key   []string
	Value any
}

// Edit applies changes to the text of config.json and keeps the rest as the
// user wrote it. Both the old and the new text must be valid.
func Edit(data []byte, catalog usage.Catalog, changes ...Change) ([]byte, error) {
	if _, err := Parse(data, catalog); err != nil {
		return nil, err
	}
	root, source, err := parseTree(data)
	if err != nil {
		return nil, err
	}
	e := editor{catalog: catalog, newline: "\n"}
	if bytes.Contains(source, []byte("\r\n")) {
		e.newline = "\r\n"
	}
	for _, change := range changes {
		encoded, err := json.Marshal(change.Value)
		if err != nil {
			return nil, fmt.Errorf("encoding %s: %w", strings.Join(change.Key, "."), err)
		}
		target := &root
		for depth, key := range change.Key {
			target = e.member(target, key, depth)
		}
		target.Value = hujson.Literal(encoded)
	}
	edited := root.Pack()
	if _, err := Parse(edited, catalog); err != nil {
		return nil, err
	}
	return edited, nil
}

type editor struct {
	catalog usage.Catalog
	newline string
}

// member finds the key under any spelling that Parse accepts, or adds it.
func (e editor) member(parent *hujson.Value, key string, depth int) *hujson.Value {
	object, ok := parent.Value.(*hujson.Object)
	if !ok {
		object = &hujson.Object{}
		parent.Value = object
	}
	i := slices.IndexFunc(object.Members, func(m hujson.ObjectMember) bool {
		provider, err := e.catalog.Find(memberKey(m))
		return memberKey(m) == key || (err == nil && provider.ID == key)
	})
	if i >= 0 {
		return &object.Members[i].Value
	}
	// A comment after the last member stays on that member's line.
	lead := bytes.TrimRight(object.AfterExtra, " \t\r\n")
	object.Members = append(object.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: slices.Concat(lead, e.indent(depth+1)), Value: hujson.String(key)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" ")},
	})
	object.AfterExtra = e.indent(depth)
	return &object.Members[len(object.Members)-1].Value
}

func (e editor) indent(depth int) []byte { return []byte(e.newline + strings.Repeat("  ", depth)) }

// TurnProvider is the change that turns a provider on or off.
func TurnProvider(id string, on bool) Change {
	return Change{Key: []string{"providers", id}, Value: on}
}
