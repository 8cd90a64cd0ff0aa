package host

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

// maxAuthorities is far above the size of a system's whole bundle of certificates.
const maxAuthorities = 16 << 20

// Variable is an environment variable, with the place that set it.
type Variable struct {
	Name, Value string
	// File is "" for Brimline's own environment.
	File string
}

// String names the variable and its place. It leaves out the value, which may hold a password.
func (v Variable) String() string {
	return v.Name + " in " + cmp.Or(v.File, "the environment")
}

// Route is how an agent connects. What it leaves unset follows the machine.
type Route struct {
	// Proxy with a name and no value means a direct connection.
	Proxy, NoProxy Variable
	// Authorities name files of certificates that are trusted beside the system's.
	Authorities []Variable
	// Faults are those of the agent's files that could not be read, and so may hold more.
	Faults []error
}

// ErrBadProxy is the error of a proxy setting that is not a proxy's address.
var ErrBadProxy = errors.New("it is not the address of a proxy")

// ProxyURL is nil for a route without a proxy. An address with no scheme is taken for HTTP.
func (r Route) ProxyURL() (*url.URL, error) {
	address := strings.TrimSpace(r.Proxy.Value)
	if address == "" {
		return nil, nil
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	// Agents take a password as it is typed, where Go's parser would refuse a "^" or a lone "%". So it is split off.
	scheme, rest, _ := strings.Cut(address, "://")
	at := strings.LastIndexByte(rest, '@')
	signIn := rest[:max(at, 0)]
	proxy, err := url.Parse(scheme + "://" + rest[at+1:])
	// For the agents, a bare "/", "?" or "#" in a password ends the host early.
	if err != nil || proxy.Hostname() == "" || strings.ContainsAny(signIn, "/?#") ||
		!slices.Contains([]string{"http", "https", "socks5", "socks5h"}, proxy.Scheme) {
		return nil, ErrBadProxy
	}
	if signIn != "" {
		user, password, _ := strings.Cut(signIn, ":")
		proxy.User = url.UserPassword(unescaped(user), unescaped(password))
	}
	return proxy, nil
}

// unescaped leaves a text as it is if its percent signs are no escapes.
func unescaped(typed string) string {
	plain, err := url.PathUnescape(typed)
	if err != nil {
		return typed
	}
	return plain
}

// Bypasses reports whether the route's NoProxy sends an address around the proxy.
func (r Route) Bypasses(target *url.URL) bool {
	list := strings.Join(strings.Fields(r.NoProxy.Value), ",")
	config := httpproxy.Config{HTTPProxy: "proxy", HTTPSProxy: "proxy", NoProxy: list}
	proxy, _ := config.ProxyFunc()(target) // only a CGI program gets an error
	return proxy == nil
}

// AddAuthorities adds the certificates in a PEM file to a pool.
func AddAuthorities(pool *x509.CertPool, path string) error {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxAuthorities {
		return errors.New("it names no file of certificates")
	}
	certificates, err := os.ReadFile(path)
	if err != nil || !pool.AppendCertsFromPEM(certificates) {
		return errors.New("no PEM certificate could be read from its file")
	}
	return nil
}

type routeKey struct{}

// WithRoute returns a context whose requests take the route.
func WithRoute(ctx context.Context, route Route) context.Context {
	return context.WithValue(ctx, routeKey{}, route)
}

// RouteOf returns the context's route, or else the machine's, which is the zero value.
func RouteOf(ctx context.Context) Route {
	route, _ := ctx.Value(routeKey{}).(Route)
	return route
}

// network is the real machine's transport. It works out the proxy and the trust for each request, since requests are
// minutes apart and a laptop changes networks.
type network struct{ Host }

func (n network) RoundTrip(r *http.Request) (*http.Response, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.DisableKeepAlives = true
	transport.Proxy = n.proxy
	authorities := RouteOf(r.Context()).Authorities
	if n.OS == MacOS && n.Getenv("SSL_CERT_FILE") != "" { // Go reads it on Linux only
		authorities = append(slices.Clone(authorities), Variable{Value: n.Getenv("SSL_CERT_FILE")})
	}
	if len(authorities) > 0 {
		roots, err := x509.SystemCertPool()
		if err != nil {
			return nil, fmt.Errorf("loading the system's certificates: %w", err)
		}
		for _, file := range authorities {
			_ = AddAuthorities(roots, file.Value) // a bad file adds none, and `doctor` names it
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
	}
	return transport.RoundTrip(r)
}

// proxy takes the route's proxy, then the environment's, then that of a Mac's settings.
func (n network) proxy(r *http.Request) (*url.URL, error) {
	route := RouteOf(r.Context())
	if route.Proxy.Name == "" {
		route.Proxy.Value = n.proxyVariable()
	}
	if route.NoProxy.Name == "" {
		route.NoProxy.Value = cmp.Or(n.Getenv("NO_PROXY"), n.Getenv("no_proxy"))
	}
	switch {
	case route.Bypasses(r.URL):
		return nil, nil
	case route.Proxy == Variable{} && n.OS == MacOS:
		return n.systemProxy(r)
	}
	return route.ProxyURL()
}
