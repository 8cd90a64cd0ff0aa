package agentcli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// Request is one request to the model.
type Request struct {
	// Prompt is all the user's text in the conversation. A subagent has a
	// conversation of its own, so a marker word in its prompt tells it apart.
	Prompt string
	// Results are the answers to the conversation's tool calls so far, oldest first.
	Results []string
	// Body is the whole request, as JSON.
	Body string
	// Header shows whose sign-in sent it.
	Header http.Header
}

// Reply is the model's answer: tool calls, or text that ends the turn.
type Reply struct {
	Text  string
	Calls []Call
	// Header is added to the response, for the limits that clients read from it.
	Header http.Header
	// Status, if set, refuses the request with that HTTP status, and Text as the body.
	Status int
	// Input is how many input tokens the reply is charged, if not 10. Its output is always 5.
	Input int
}

func (r Reply) input() int { return cmp.Or(r.Input, 10) }

// Call asks for one tool.
type Call struct {
	Namespace string // Codex only
	Name      string
	Arguments string // JSON
}

// Script plays the model. Requests may arrive at the same time, and it may block.
type Script func(Request) Reply

// Finished is the text with which Steps ends.
const Finished = "Finished."

// Steps gives replies of one tool call each, in turn, and then says Finished.
func Steps(replies ...Reply) Script {
	return func(request Request) Reply {
		done := len(request.Results)
		if done < len(replies) {
			return replies[done]
		}
		return Reply{Text: Finished}
	}
}

// When plays another script for conversations whose prompt holds the marker.
func (s Script) When(marker string, other Script) Script {
	return func(request Request) Reply {
		if strings.Contains(request.Prompt, marker) {
			return other(request)
		}
		return s(request)
	}
}

// rawJSON is text that is already JSON.
type rawJSON string

type model struct {
	url string

	mu       sync.Mutex
	requests []Request
}

func newModel(t testing.TB, client Client, script Script) *model {
	m := &model{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Upgrade") != "" { // this makes Codex fall back from a WebSocket at once
			w.WriteHeader(http.StatusUpgradeRequired)
			return
		}
		body, err := io.ReadAll(r.Body)
		request, ok := client.parse(r.URL.Path, body)
		if err != nil || !ok {
			http.NotFound(w, r)
			return
		}
		request.Body = string(body)
		request.Header = r.Header
		id := m.record(request)
		reply := script(request)
		maps.Copy(w.Header(), reply.Header)
		if reply.Status != 0 {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(reply.Status)
			fmt.Fprint(w, reply.Text)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for _, data := range client.stream(id, reply) {
			name := gjson.Get(string(data), "type")
			if name.Exists() {
				fmt.Fprintf(w, "event: %s\n", name)
			}
			fmt.Fprintf(w, "data: %s\n\n", data)
		}
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	m.url = server.URL
	return m
}

// record returns an id for the reply that no other model's reply has.
func (m *model) record(request Request) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, request)
	return fmt.Sprintf("%s_%d", m.url[strings.LastIndexByte(m.url, ':')+1:], len(m.requests))
}

func (m *model) recorded() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// jsonf is Sprintf for JSON: each string argument is written as a JSON string.
func jsonf(format string, args ...any) rawJSON {
	for i, arg := range args {
		if s, ok := arg.(string); ok {
			encoded, _ := json.Marshal(s) // a string always encodes
			args[i] = encoded
		}
	}
	return rawJSON(fmt.Sprintf(format, args...))
}

func call(namespace, name string, arguments rawJSON) Reply {
	return Reply{Calls: []Call{{Namespace: namespace, Name: name, Arguments: string(arguments)}}}
}

// textOf joins content that is a string, or a list of blocks with text.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.String()
	}
	var texts []string
	for _, text := range content.Get("#.text").Array() {
		texts = append(texts, text.String())
	}
	return strings.Join(texts, "\n")
}
