package engine

import (
	"slices"
	"time"

	"brimline/app/provider"
	"brimline/app/usage"
)

const (
	// formerKeyLife is how long a session is taken to go on with a key that has left its agent's settings.
	formerKeyLife = 24 * time.Hour
	// heldFrom is the figure from which a limit may be holding such a session, so that its key is kept until the reset.
	heldFrom = 50

	formerKeyMessage = "This key is no longer in any agent's settings. " +
		"It is kept for a while, because a running session may still have it."
)

// withFormerKeys adds a sign-in for each key that a known account had in an agent's settings, and that is not found
// there now. An agent reads its key when it starts, so running sessions must still be held and counted for that plan.
// These sign-ins come last, so that a folder's present key is found first.
func withFormerKeys(signIns []provider.SignIn, known []*tracked, now time.Time) []provider.SignIn {
	all := slices.Clone(signIns)
	for _, account := range known {
		for _, folder := range account.Folders {
			inFolder := func(s provider.SignIn) bool { return s.Folder.Via != nil && s.Folder.Path == folder.Path }
			found := func(s provider.SignIn) bool { return inFolder(s) && s.ID == account.ID }
			if folder.Via == nil || len(folder.Via.Services) == 0 || slices.ContainsFunc(all, found) {
				continue
			}
			i := slices.IndexFunc(all[:len(signIns)], inFolder)
			if !folder.Former() && i >= 0 && namesNobody(all[i]) {
				// The settings cannot be read, or hold only a variable's name, so the key is taken to be the same.
				all[i].Identity = account.Identity
				all[i].Folder = folder
				continue
			}
			if folder.Via.Key == "" {
				continue // a sign-in is renewed from the agent's files, so no session outlives it for long
			}
			if !folder.Former() {
				folder.Via = new(folder.Via.Ended(keyEnd(account, all[:len(signIns)], inFolder, now)))
			}
			if mayStillBeUsed(account, *folder.Via, now) {
				problem := &provider.Problem{Status: usage.StatusSignedOut, Message: formerKeyMessage}
				all = append(all, provider.SignIn{Identity: account.Identity, Folder: folder, Problem: problem})
			}
		}
	}
	return all
}

// keyEnd is when an account's key left a folder: when its successor was saved there, or else now.
func keyEnd(account *tracked, signIns []provider.SignIn, inFolder func(provider.SignIn) bool, now time.Time) time.Time {
	i := slices.IndexFunc(signIns, inFolder)
	if i < 0 || signIns[i].Since.Before(account.VerifiedAt) || signIns[i].Since.IsZero() ||
		signIns[i].Since.After(now) {
		return now.UTC()
	}
	return signIns[i].Since.UTC()
}

func mayStillBeUsed(account *tracked, via usage.Via, now time.Time) bool {
	mayHold := func(l usage.Limit) bool { return l.ResetsAt.After(now) && l.Percent != nil && *l.Percent >= heldFrom }
	return usage.Age(via.Until, now) < formerKeyLife || slices.ContainsFunc(account.Limits, mayHold)
}
