package host

import (
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"
)

// systemProxy reads lines such as "HTTPSPort : 8080" and, among the exceptions, "0 : *.local".
func (n network) systemProxy(r *http.Request) (*url.URL, error) {
	out, err := n.Run(
		r.Context(),
		Command{Path: n.SystemPath("/usr/sbin/scutil"), Args: []string{"--proxy"}, Timeout: 5 * time.Second},
	)
	if err != nil {
		return nil, err
	}
	// The settings of single interfaces follow those in force.
	inForce, _, _ := strings.Cut(string(out.Stdout), "__SCOPED__")
	settings := map[string]string{}
	for line := range strings.Lines(inForce) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), " : ")
		excepted, _ := path.Match(value, r.URL.Hostname())
		if excepted && strings.Trim(key, "0123456789") == "" {
			return nil, nil
		}
		settings[key] = value
	}
	for _, kind := range []struct{ key, scheme string }{{"HTTPS", "http"}, {"SOCKS", "socks5"}} {
		if settings[kind.key+"Enable"] == "1" {
			return &url.URL{
				Scheme: kind.scheme,
				Host:   net.JoinHostPort(settings[kind.key+"Proxy"], settings[kind.key+"Port"]),
			}, nil
		}
	}
	return nil, nil
}
