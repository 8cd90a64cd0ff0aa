package engine

import (
	"slices"

	"brimline/app/usage"
)

func (r *run) takeSightings() {
	r.sightings = append(r.sightings, r.Store.TakeSightings()...)
	r.placeSightings()
}

// placeSightings merges each waiting sighting into its account.
func (r *run) placeSightings() {
	slices.SortStableFunc(r.sightings, func(a, b usage.Sighting) int { return a.At.Compare(b.At) })
	r.sightings = slices.DeleteFunc(r.sightings, r.place)
}

// place reports false for a sighting that must wait for a look at the sign-ins.
func (r *run) place(sighting usage.Sighting) (done bool) {
	i := slices.IndexFunc(r.sources, func(s *source) bool { return s.info.ID == sighting.Provider })
	if i < 0 || !r.settings.Providers[sighting.Provider] {
		return true
	}
	s, now := r.sources[i], r.Now()
	if s.lookedAt.IsZero() {
		return false
	}
	account := findByFolder(s.accounts, sighting.Folder)
	if sighting.AccountID != "" {
		account = find(s.accounts, sighting.AccountID)
	}
	// Someone unknown may have signed in since the last look.
	if account == nil && s.lookedAt.Before(sighting.At) && !sighting.At.After(now) {
		r.look(s)
		return false
	}
	if account != nil && account.owns(sighting) {
		account.Account = account.Merge(sighting.Reading, now)
		account.acceptTokenFree()
	}
	return true
}

// owns is false for what belongs to whoever had the folder before. A session
// that was open at the change can go on reporting their limits.
func (a *tracked) owns(sighting usage.Sighting) bool {
	if sighting.AccountID == "" && sighting.At.Before(a.SignedInAt) {
		return false
	}
	theirs := a.Predecessor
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
	return slices.ContainsFunc(a.Limits, inTheirWindow) || !slices.ContainsFunc(sighting.Limits, couldBeTheirs)
}
