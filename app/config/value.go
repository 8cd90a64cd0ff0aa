package config

import (
	"encoding/json"
	"maps"
	"slices"

	"brimline/app/usage"
)

// Value gives the setting in force under a key such as {"guard", "mode"}, as JSON. With no key it gives them all.
func (s Settings) Value(catalog usage.Catalog, key []string) (value json.RawMessage, found bool) {
	s.Pinned = append([]string{}, s.Pinned...)
	s.Folders = maps.Clone(s.Folders)
	s.Accounts = maps.Clone(s.Accounts)
	for _, p := range catalog {
		if p.FolderVariable != "" {
			s.Folders[p.ID] = append([]string{}, s.Folders[p.ID]...)
		}
	}
	if len(key) > 1 && key[0] == "accounts" {
		chosen := s.Accounts[key[1]] // all defaults, if the file does not name the account
		s.Accounts[key[1]] = chosen
	}
	top := membersOf(encoded(s))
	maps.Copy(top, membersOf(encoded(s.Switches)))
	value = encoded(top)
	for _, part := range key {
		value, found = membersOf(value)[part]
		if !found {
			return nil, false
		}
	}
	return value, true
}

// Known reports whether Parse understands every key of a change, whatever it makes of the value.
func (c Change) Known(catalog usage.Catalog) bool {
	value := c.Value
	if value == nil {
		value = false // Parse passes over a key that is null
	}
	nested := encoded(value)
	for _, part := range slices.Backward(c.Key) {
		nested = encoded(map[string]json.RawMessage{part: nested})
	}
	settings, _ := Parse(nested, catalog)
	return len(settings.Warnings) == 0
}

func encoded(value any) json.RawMessage {
	data, _ := json.Marshal(value) // settings hold nothing that JSON cannot
	return data
}

// membersOf is empty for anything but an object.
func membersOf(value json.RawMessage) (members map[string]json.RawMessage) {
	_ = json.Unmarshal(value, &members)
	return members
}
