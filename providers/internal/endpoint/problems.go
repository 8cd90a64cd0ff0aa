package endpoint

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/usage"
	"brimline/providers/internal/signin"
)

// maxRetryAfter keeps one garbled header from silencing an account for good.
const maxRetryAfter = 24 * time.Hour

// IsPage reports whether the body is a web page, as bot filters and captive portals send.
func (r Reply) IsPage() bool { return bytes.HasPrefix(bytes.TrimSpace(r.Body), []byte("<")) }

// IsRedirect reports whether the server pointed elsewhere.
func (r Reply) IsRedirect() bool { return r.Status/100 == 3 }

func formatChanged(service string) *provider.Problem {
	return signin.Problem(
		usage.StatusFormatChanged,
		"%s answered in a form that Brimline does not know. If this lasts, update Brimline.",
		service,
	)
}

// Throttled is the problem of a server that wants fewer requests.
func Throttled(service string, reply Reply) *provider.Problem {
	p := signin.Problem(
		usage.StatusUnavailable,
		"%s is limiting usage checks, which says nothing about your plan. Wait; Brimline will ask again.",
		service,
	)
	p.Throttled = true
	p.RetryAfter = reply.RetryAfter
	return p
}

func (r Request) judge(reply Reply) *provider.Problem {
	if r.Explain != nil {
		p := r.Explain(reply)
		if p != nil {
			return p
		}
	}
	status := reply.Status
	switch {
	case status == http.StatusTooManyRequests:
		return Throttled(r.Service, reply)
	case status == http.StatusForbidden && reply.IsPage():
		return signin.Problem(
			usage.StatusUnavailable,
			"A web filter blocked the request to %s. Check your VPN or proxy; Brimline will ask again.",
			r.Service,
		)
	case status == http.StatusForbidden && !aboutToken(reply.Body):
		return signin.Problem(
			usage.StatusUnavailable,
			"%s does not allow the request from here, which says nothing about your sign-in. "+
				"Check your VPN or proxy; Brimline will ask again.",
			r.Service,
		)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return r.Refused
	case reply.IsRedirect():
		return signin.Problem(
			usage.StatusUnavailable,
			"%s answered with a redirect, which Brimline never follows. Check whether your network wants a sign-in.",
			r.Service,
		)
	case status >= http.StatusInternalServerError || status == http.StatusRequestTimeout:
		return signin.Problem(
			usage.StatusUnavailable,
			"%s has a fault (HTTP %d). Wait; Brimline will ask again.",
			r.Service,
			status,
		)
	case status != http.StatusOK:
		return signin.Problem(
			usage.StatusFormatChanged,
			"%s gave an unexpected answer (HTTP %d). If this lasts, update Brimline.",
			r.Service,
			status,
		)
	case reply.IsPage():
		return signin.Problem(
			usage.StatusFormatChanged,
			"%s answered with a web page instead of figures. "+
				"Check your network or proxy; if this lasts, update Brimline.",
			r.Service,
		)
	case len(reply.Body) > maxReply:
		return signin.Problem(
			usage.StatusFormatChanged,
			"%s's answer was over 1 MiB and was not read. If this lasts, update Brimline.",
			r.Service,
		)
	}
	return nil
}

// aboutToken tells a 403 that refuses the sign-in from one that refuses a network or a region.
func aboutToken(body []byte) bool {
	body = bytes.ToLower(body)
	words := []string{"token", "scope", "credential", "authenticat", "unauthorized", "revoked", "not accessible"}
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(body, []byte(word)) })
}

func unreachable(r Request, route host.Route, err error) *provider.Problem {
	suspect := "your connection"
	target, invalid := url.Parse(r.URL)
	if invalid == nil && route.Proxy.Value != "" && !route.Bypasses(target) {
		suspect = "your connection, and the proxy of " + route.Proxy.String()
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	message := r.Service + " could not be reached. Check " + suspect + "; Brimline will ask again."
	switch {
	case errors.Is(err, host.ErrBadProxy):
		message = "The proxy for " + r.Service + " is not a valid address, so nothing was sent. Correct " +
			cmp.Or(route.Proxy, host.Variable{Name: "HTTPS_PROXY"}).String() + "."
	case errors.Is(err, context.DeadlineExceeded):
		message = r.Service + " did not answer in time. Check " + suspect + "; Brimline will ask again."
	case untrusted:
		message = "The certificate offered for " + r.Service + " is not trusted, so nothing was sent. " +
			"Check your proxy and clock."
	}
	return signin.Problem(usage.StatusUnavailable, "%s", message)
}

func retryAfter(header string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	if date, err := http.ParseTime(header); err == nil {
		return min(max(date.Sub(now), 0), maxRetryAfter)
	}
	return 0
}
