// Package mcp serves Brimline's cached answers to agents over the Model Context Protocol.
package mcp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"time"

	protocol "github.com/mark3labs/mcp-go/mcp"

	"brimline/app/build"
	"brimline/app/service"
	"brimline/app/text"
)

// listLifetime is how long a client may cache the tool list, which changes only with the executable.
const listLifetime = time.Hour

// Versions lists the protocol versions that are served, newest first.
func Versions() []string { return protocol.ValidProtocolVersions }

// Server answers one client. It dispatches by hand on mcp-go's types, because
// linking that library's server adds 4 ms to the start of every command.
type Server struct {
	*service.Service
	// Folder is the account folder that `connect` registered the server for, or "".
	Folder string

	// client is the name of the client that sent the request being answered, and turn is the turn that it came from.
	client string
	turn   turn

	// negotiated is the protocol version that initialize agreed on, and initialClient is the name that the client gave
	// there. Both stay empty in the versions that have no initialize request.
	negotiated, initialClient string
}

type request struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"` // kept as written, so that a large number comes back unchanged
	Method  string          `json:"method"`
	Params  json.RawMessage `json:"params"`
	// Result and Error mark a response, which gets no answer.
	Result json.RawMessage `json:"result"`
	Error  json.RawMessage `json:"error"`
}

// params holds the parameters of every method that is served.
type params struct {
	Meta struct {
		Version      string                  `json:"io.modelcontextprotocol/protocolVersion"`
		Client       protocol.Implementation `json:"io.modelcontextprotocol/clientInfo"`
		Capabilities *struct{}               `json:"io.modelcontextprotocol/clientCapabilities"`
		Turn         turn                    `json:"x-codex-turn-metadata"`
	} `json:"_meta"`
	ProtocolVersion string                  `json:"protocolVersion"`
	ClientInfo      protocol.Implementation `json:"clientInfo"`
	Name            string                  `json:"name"`
	Arguments       json.RawMessage         `json:"arguments"`
}

// turn is what Codex says about the turn that makes a call.
type turn struct {
	Session string `json:"session_id"`
	Model   string `json:"model"`
}

type response struct {
	JSONRPC string                        `json:"jsonrpc"`
	ID      json.RawMessage               `json:"id,omitempty"`
	Result  any                           `json:"result,omitempty"`
	Error   *protocol.JSONRPCErrorDetails `json:"error,omitempty"`
}

func failure(id json.RawMessage, code int, message string) *response {
	return &response{
		JSONRPC: protocol.JSONRPC_VERSION,
		ID:      id,
		Error:   &protocol.JSONRPCErrorDetails{Code: code, Message: message},
	}
}

// unreadable refuses a message whose id could not be read. JSON-RPC asks for a null id in the response, but from
// version 2025-11-25 on, MCP leaves the id out.
func (s *Server) unreadable(code int, message string) *response {
	if s.negotiated != "" && s.negotiated < protocol.ProtocolVersion20251125 {
		return failure(json.RawMessage("null"), code, message)
	}
	return failure(nil, code, message)
}

// validID reports whether id is a string or an integer.
func validID(id json.RawMessage) bool {
	number, err := strconv.ParseFloat(string(id), 64)
	return bytes.HasPrefix(id, []byte(`"`)) || (err == nil && number == math.Trunc(number))
}

// handle answers one message. It returns nil for a notification or a response.
func (s *Server) handle(message []byte, inBatch bool) *response {
	const expected = "Send one JSON-RPC 2.0 request a line, with a string or an integer for its id."
	var req request
	wellFormed := json.Unmarshal(message, &req) == nil && req.JSONRPC == protocol.JSONRPC_VERSION
	switch {
	case wellFormed && req.Method == "" && (req.Result != nil || req.Error != nil),
		wellFormed && req.Method != "" && req.ID == nil:
		return nil
	case !validID(req.ID):
		return s.unreadable(protocol.INVALID_REQUEST, expected)
	case !wellFormed || req.Method == "":
		return failure(req.ID, protocol.INVALID_REQUEST, expected)
	case inBatch && req.Method == string(protocol.MethodInitialize):
		return failure(req.ID, protocol.INVALID_REQUEST, "initialize cannot be part of a batch.")
	}
	return s.answer(req)
}

