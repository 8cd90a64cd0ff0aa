package spend

import (
	"slices"
	"strings"
	"time"

	"brimline/app/usage"
)

// UnknownAccount is credited with a request that more than one account could have made.
const UnknownAccount = "unknown"

const maxSignIns = 1000

// Fingerprint stands for an address or an organization's id, so that neither is stored. That of "" is "".
func Fingerprint(name string) string {
	if name == "" {
		return ""
	}
	return usage.ShortHash(strings.ToLower(name))
}

// Requester is what is known of whoever makes requests, from some time on. Any field may be empty.
type Requester struct {
	Account      string `json:"account,omitempty"`
	Organization string `json:"organization,omitempty"` // a Fingerprint
	Email        string `json:"email,omitempty"`        // a Fingerprint
	APIKey       bool   `json:"api_key,omitempty"`
	Since        int64  `json:"since,omitempty"` // Unix milliseconds
	// OrAt is a second time at which the client may have read its sign-in. It is set while the log leaves that open.
	OrAt int64 `json:"-"`
}

// SignIn records a period in which one account was signed in to a folder.
type SignIn struct {
	Requester
	Seen int64 `json:"seen"` // when it was last found there, to the minute
}

// SignIns are the accounts that one folder has had, oldest first.
type SignIns []SignIn

// With records who is signed in now, and reports whether that changed anything.
func (s SignIns) With(who Requester, now time.Time) (SignIns, bool) {
	seen := now.UnixMilli()
	if len(s) > 0 {
		last := &s[len(s)-1]
		if last.Account == who.Account && last.APIKey == who.APIKey {
			aged := seen-last.Seen >= time.Minute.Milliseconds()
			if aged {
				last.Seen = seen
			}
			return s, aged
		}
		who.Since = max(who.Since, last.Seen) // a sign-in file that was moved into place keeps its old date
	}
	who.Since = min(who.Since, seen)
	return append(s[max(len(s)+1-maxSignIns, 0):], SignIn{who, seen}), true
}

// at is who was signed in at a time or, before the first that is known, that one.
func (s SignIns) at(unixMilli int64) Requester {
	for i, signIn := range slices.Backward(s) {
		if signIn.Since <= unixMilli || i == 0 {
			return signIn.Requester
		}
	}
	return Requester{}
}

// Payer is the account whose plan or key a request used.
type Payer struct {
	Account string
	APIKey  bool
	// Guessed means that neither the log nor the folder's sign-ins reach back to the request.
	Guessed bool
}

// Payers finds who made the requests in the logs of one account folder.
type Payers struct {
	// Current is the folder's account, for when it has no SignIns.
	Current usage.Identity
	Own     SignIns
	// Sharing has the sign-ins of the other folders that are linked to the same logs. All has those of every folder
	// that was ever seen.
	Sharing, All []SignIns
}

// Of finds the payer of a request, from what its log says and who was signed in at that time.
func (p *Payers) Of(logged Requester, at int64) Payer {
	other := logged.OrAt
	if other != 0 {
		logged.OrAt = 0
		if p.Of(logged, at).Account != p.Of(logged, other).Account {
			return Payer{Account: UnknownAccount, Guessed: true}
		}
	}
	here := p.Own.at(at)
	known := here.Account != "" && here.Since <= at
	if here.Account == "" {
		here = Requester{Account: p.Current.ID, APIKey: p.Current.APIKey}
	}
	hadAnotherAccount := func(s SignIns) bool { return len(s) > 0 && s.at(at).Account != here.Account }
	shared := slices.ContainsFunc(p.Sharing, hadAnotherAccount)
	sameOrganization := logged.Organization == "" || logged.Organization == here.Organization
	switch {
	case logged.Account == UnknownAccount && here.Organization == "" && !shared:
		// Nobody is signed in, so the folder stands for its token.
		return Payer{Account: here.Account, APIKey: here.APIKey, Guessed: !known}
	case logged.Account == UnknownAccount:
		return Payer{Account: UnknownAccount}
	case known && !shared && sameOrganization && here.Since > logged.Since: // signed in after the log last named anyone
		return Payer{Account: here.Account, APIKey: here.APIKey}
	case logged.Account != "":
		return Payer{Account: logged.Account}
	case logged.Organization != "" || logged.Email != "":
		if shared || !known {
			here = Requester{}
		}
		return Payer{Account: p.identify(logged, here)}
	case shared:
		return Payer{Account: UnknownAccount, APIKey: logged.APIKey}
	}
	return Payer{Account: here.Account, APIKey: here.APIKey || logged.APIKey, Guessed: !known}
}

// identify finds the account with the logged organization. The address, and then the
// folder's own sign-in, tell apart the members of one team.
func (p *Payers) identify(logged, here Requester) string {
	var members, addressed []string
	for _, folder := range p.All {
		for _, s := range folder {
			sameAddress := s.Email != "" && s.Email == logged.Email
			if logged.Organization == "" && !sameAddress ||
				logged.Organization != "" && s.Organization != logged.Organization {
				continue
			}
			members = append(members, s.Account)
			if sameAddress {
				addressed = append(addressed, s.Account)
			}
		}
	}
	if len(addressed) > 0 {
		members = addressed
	}
	if slices.Contains(members, here.Account) {
		return here.Account
	}
	members = slices.Compact(members)
	if len(members) == 1 {
		return members[0]
	}
	return UnknownAccount
}

// FolderID is a hash of an account folder's path. It is also the id of the account there while nobody is known to be
// signed in.
func FolderID(provider string, folder usage.Folder) string {
	return usage.AccountID(provider, folder.Path)
}

// Owner is the id of the account that is credited with a label's requests. Use stays with whoever
// made it; but where the log or the folder names nobody, it goes to the folder's account.
func Owner(accounts []usage.Account, label Label) string {
	for i := range accounts { // by index, since an account is large to copy for each of a year's rows
		account := &accounts[i]
		if account.ID == label.Account || (label.Machine != "" && account.HasID(label.Account)) {
			return account.ID
		}
	}
	for i := range accounts {
		account := &accounts[i]
		for _, folder := range account.Folders {
			nameless := account.FirstUser == "" && (label.Account == label.Folder || account.ID == label.Folder)
			if nameless && account.Provider == label.Source && FolderID(account.Provider, folder) == label.Folder {
				return account.ID
			}
		}
	}
	return label.Account
}
