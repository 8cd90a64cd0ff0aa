// Package endpoint is the only code that sends a token. It follows no redirect,
// bounds time and size, and turns each failure into a sentence of Brimline's
// own, so that no reply text reaches a message.
package endpoint

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/usage"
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
	Body    string // makes it a POST
	// Refused is the problem to report when the token is not accepted.
	Refused *provider.Problem
	// Explain, if set, recognises replies that mean something particular to this
	// provider. It returns nil for all others.
	Explain func(Reply) *provider.Problem
}

// Reply is what a server answered.
type Reply struct {
	host.Response
	// RetryAfter is the wait that the server asked for, or 0.
	RetryAfter time.Duration
}

// Get returns the JSON object of a good reply. Its error is a *provider.Problem.
func Get(ctx context.Context, h host.Host, r Request) (gjson.Result, error) {
	reply, err := send(ctx, h, r, timeout)
	if err != nil {
		return gjson.Result{}, unreachable(r, host.RouteOf(ctx), err)
	}
	problem := r.judge(reply)
	if problem != nil {
		return gjson.Result{}, problem
	}
	object, ok := field.Object(reply.Body)
	if !ok {
		return gjson.Result{}, formatChanged(r.Service)
	}
	return object, nil
}

// Read is Get followed by parse. It fails if parse does not understand the reply, or if every
// account-wide percentage is absurd: such a reading would erase good numbers.
func Read(
	ctx context.Context,
	h host.Host,
	r Request,
	parse func(gjson.Result) (usage.Reading, bool),
) (usage.Reading, error) {
	reply, err := Get(ctx, h, r)
	if err != nil {
		return usage.Reading{}, err
	}
	reading, understood := parse(reply)
	hasFigure := func(l usage.Limit) bool { return l.AccountWide() && l.Percent != nil }
	isPlausible := func(l usage.Limit) bool { return hasFigure(l) && usage.PlausiblePercent(*l.Percent) }
	if !understood ||
		(slices.ContainsFunc(reading.Limits, hasFigure) && !slices.ContainsFunc(reading.Limits, isPlausible)) {
		return usage.Reading{}, formatChanged(r.Service)
	}
	return reading, nil
}

// Online reports whether an HTTPS address answers. It sends no token.
func Online(ctx context.Context, h host.Host, url string, within time.Duration) bool {
	reply, err := send(ctx, h, Request{URL: url}, within)
	return err == nil && reply.Status < http.StatusInternalServerError
}

func send(ctx context.Context, h host.Host, r Request, timeout time.Duration) (Reply, error) {
	// One byte more than the limit lets judge tell a reply that is too long.
	response, err := h.Get(
		ctx,
		host.Request{URL: r.URL, Header: r.Header, Body: r.Body, Timeout: timeout, MaxBytes: maxReply + 1},
	)
	_, tooLong := errors.AsType[*http.MaxBytesError](err)
	if err != nil && !tooLong && (response.Status == 0 || response.Status == http.StatusOK) {
		return Reply{}, err
	}
	return Reply{Response: response, RetryAfter: retryAfter(response.Header.Get("Retry-After"), h.Now())}, nil
}
