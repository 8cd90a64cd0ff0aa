package usage

import "strings"

// Imported reports an account that is known only through sources.
func (a Account) Imported() bool { return len(a.Folders) == 0 && len(a.Sources) > 0 }

// OnlyElsewhere reports an account of a built-in provider that no tool on this machine is signed in to. It is never
// picked.
func (a NamedAccount) OnlyElsewhere() bool { return a.Imported() && !a.Info.PlugIn }

func (a Account) importedFrom() string {
	if !a.Imported() {
		return ""
	}
	return a.Sources[0]
}

// IDByAddress is what other machines call an account that has no id but its folder's.
func IDByAddress(provider, email string) string {
	return AccountID(provider, "@", strings.ToLower(email))
}

// HasID accepts the account's id, and the one that a source gives it by its address.
func (a Identity) HasID(id string) bool {
	return a.ID == id || (a.Email != "" && IDByAddress(a.Provider, a.Email) == id)
}
