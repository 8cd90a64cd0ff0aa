package usage

import (
	"slices"
	"strings"
)

// AccountRef points at whichever account is signed in to a folder.
type AccountRef struct {
	Provider string `json:"provider"`
	Folder   string `json:"folder,omitempty"` // as Folder.Path; "" is the default one
	// Service names what a session uses in place of the folder's plan: a key, a cloud or another endpoint.
	Service string `json:"service,omitempty"`
	// Key is the ShortHash of the key that a running session sends to that service, if it can be seen.
	Key string `json:"key,omitempty"`
}

// In reports whether the reference leads to one of a provider's folders. With a Service, only the plan behind that
// fits.
func (r AccountRef) In(provider string, folders []Folder) bool {
	if r.Service != "" {
		return slices.ContainsFunc(folders, func(f Folder) bool {
			inFolder := f.Via != nil && ((r.Folder == "" && f.Via.Default) || HasFolder([]Folder{f}, r.Folder))
			return inFolder && f.Via.Provider == r.Provider && f.Via.Serves(r.Service) &&
				(r.Key == "" || f.Via.Key == "" || r.Key == f.Via.Key)
		})
	}
	inDefault := r.Folder == "" && slices.ContainsFunc(folders, func(f Folder) bool { return f.Default })
	return r.Provider == provider && (inDefault || HasFolder(folders, r.Folder))
}

// KeyIn is the Key that the reference leads to among an account's folders, or "".
func (r AccountRef) KeyIn(folders []Folder) string {
	for _, f := range folders {
		if f.Via != nil && r.Service != "" && r.In("", []Folder{f}) {
			return f.Via.Key
		}
	}
	return ""
}

// Find returns the account that is signed in there.
func (r AccountRef) Find(accounts []NamedAccount) (NamedAccount, bool) {
	return First(accounts, func(a NamedAccount) bool { return r.In(a.Provider, a.Folders) })
}

// GoesBy accepts the account's handle, name, id or address, in any letter case.
func (a NamedAccount) GoesBy(name string) bool {
	return name != "" &&
		slices.ContainsFunc(
			[]string{a.Handle, a.Name, a.ID, a.Email},
			func(n string) bool { return strings.EqualFold(n, name) },
		)
}

// First returns the first account that is wanted.
func First(accounts []NamedAccount, wanted func(NamedAccount) bool) (NamedAccount, bool) {
	i := slices.IndexFunc(accounts, wanted)
	if i >= 0 {
		return accounts[i], true
	}
	return NamedAccount{}, false
}

// WithID returns the account that has that id.
func WithID(accounts []NamedAccount, id string) (NamedAccount, bool) {
	return First(accounts, func(a NamedAccount) bool { return a.ID == id })
}
