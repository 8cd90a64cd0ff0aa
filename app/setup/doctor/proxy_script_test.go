package doctor_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/service"
	"brimline/app/setup/doctor"
	"brimline/tests/harness"
)

func TestAProxyScriptIsNamedWhereNothingElseGivesAProxy(t *testing.T) {
	const script = "ProxyAutoConfigEnable : 1\nProxyAutoConfigURLString : http://wpad.example/proxy.pac\n"
	for _, c := range []struct {
		settings, variable string
		named              bool
	}{
		{settings: script, named: true},
		{settings: "ProxyAutoDiscoveryEnable : 1", named: true},
		{settings: "ProxyAutoConfigEnable : 0"},
		{settings: script + "HTTPSEnable : 1"},
		{settings: script, variable: "HTTPS_PROXY=proxy.example:8080"},
	} {
		home := &harness.Home{T: t, Dir: t.TempDir()}
		home.Install("/usr/sbin/scutil", "echo '"+c.settings+"'")
		mac := host.Host{OS: host.MacOS, Home: home.Dir, Environ: []string{c.variable}, Now: time.Now, Run: host.Exec}
		noProviders := func(host.Host) provider.List { return provider.Fixed() }
		report := doctor.Doctor{Service: service.New(mac, noProviders)}.Examine(t.Context())
		named := slices.ContainsFunc(
			report.Checks,
			func(c doctor.Check) bool { return strings.Contains(c.Detail, "PAC") },
		)
		if named != c.named {
			t.Errorf("%+v gave %+v", c, report.Checks)
		}
	}
}
