package host

import (
	"testing"

	"brimline/tests/harness"
)

func TestOnlyAMacsMissingRouteNamesTheLocalNetworkSetting(t *testing.T) {
	const noRoute = "ssh: connect to host devbox.local port 22: No route to host"
	mac := Host{OS: MacOS}
	harness.Contains(t, mac.ExplainBlockedNetwork(noRoute), noRoute, "Privacy & Security > Local Network")
	harness.Lacks(t, mac.ExplainBlockedNetwork("Permission denied (publickey)."), "Local Network")
	harness.Lacks(t, Host{OS: "linux"}.ExplainBlockedNetwork(noRoute), "Local Network")
}
