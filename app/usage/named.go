package usage

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
)

// NamedAccount is an account as people and agents refer to it.
type NamedAccount struct {
	Account
	Info   ProviderInfo
	Handle string // "claude", "claude:work"
	Name   string // "Claude", "Claude (work)"
	Label  string // the user's own, or ""
	Hidden bool
	// Keep and KeepWeek are its standing reserve, in percent of each 5-hour window and of the week.
	Keep, KeepWeek float64
	// Model is the one that work on the account would use, or "" if that is unknown.
	Model string
	// PausedUntil is set while the guard pauses the account.
	PausedUntil time.Time
	// PausedForReserve means that nothing but a reserve is behind the pause.
	PausedForReserve bool
	// Need is the size of the job that is asked about, in points of a 5-hour window. With 0 the size is unknown.
	Need float64
	// Terms is nil where nothing but their use narrows the limits.
	Terms Terms
}

// NameAccounts gives each account its handle and name. A provider's first account has
// the plain ones, and the others add their label or folder suffix.
func NameAccounts(accounts []NamedAccount) {
	taken := map[string]bool{}
	paths := map[string][]string{}
	for _, account := range accounts {
		paths[account.Provider] = append(paths[account.Provider], account.Folder().Path)
	}
	for i := range accounts {
		account := &accounts[i]
		account.Handle = account.Info.Handle
		account.Name = account.Info.Name
		suffix := account.Label
		if taken[account.Handle] {
			base := cmp.Or(account.Label, account.importedFrom(), account.folderSuffix(paths[account.Provider]))
			suffix = base
			for n := 2; taken[account.handleWith(suffix)]; n++ {
				suffix = fmt.Sprintf("%s %d", base, n)
			}
			account.Handle = account.handleWith(suffix)
		}
		if suffix != "" {
			account.Name += " (" + suffix + ")"
		}
		taken[account.Handle] = true
		taken[account.handleWith(suffix)] = true
	}
}

func (a NamedAccount) handleWith(suffix string) string {
	return a.Info.Handle + ":" + strings.Join(strings.Fields(strings.ToLower(suffix)), "-")
}

// folderSuffix is "work" for ~/.claude-work, and "x" for ~/clients/x/claude: the
// last part of the path that is neither the tool's name nor shared with another of its provider's paths.
func (a NamedAccount) folderSuffix(paths []string) string {
	own := a.Folder().Path
	// One folder can hold the sign-ins of two sites, and then says nothing about either.
	first := slices.Index(paths, own)
	if own != "" && slices.Contains(paths[first+1:], own) && a.Folder().Via == nil {
		if a.Organization != "" {
			return "work"
		}
		return "personal"
	}
	nameOf := func(dir string) string {
		return strings.TrimPrefix(strings.TrimPrefix(path.Base(dir), "."), a.Info.Handle+"-")
	}
	for dir := own; len(dir) > len("~"); dir = path.Dir(dir) {
		tail := strings.TrimPrefix(own, path.Dir(dir))
		shared := slices.ContainsFunc(
			paths,
			func(other string) bool { return other != own && strings.HasSuffix(other, tail) },
		)
		name := nameOf(dir)
		if name != "" && !shared && !strings.EqualFold(name, a.Info.Handle) {
			return name
		}
	}
	return cmp.Or(nameOf(own), "other")
}

// Accounts gives the accounts without their names.
func Accounts(named []NamedAccount) []Account {
	accounts := make([]Account, len(named))
	for i, account := range named {
		accounts[i] = account.Account
	}
	return accounts
}
