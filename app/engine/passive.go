package engine

import (
	"slices"

	"brimline/app/provider"
	"brimline/app/usage"
)

// takePassiveReadings empties the inbox of the readings that came unasked, such as a status line's.
func (r *run) takePassiveReadings() {
	r.passive = append(r.passive, r.Store.TakePassiveReadings()...)
	r.mergePassiveReadings()
}

// mergePassiveReadings merges each waiting passive reading into its account.
func (r *run) mergePassiveReadings() {
	r.dirty = r.dirty || len(r.passive) > 0
	slices.SortStableFunc(r.passive, func(a, b usage.PassiveReading) int { return a.At.Compare(b.At) })
	var waiting []usage.PassiveReading
	for _, reading := range r.passive {
		if !r.mergePassive(reading) {
			waiting = append(waiting, reading)
		}
	}
	r.passive = waiting
}

// mergePassive merges or drops one reading. It reports false if the sign-ins must be read first.
func (r *run) mergePassive(reading usage.PassiveReading) (done bool) {
	i := slices.IndexFunc(r.providers, func(s *providerState) bool { return s.info.ID == reading.Provider })
	if i < 0 || !r.settings.Providers[reading.Provider] {
		return true
	}
	s := r.providers[i]
	now := r.Now()
	if s.lookedAt.IsZero() {
		return false
	}
	account := findByFolder(s.accounts, reading.Folder)
	if reading.AccountID != "" {
		account = find(s.accounts, reading.AccountID)
	}
	// Someone unknown may have signed in since the last look. The reading is tried again after the next.
	if account == nil && s.lookedAt.Before(reading.At) && !reading.At.After(now) {
		r.checkSignIns(s)
		return false
	}
	if account == nil {
		return true
	}
	if account.emailSignIn != nil && reading.Email != "" && !reading.At.Before(account.SignedInAt) {
		account = r.switchByEmail(s, account, reading)
	}
	r.backfill(account, reading)
	if account.owns(reading) {
		account.Account = account.Merge(reading.Reading, now)
		account.okOnceItHasFigures()
	}
	return true
}

// switchByEmail replaces the account with a new one, if the reading is another person's.
func (r *run) switchByEmail(s *providerState, account *tracked, reading usage.PassiveReading) *tracked {
	signIn := *account.emailSignIn
	signIn.ID = account.IDForAddress(usage.AccountID(signIn.Provider, signIn.Folder.Path), reading.Email)
	if signIn.ID == account.ID {
		return account
	}
	signIn.Email = reading.Email
	next := newAccount(signIn, s.accounts, reading.At)
	next.adopt([]provider.SignIn{signIn}, r.Now())
	next.Folders = account.Folders
	next.emailSignIn = &signIn
	next.PreviousOwnersLimit = nil // the email says whose each reading is
	s.accounts[slices.Index(s.accounts, account)] = next
	return next
}

// owns is false for a reading of the account that had the folder before. A session
// that was open at the change of account can go on reporting the old one's limits.
func (a *tracked) owns(reading usage.PassiveReading) bool {
	if reading.AccountID == "" && reading.At.Before(a.SignedInAt) {
		return false
	}
	theirs := a.PreviousOwnersLimit
	if theirs == nil || theirs.Percent == nil || theirs.ResetsAt.IsZero() {
		return true
	}
	inTheirWindow := func(l usage.Limit) bool {
		return l.Key() == theirs.Key() && usage.SameWindow(l.ResetsAt, theirs.ResetsAt)
	}
	// Use only rises, give or take rounding, so a lower figure in that window is not theirs.
	couldBeTheirs := func(l usage.Limit) bool {
		return inTheirWindow(l) && l.Percent != nil && *l.Percent+1 > *theirs.Percent
	}
	// If both accounts have the same window, it tells them apart no longer.
	return slices.ContainsFunc(a.Limits, inTheirWindow) || !slices.ContainsFunc(reading.Limits, couldBeTheirs)
}
