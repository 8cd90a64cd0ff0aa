package host

import "strings"

// ExplainBlockedNetwork adds the likely cause to the error of a program or a connection, if there is one. macOS keeps
// an app off the local network until the user allows it, and says only that there is no route. Terminal is exempt, so
// the same command works there.
func (h Host) ExplainBlockedNetwork(message string) string {
	if h.OS != MacOS || !strings.Contains(strings.ToLower(message), "no route to host") {
		return message
	}
	return strings.TrimSuffix(message, ".") + ". If that machine is on your own network, turn Brimline on under " +
		"System Settings > Privacy & Security > Local Network"
}
