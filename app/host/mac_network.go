package host

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"
)

// proxySettings are those of System Settings > Network.
type proxySettings struct {
	values map[string]string
	// exceptions are patterns of the hosts that are reached directly.
	exceptions []string
}

// macProxySettings reads lines such as "HTTPSPort : 8080" and, among the exceptions, "0 : *.local".
func (h Host) macProxySettings(ctx context.Context) (proxySettings, error) {
	scutil := Command{Path: h.SystemPath("/usr/sbin/scutil"), Args: []string{"--proxy"}, Timeout: 5 * time.Second}
	out, err := h.Run(ctx, scutil)
	// The settings of single interfaces follow those in force.
	inForce, _, _ := strings.Cut(string(out.Stdout), "__SCOPED__")
	settings := proxySettings{values: map[string]string{}}
	for line := range strings.Lines(inForce) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), " : ")
		if strings.Trim(key, "0123456789") == "" {
			settings.exceptions = append(settings.exceptions, value)
		} else {
			settings.values[key] = value
		}
	}
	return settings, err
}

func (s proxySettings) enabled(feature string) bool { return s.values[feature+"Enable"] == "1" }

// IgnoresProxyScript reports a Mac that chooses its proxy with a script (a PAC file), where nothing else names one.
// Brimline cannot run such a script, and so connects directly.
func (h Host) IgnoresProxyScript(ctx context.Context) bool {
	if h.OS != MacOS || h.proxyVariable() != "" {
		return false
	}
	settings, _ := h.macProxySettings(ctx) // each request reports that failure
	scripted := settings.enabled("ProxyAutoConfig") || settings.enabled("ProxyAutoDiscovery")
	return scripted && !settings.enabled("HTTPS") && !settings.enabled("SOCKS")
}

func (h Host) proxyVariable() string { return cmp.Or(h.Getenv("HTTPS_PROXY"), h.Getenv("https_proxy")) }

func (n network) systemProxy(r *http.Request) (*url.URL, error) {
	settings, err := n.macProxySettings(r.Context())
	if err != nil {
		return nil, err
	}
	for _, pattern := range settings.exceptions {
		excepted, _ := path.Match(pattern, r.URL.Hostname())
		if excepted {
			return nil, nil
		}
	}
	for _, kind := range []struct{ key, scheme string }{{"HTTPS", "http"}, {"SOCKS", "socks5"}} {
		if settings.enabled(kind.key) {
			return &url.URL{
				Scheme: kind.scheme,
				Host:   net.JoinHostPort(settings.values[kind.key+"Proxy"], settings.values[kind.key+"Port"]),
			}, nil
		}
	}
	return nil, nil
}
