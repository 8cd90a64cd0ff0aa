package ledger

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"brimline/app/config"
	"brimline/app/spend"
)

// Source is the ledger's record of another machine or a plug-in.
type Source struct {
	spend.Import
	Name string `json:"name"`
	// Command is a hash of the source's command, by which it is known again under a new name.
	Command uint64 `json:"command,omitempty"`
	// Removed means that the settings no longer have it. Its requests are kept, and do not count.
	Removed bool `json:"removed,omitempty"`
}

// Named returns the record of the source with that name, and adds one if there is none.
func (s *State) Named(name string) *Source {
	s.Sources = slices.Clone(s.Sources)
	i := slices.IndexFunc(s.Sources, func(source Source) bool { return source.Name == name })
	if i >= 0 {
		return &s.Sources[i]
	}
	source := Source{Name: name, Import: spend.Import{ID: int64(len(s.Sources) + 1), FirstName: name}}
	if slices.ContainsFunc(s.Sources, func(other Source) bool { return other.FirstName == name }) {
		source.FirstName = fmt.Sprint(name, "/", source.ID)
	}
	s.Sources = append(s.Sources, source)
	return &s.Sources[len(s.Sources)-1]
}

// following makes the sources in the settings count, and no others. A source is known by its command before its name,
// since a name can pass to another machine.
func (s State) following(settings map[string]config.Source) State {
	s.Sources = slices.Clone(s.Sources)
	names := slices.Sorted(maps.Keys(settings))
	for i, source := range s.Sources {
		hasItsCommand := func(name string) bool { return commandHash(settings[name]) == source.Command }
		renamed := slices.IndexFunc(names, hasItsCommand)
		if renamed >= 0 && !hasItsCommand(source.Name) {
			s.Sources[i].Name = names[renamed]
		}
	}
	for _, name := range names {
		s.Named(name)
		for i, source := range s.Sources {
			if source.Name == name {
				s.Sources[i].Command = commandHash(settings[name])
			}
		}
	}
	for i, source := range s.Sources {
		_, kept := settings[source.Name]
		s.Sources[i].Removed = !kept
	}
	return s
}

func commandHash(source config.Source) uint64 {
	words, _ := json.Marshal(source.Command) // strings always encode
	return spend.Hash(words)
}

// machines has the name of each source that counts, by its id.
func (s State) machines() map[int64]string {
	names := map[int64]string{}
	for _, source := range s.Sources {
		if !source.Removed {
			names[source.ID] = source.Name
		}
	}
	return names
}
