package harness

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"log"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// providerHosts are the names on the stand-in's certificate.
var providerHosts = []string{
	"api.anthropic.com", "chatgpt.com", "cli-chat-proxy.grok.com", "cursor.com", "api.github.com", "models.dev",
	"api.z.ai", "api.minimax.io", "opencode.ai", "status.claude.com", "status.openai.com", "www.githubstatus.com",
	"api.acme.ghe.com", "api.kimi.ai", "openrouter.ai", "ntfy.sh", "hooks.slack.com",
}

// StandIn plays the providers' servers. The program reaches it through the
// system's proxy and trust variables, as it would reach a company's proxy.
type StandIn struct {
	proxyURL string
	certFile string

	mu       sync.Mutex
	handlers map[string]http.HandlerFunc
	requests []Request
}

// Request is one request that the stand-in received.
type Request struct {
	Address string // host and path
	Header  http.Header
}

// NewStandIn starts a stand-in that answers 404 until it is told otherwise.
func NewStandIn(t testing.TB) *StandIn {
	t.Helper()
	s := &StandIn{handlers: map[string]http.HandlerFunc{}, certFile: filepath.Join(t.TempDir(), "ca.pem")}
	origin := httptest.NewUnstartedServer(http.HandlerFunc(s.serve))
	origin.TLS = &tls.Config{Certificates: []tls.Certificate{certificate(t, s.certFile)}, MinVersion: tls.VersionTLS12}
	origin.Config.ErrorLog = log.New(io.Discard, "", 0)
	origin.StartTLS()
	proxy := httptest.NewServer(tunnelTo(origin.Listener.Addr().String()))
	s.proxyURL = proxy.URL
	t.Cleanup(func() {
		proxy.Close()
		origin.CloseClientConnections()
		origin.Close()
	})
	return s
}

// Env holds the variables that send a program's HTTPS requests to the stand-in.
func (s *StandIn) Env() []string {
	return []string{"HTTPS_PROXY=" + s.proxyURL, "NO_PROXY=127.0.0.1,localhost", "SSL_CERT_FILE=" + s.certFile}
}

// Handle answers requests for an address such as "chatgpt.com/backend-api/wham/usage".
func (s *StandIn) Handle(address string, handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handlers[address] = handler
}

// Requests lists what was received for addresses that start with prefix.
func (s *StandIn) Requests(prefix string) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(
		slices.Clone(s.requests),
		func(r Request) bool { return !strings.HasPrefix(r.Address, prefix) },
	)
}

// Reply is a handler with a fixed JSON answer.
func Reply(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func (s *StandIn) serve(w http.ResponseWriter, r *http.Request) {
	address := r.Host + r.URL.Path
	s.mu.Lock()
	s.requests = append(s.requests, Request{Address: address, Header: r.Header.Clone()})
	handler := s.handlers[address]
	s.mu.Unlock()
	if handler == nil {
		handler = http.NotFound
	}
	handler(w, r)
}

// tunnelTo is a proxy that connects every caller to one loopback address.
func tunnelTo(address string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect {
			http.Error(w, "only CONNECT", http.StatusMethodNotAllowed)
			return
		}
		upstream, err := net.Dial("tcp", address)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		defer func() { _ = upstream.Close() }()
		client, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer func() { _ = client.Close() }()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() {
			_, _ = io.Copy(upstream, client)
			_ = upstream.Close()
		}()
		_, _ = io.Copy(client, upstream)
	}
}

func certificate(t testing.TB, file string) tls.Certificate {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	Must(t, err)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "Stand-in"},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
		IsCA: true, BasicConstraintsValid: true,
		KeyUsage:    x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	Must(t, err)
	Must(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600))
	// Codex refuses a server that presents the authority's own certificate.
	authority, err := x509.ParseCertificate(der)
	Must(t, err)
	template.SerialNumber = big.NewInt(2)
	template.Subject = pkix.Name{
		CommonName: "Providers",
	}
	template.DNSNames = providerHosts
	template.IsCA = false
	template.KeyUsage = x509.KeyUsageDigitalSignature
	der, err = x509.CreateCertificate(rand.Reader, template, authority, &key.PublicKey, key)
	Must(t, err)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}
}
