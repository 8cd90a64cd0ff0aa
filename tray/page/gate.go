package page

import (
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"strings"
	"sync"
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// gate refuses requests from anything but the page. The secret is the first part of every
// path: a cookie would be sent to every other port on this machine too.
type gate struct {
	host    string // "127.0.0.1:port"
	secret  string
	inside  http.Handler
	tickets sync.Map // from ticket to Tab
}

func newGate(host string, inside http.Handler) *gate {
	secret := rand.Text()
	return &gate{host: host, secret: secret, inside: http.StripPrefix("/"+secret, inside)}
}

func (g *gate) origin() string { return "http://" + g.host }

func (g *gate) address(tab Tab) string { return g.origin() + "/" + g.secret + "/" + string(tab) }

// ticket is an address that works once. It is what a browser is started with,
// because other users of the machine can read a program's arguments.
func (g *gate) ticket(tab Tab) string {
	ticket := rand.Text()
	g.tickets.Store(ticket, tab)
	return g.origin() + "/" + ticket
}

func (g *gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	if g.fromHere(r) {
		key, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		if subtle.ConstantTimeCompare([]byte(key), []byte(g.secret)) == 1 {
			g.inside.ServeHTTP(w, r)
			return
		}
		if tab, found := g.tickets.LoadAndDelete(key); found {
			http.Redirect(w, r, g.address(tab.(Tab)), http.StatusSeeOther)
			return
		}
	}
	const refusal = "This address is not valid, or no longer. " +
		"Open the page from Brimline's menu, or run: brimline settings"
	http.Error(w, refusal, http.StatusForbidden)
}

// fromHere refuses other sites, and other names that resolve to this machine.
// A browser leaves Origin out only on a GET.
func (g *gate) fromHere(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	return r.Host == g.host && (origin == g.origin() || (origin == "" && r.Method == http.MethodGet))
}
