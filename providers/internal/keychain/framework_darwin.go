//go:build darwin && cgo

package keychain

import (
	"time"

	framework "github.com/keybase/go-keychain"

	"brimline/app/host"
)

// askFramework reads attributes without starting a program. It never asks for the secret.
func askFramework(h host.Host, item Item) (modified time.Time, found, answered bool) {
	// The framework opens the real user's Keychain, which a host that is confined to its home must not see.
	if h.Root == "" {
		return time.Time{}, false, false
	}
	query := framework.NewItem()
	query.SetSecClass(framework.SecClassGenericPassword)
	query.SetService(item.Service)
	query.SetAccount(item.Account)
	query.SetMatchLimit(framework.MatchLimitOne)
	query.SetReturnAttributes(true)
	results, err := framework.QueryItem(query)
	if len(results) == 0 {
		return time.Time{}, false, err == nil
	}
	return results[0].ModificationDate, true, true
}
