package agent

import (
	"cmp"
)

// openCodeService is set by the guard's plug-in.
func openCodeService(r RunningSession) string {
	return cmp.Or(r.Host.Getenv("BRIMLINE_SERVICE"), ServiceUnknown)
}
