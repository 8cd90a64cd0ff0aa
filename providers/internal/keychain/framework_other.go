//go:build !(darwin && cgo)

package keychain

import (
	"time"

	"brimline/app/host"
)

// askFramework has no answer in a build without Security.framework.
func askFramework(host.Host, Item) (modified time.Time, found, answered bool) {
	return time.Time{}, false, false
}
