// Package endpoint is the only code that sends a token. It follows no redirect,
// bounds time and size, and turns each failure into a sentence of Brimline's
// own, so that no reply text reaches a message.
package endpoint

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/build"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/providers/internal/field"
)

const (
	timeout  = 15 * time.Second
	maxReply = 1 << 20
)

// Request is a GET of a provider's fixed address.
type Request struct {
	Service string // for messages: "Claude"
	URL     string
	Header  map[string]string
	// Refused is the problem to report when the token is not accepted.
	Refused *provider.Problem
	// Explain, if set, recognises replies that mean something particular to this
	// provider. It returns nil for all others.
	Explain func(Reply) *provider.Problem
}

// Reply is what a server answered.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
	// RetryAfter is the wait that the server asked for, or 0.
	RetryAfter time.Duration
}

// Get returns the JSON object of a good reply. Its error is a *provider.Problem.
func Get(ctx context.Context, h host.Host, r Request) (gjson.Result, error) {
	reply, err := send(ctx, h, r)
	if err != nil {
		return gjson.Result{}, unreachable(r.Service, err)
	}
	if problem := r.judge(reply); problem != nil {
		return gjson.Result{}, problem
	}
	object, ok := field.Object(reply.Body)
	if !ok {
		return gjson.Result{}, formatChanged(r.Service)
	}
	return object, nil
}

// Online reports whether an HTTPS address answers. It sends no token.
func Online(ctx context.Context, h host.Host, url string) bool {
	reply, err := send(ctx, h, Request{URL: url})
	return err == nil && reply.Status < http.StatusInternalServerError
}

func send(ctx context.Context, h host.Host, r Request) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.URL, nil)
	if err != nil {
		return Reply{}, err
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "Brimline/"+build.Version)
	for name, value := range r.Header {
		request.Header.Set(name, value)
	}
	// Requests are minutes apart, and a connection kept across sleep would hang the next one.
	request.Close = true
	// A bare transport neither follows redirects nor keeps cookies.
	response, err := h.Transport.RoundTrip(request)
	if err != nil {
		return Reply{}, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	if err != nil && response.StatusCode == http.StatusOK {
		return Reply{}, err
	}
	return Reply{
		Status: response.StatusCode, Header: response.Header, Body: body,
		RetryAfter: retryAfter(response.Header.Get("Retry-After"), h.Now()),
	}, nil
}
