package config

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"brimline/app/jsonc"
	"brimline/app/usage"
)

// Change sets one key, such as {"guard", "mode"}, to a value that encodes as
// JSON. A nil value writes null, which means the default.
type Change struct {
	Key   []string
	Value any

	setsSource bool
}

// Edit applies changes to the text of config.json and keeps the rest as the
// user wrote it. Both the old and the new text must be valid.
func Edit(data []byte, catalog usage.Catalog, changes ...Change) ([]byte, error) {
	if _, err := Parse(data, catalog); err != nil {
		return nil, err
	}
	source, _ := sourceOf(data) // Parse has accepted it
	root, _ := jsonc.Parse(source)
	e := editor{catalog: catalog, layout: jsonc.LayoutOf(&root, string(source))}
	for _, change := range changes {
		if err := change.Refusal(); err != nil {
			return nil, err
		}
		encoded, err := json.Marshal(change.Value)
		if err != nil {
			return nil, fmt.Errorf("encoding %s: %w", strings.Join(change.Key, "."), err)
		}
		parent := &root
		target := &root
		for depth, key := range change.Key {
			parent = target
			target = e.member(target, key, depth)
		}
		if change.setsSource && change.Value == nil {
			isTarget := func(item jsonc.Item) bool { return item.Value == target }
			jsonc.RemoveItem(parent, slices.IndexFunc(jsonc.ItemsOf(parent).All, isTarget))
		} else {
			e.layout.Replace(target, len(change.Key), string(encoded))
		}
	}
	edited := root.Pack()
	if _, err := Parse(edited, catalog); err != nil {
		return nil, err
	}
	return edited, nil
}

type editor struct {
	catalog usage.Catalog
	layout  jsonc.Layout
}

// member finds the key under any spelling that Parse accepts, or adds it.
func (e editor) member(parent *hujson.Value, key string, depth int) *hujson.Value {
	object, ok := parent.Value.(*hujson.Object)
	if !ok {
		object = &hujson.Object{}
		parent.Value = object
	}
	i := slices.IndexFunc(object.Members, func(m hujson.ObjectMember) bool {
		provider, err := e.catalog.Find(jsonc.KeyOf(m))
		return jsonc.KeyOf(m) == key || (err == nil && provider.ID == key)
	})
	if i >= 0 {
		return &object.Members[i].Value
	}
	e.layout.Append(parent, depth+1, key, "null")
	return &object.Members[len(object.Members)-1].Value
}

// TurnProvider is the change that turns a provider on or off.
func TurnProvider(id string, on bool) Change {
	return Change{Key: []string{"providers", id}, Value: on}
}

// ByID rewrites the settings that refer to an account by its name or lane id, which a new label or folder can change.
func (s Settings) ByID(accounts []usage.NamedAccount) (changes []Change) {
	lasting := func(name string) string {
		account, found := usage.First(accounts, func(a usage.NamedAccount) bool { return a.GoesBy(name) })
		if !found || strings.EqualFold(name, account.Email) {
			return name
		}
		return account.ID
	}
	id := lasting(s.Main)
	if id != s.Main {
		changes = append(changes, Change{Key: []string{"main"}, Value: id})
	}
	var pinned []string
	for _, name := range s.Pinned {
		pinned = append(pinned, lasting(name))
	}
	if !slices.Equal(pinned, s.Pinned) {
		changes = append(changes, Change{Key: []string{"pinned"}, Value: pinned})
	}
	return changes
}