func (s *Server) answer(req request) *response {
	var p params
	if req.Params != nil && json.Unmarshal(req.Params, &p) != nil {
		return failure(req.ID, protocol.INVALID_PARAMS, "The params do not have the protocol's form.")
	}
	if p.Meta.Version != "" && !protocol.IsValidProtocolVersion(p.Meta.Version) {
		refusal := protocol.UnsupportedProtocolVersionError{
			Version:   text.Name(p.Meta.Version),
			Supported: Versions(),
		}.JSONRPCError()
		return &response{JSONRPC: protocol.JSONRPC_VERSION, ID: req.ID, Error: &refusal.Error}
	}
	// From 2026-07-28 on, each request says everything about itself, and nothing carries over from earlier ones.
	stateless := protocol.IsModernProtocol(p.Meta.Version) || (p.Meta.Version == "" && p.Meta.Capabilities != nil)
	if stateless && (p.Meta.Version == "" || p.Meta.Capabilities == nil) {
		return failure(req.ID, protocol.INVALID_PARAMS,
			"_meta needs both io.modelcontextprotocol/protocolVersion and io.modelcontextprotocol/clientCapabilities.")
	}
	s.client = p.Meta.Client.Name
	s.turn = p.Meta.Turn
	if !stateless {
		s.client = cmp.Or(s.client, s.initialClient)
	}
	result, fault := s.dispatch(req.Method, p)
	return &response{JSONRPC: protocol.JSONRPC_VERSION, ID: req.ID, Result: result, Error: fault}
}

// capabilities spells out listChanged, which mcp-go's type leaves out when false.
type capabilities struct {
	Tools struct {
		ListChanged bool `json:"listChanged"`
	} `json:"tools"`
}

func (s *Server) dispatch(method string, p params) (any, *protocol.JSONRPCErrorDetails) {
	version := cmp.Or(p.Meta.Version, s.negotiated, protocol.LATEST_LEGACY_PROTOCOL_VERSION)
	switch protocol.MCPMethod(method) {
	case protocol.MethodInitialize:
		s.initialClient = p.ClientInfo.Name
		requested := cmp.Or(p.ProtocolVersion, protocol.LATEST_LEGACY_PROTOCOL_VERSION)
		s.negotiated = protocol.NegotiateLegacyVersion(requested)
		return struct {
			protocol.InitializeResult
			Capabilities capabilities `json:"capabilities"`
		}{
			InitializeResult: protocol.InitializeResult{
				ProtocolVersion: s.negotiated,
				ServerInfo:      identity(),
				Instructions:    instructions,
			},
		}, nil
	case protocol.MethodServerDiscover:
		return struct {
			protocol.DiscoverResult
			Capabilities capabilities `json:"capabilities"`
		}{DiscoverResult: protocol.DiscoverResult{
			CacheableResult:   cacheable(protocol.LATEST_PROTOCOL_VERSION),
			SupportedVersions: Versions(),
			Instructions:      instructions,
		}}, nil
	case protocol.MethodPing:
		if !protocol.IsModernProtocol(version) { // 2026-07-28 removed it
			return struct{}{}, nil
		}
	case protocol.MethodToolsList:
		return s.listTools(version), nil
	case protocol.MethodToolsCall:
		return s.callTool(p.Name, p.Arguments, version)
	}
	return nil, &protocol.JSONRPCErrorDetails{
		Code:    protocol.METHOD_NOT_FOUND,
		Message: fmt.Sprintf("Unknown method %q.", text.Name(method)),
	}
}

func identity() protocol.Implementation {
	return protocol.Implementation{Name: "brimline", Title: "Brimline", Version: build.Version}
}

// envelope holds the fields that every result has from 2026-07-28 on.
func envelope(version string) protocol.Result {
	var result protocol.Result
	if protocol.IsModernProtocol(version) {
		result.ResultType = protocol.ResultTypeComplete
		result.EnsureResultMeta().SetServerInfo(identity())
	}
	return result
}

func cacheable(version string) protocol.CacheableResult {
	result := protocol.CacheableResult{Result: envelope(version)}
	if protocol.IsModernProtocol(version) {
		result.SetCacheHints(listLifetime.Milliseconds(), protocol.CacheScopePrivate)
	}
	return result
}
