package host

import (
	"context"
	"io"
	"net/http"
	"strings"
	"time"

	"brimline/app/build"
)

// Request is an HTTP GET or, with a Body, a POST that only asks.
type Request struct {
	URL      string
	Header   map[string]string
	Body     string
	Timeout  time.Duration
	MaxBytes int64
}

// Response is what a server answered.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

// Get follows no redirect and keeps no cookie. With an error that arose in the
// body, such as an *http.MaxBytesError, it also returns what came before it.
func (h Host) Get(ctx context.Context, r Request) (Response, error) {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	method := http.MethodGet
	if r.Body != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, r.URL, strings.NewReader(r.Body))
	if err != nil {
		return Response{}, err
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "Brimline/"+build.Version)
	for name, value := range r.Header {
		request.Header.Set(name, value)
	}
	// Requests are minutes apart, and a connection kept across sleep would hang the next one.
	request.Close = true
	response, err := h.Transport.RoundTrip(request)
	if err != nil {
		return Response{}, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, r.MaxBytes))
	return Response{Status: response.StatusCode, Header: response.Header, Body: body}, err
}
