package sources

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"brimline/app/spend"
	"brimline/app/text"
	"brimline/app/usage"
)

// Outgoing decides what may leave this machine in an export, and in what form.
// docs/reference/privacy.md lists all of it, so a field that is added here is added there.
type Outgoing struct {
	credit spend.Credit
	// portable replaces the ids that only name a folder, since someone else may have that folder on another machine.
	portable map[string]string
}

// NewOutgoing takes the settings, the providers and the accounts as they are stored.
func NewOutgoing(credit spend.Credit) Outgoing {
	off := func(a usage.Account) bool { return !credit.Settings.Providers[a.Provider] }
	credit.Accounts = slices.DeleteFunc(slices.Clone(credit.Accounts), off)
	o := Outgoing{credit: credit, portable: map[string]string{}}
	for _, a := range credit.Accounts {
		if slices.ContainsFunc(a.Folders, func(f usage.Folder) bool { return spend.FolderID(a.Provider, f) == a.ID }) {
			o.portable[a.ID] = "folder-" + a.ID
			if a.Email != "" {
				o.portable[a.ID] = usage.IDByAddress(a.Provider, a.Email)
			}
		}
	}
	return o
}

// accounts are those that are signed in here.
func (o Outgoing) accounts() []Account {
	accounts := []Account{}
	for _, a := range o.credit.Accounts {
		if !a.EverSignedIn() || a.Imported() || a.Former() {
			continue
		}
		a.ID = cmp.Or(o.portable[a.ID], a.ID)
		limits := []usage.Limit{}
		for _, l := range a.Limits {
			limits = append(limits, l.AsRead())
		}
		accounts = append(accounts, Account{
			Identity:     a.Identity,
			Status:       a.Status,
			Limits:       limits,
			Wallet:       a.Wallet,
			VerifiedAt:   a.VerifiedAt,
			Blocked:      a.Blocked,
			BlockedUntil: a.BlockedUntil,
		})
	}
	return accounts
}

// label gives the form in which a request's label is sent. A request of a provider that is off is not sent.
func (o Outgoing) label(stored spend.Label) (label spend.Label, sent bool) {
	label = spend.Resolve(o.credit.Accounts, stored)
	if label.Account == label.Folder {
		label.Account = cmp.Or(o.portable[label.Account], "folder-"+label.Account)
	}
	label.Account = cmp.Or(o.portable[label.Account], label.Account)
	label.Folder = ""
	label.Model = bareModel(label.Model)
	return label, o.credit.On(label) && !o.mayBeOfAPlanTurnedOff(label)
}

// mayBeOfAPlanTurnedOff goes by the model's name, since the key of a plan that is off is not read.
func (o Outgoing) mayBeOfAPlanTurnedOff(label spend.Label) bool {
	return label.Route == spend.RouteOther && slices.ContainsFunc(o.credit.Catalog, func(p usage.ProviderInfo) bool {
		return o.credit.Settings.TurnedOff(p.ID) && p.Models != "" &&
			strings.HasPrefix(strings.ToLower(label.Model), p.Models)
	})
}

// scope names the providers that are on. A cursor holds only within one scope, so that the earlier requests of a
// provider are sent once it is turned on.
func (o Outgoing) scope() string {
	off := func(id string) bool { return !o.credit.Settings.Providers[id] }
	return usage.ShortHash(strings.Join(slices.DeleteFunc(o.credit.Catalog.IDs(), off), " "))
}

// bareModel is the last part of a model's name. What comes before it can be a path, or a cloud's account and project,
// and has no bearing on the price. It is "" where the last part is not known.
func bareModel(model string) string {
	bare := model[strings.LastIndexAny(model, `/\`)+1:]
	// A name that was cut short when it was logged may end in a folder's name. The cut drops a space at its end.
	cutShort := bare != model && utf8.RuneCountInString(model) >= text.MaxName-1
	// A name with percent escapes can hide its slashes and colons.
	if cutShort || strings.HasPrefix(bare, "arn:") || strings.Contains(bare, "%") {
		return ""
	}
	return bare
}
