package engine

import (
	"cmp"
	"slices"
	"time"

	"brimline/app/provider"
	"brimline/app/usage"
)

// regroup turns one provider's sign-ins into its accounts. A known account keeps
// its figures. One that is no longer signed in to any folder is dropped, unless a session may still have its key.
func regroup(known []*tracked, signIns []provider.SignIn, now time.Time) []*tracked {
	var accounts []*tracked
	byID := map[string][]provider.SignIn{}
	signIns = withFormerKeys(signIns, known, now)
	for _, signIn := range signIns {
		before := findByFolder(known, signIn.Folder.Path)
		owner := lastOwner(signIn, signIns, known)
		if signIn.ByAddress && before != nil {
			signIn.ID = before.IDForAddress(signIn.ID, signIn.Email)
		} else if owner != nil {
			signIn.Identity = owner.Identity
		}
		if byID[signIn.ID] == nil {
			accounts = append(accounts, cmp.Or(find(known, signIn.ID), newAccount(signIn, known, now)))
		}
		byID[signIn.ID] = append(byID[signIn.ID], signIn)
	}
	for _, account := range accounts {
		account.adopt(byID[account.ID], now)
		first := byID[account.ID][0]
		if first.ByAddress {
			account.emailSignIn = &first
		}
	}
	return accounts
}

// lastOwner returns the account that last had the folder, if the sign-in there names nobody
// (half-written, signed out or not read). That keeps the account's label and figures.
func lastOwner(signIn provider.SignIn, all []provider.SignIn, known []*tracked) *tracked {
	owner := findByFolder(known, signIn.Folder.Path)
	if owner == nil || !namesNobody(signIn) || owner.ID == signIn.ID {
		return nil
	}
	// An account that is signed in elsewhere must not be offered in a folder that it has left.
	left := signIn.Problem != nil && signIn.Problem.Status == usage.StatusSignedOut
	if left && slices.ContainsFunc(all, func(other provider.SignIn) bool { return other.ID == owner.ID }) {
		return nil
	}
	return owner
}

// namesNobody reports a sign-in that has only its folder's id, and nothing to ask with.
func namesNobody(signIn provider.SignIn) bool {
	byFolder := signIn.ID == usage.AccountID(signIn.Provider, signIn.Folder.Path)
	return byFolder && signIn.Email == "" && !signIn.APIKey && signIn.Ask == nil
}

func newAccount(signIn provider.SignIn, known []*tracked, now time.Time) *tracked {
	account := &tracked{Account: usage.Account{Identity: usage.Identity{ID: signIn.ID, Provider: signIn.Provider}}}
	before := findByFolder(known, signIn.Folder.Path)
	if before != nil {
		account.SignedInAt = now.UTC()
		if signIn.ByAddress {
			account.FirstUser = before.FirstUserHash()
		}
		limits := before.WideLimits()
		if len(limits) > 0 {
			account.PreviousOwnersLimit = &limits[len(limits)-1]
		}
	}
	return account
}

func find(accounts []*tracked, id string) *tracked {
	i := slices.IndexFunc(accounts, func(a *tracked) bool { return a.ID == id })
	if i >= 0 {
		return accounts[i]
	}
	return nil
}

func findByFolder(accounts []*tracked, path string) *tracked {
	for _, account := range accounts {
		if usage.HasFolder(slices.DeleteFunc(slices.Clone(account.Folders), usage.Folder.Former), path) {
			return account
		}
	}
	return nil
}
