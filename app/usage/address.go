package usage

import (
	"cmp"
	"strings"
)

// IDForAddress is the id of whoever has that address, in the folder of an account that only its address
// identifies; "" stands for the account's own. The folder's first user keeps folderID, and so their settings.
func (a Account) IDForAddress(folderID, email string) string {
	email = cmp.Or(email, a.Email)
	first := a.FirstUserHash()
	if first == "" || first == addressHash(email) {
		return folderID
	}
	return AccountID(a.Provider, strings.ToLower(email))
}

// FirstUserHash is the FirstUser of the account that follows this one in its folder.
func (a Account) FirstUserHash() string { return cmp.Or(a.FirstUser, addressHash(a.Email)) }

func addressHash(email string) string {
	if email == "" {
		return ""
	}
	return ShortHash(strings.ToLower(email))
}
