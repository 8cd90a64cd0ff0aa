package ledger

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"brimline/app/config"
	"brimline/app/provider"
	"brimline/app/spend"
)

// noteSignIns records who is signed in to each folder whose logs or account have changed. It asks the
// provider, because the engine's accounts can be a minute old, and someone may have signed in since.
func (c *collector) noteSignIns(ctx context.Context, folders []*accountLogs, settings config.Settings, now time.Time) {
	found := map[string][]provider.SignIn{}
	for _, f := range folders {
		if len(f.changed) == 0 && f.noted == f.account.Identity {
			continue
		}
		id := f.account.Provider
		f.noted = f.account.Identity
		if found[id] == nil {
			found[id] = f.provider.SignIns(ctx, settings)
		}
		i := slices.IndexFunc(found[id], func(s provider.SignIn) bool { return s.Folder.Path == f.Path })
		if i < 0 {
			continue
		}
		signIn := found[id][i]
		if signIn.ByAddress {
			signIn.ID = f.account.IDForAddress(signIn.ID, signIn.Email)
		} else if signIn.ID == f.id && !signIn.APIKey {
			continue // signed out, half-written or not read
		}
		history, changed := c.signIns[f.id].With(spend.Requester{
			Account: signIn.ID, APIKey: signIn.APIKey, Since: cmp.Or(signIn.Since, now).UnixMilli(),
			Organization: spend.Fingerprint(signIn.OrganizationID), Email: spend.Fingerprint(signIn.Email),
		}, now)
		c.signIns[f.id] = history
		c.signInsChanged = c.signInsChanged || changed
	}
}

func (c *collector) payers(f *accountLogs) spend.Payers {
	payers := spend.Payers{
		Current: f.account.Identity,
		Own:     c.signIns[f.id],
		All:     slices.Collect(maps.Values(c.signIns)),
	}
	for _, other := range c.folders {
		if other != f &&
			slices.ContainsFunc(other.roots, func(root string) bool { return slices.Contains(f.roots, root) }) {
			payers.Sharing = append(payers.Sharing, c.signIns[other.id])
		}
	}
	return payers
}
