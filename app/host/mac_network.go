package host

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"
	"time"
)

// macTransport adds what Go leaves out on macOS: the system's proxy, and SSL_CERT_FILE.
// Both are looked up for each request, since requests are minutes apart and a laptop changes networks.
type macTransport struct{ Host }

func (m macTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.DisableKeepAlives = true
	if cmp.Or(m.Getenv("HTTPS_PROXY"), m.Getenv("https_proxy"), m.Getenv("NO_PROXY"), m.Getenv("no_proxy")) == "" {
		transport.Proxy = m.systemProxy
	}
	file := m.Getenv("SSL_CERT_FILE")
	if file != "" {
		roots, err := x509.SystemCertPool()
		if err != nil {
			return nil, fmt.Errorf("loading the system's certificates: %w", err)
		}
		certificates, _ := os.ReadFile(file) // as on Linux, a missing file adds none
		roots.AppendCertsFromPEM(certificates)
		transport.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
	}
	return transport.RoundTrip(r)
}

// systemProxy reads lines such as "HTTPSPort : 8080" and, among the exceptions, "0 : *.local".
func (m macTransport) systemProxy(r *http.Request) (*url.URL, error) {
	out, err := m.Run(
		r.Context(),
		Command{Path: "/usr/sbin/scutil", Args: []string{"--proxy"}, Timeout: 5 * time.Second},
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
