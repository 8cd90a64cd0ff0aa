package engine

import (
	"slices"

	"brimline/app/usage"
)

func (r *run) takeSightings() {
	r.sightings = append(r.sightings, r.Store.TakeSightings()...)
	r.placeSightings()
}

// placeSightings merges each waiting sighting into its account. It waits until
// the provider's accounts are known; one that then fits no account is dropped.
func (r *run) placeSightings() {
	now := r.Now()
	slices.SortStableFunc(r.sightings, func(a, b usage.Sighting) int { return a.At.Compare(b.At) })
	r.sightings = slices.DeleteFunc(r.sightings, func(sighting usage.Sighting) (done bool) {
		i := slices.IndexFunc(r.sources, func(s *source) bool { return s.info.ID == sighting.Provider })
		if i < 0 || !r.settings.Providers[sighting.Provider] {
			return true
		}
		s := r.sources[i]
		if s.lookedAt.IsZero() {
			return false
		}
		if account := s.owner(sighting); account != nil {
			account.Account = account.Merge(sighting.Reading, now)
			account.acceptTokenFree()
		}
		return true
	})
}

func (s *source) owner(sighting usage.Sighting) *tracked {
	if sighting.AccountID != "" {
		return find(s.accounts, sighting.AccountID)
	}
	account := findByFolder(s.accounts, sighting.Folder)
	if account == nil || sighting.At.Before(account.SignedInAt) {
		return nil
	}
	return account
}
