// Package mcp serves Brimline's cached answers to agents over the Model Context Protocol.
package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	protocol "github.com/mark3labs/mcp-go/mcp"

	"brimline/app/build"
	"brimline/app/service"
	"brimline/app/text"
)

const maxLine = 1 << 20

// Serve answers one message a line, in order, until the input ends.
func (s *Server) Serve(in io.Reader, out io.Writer) error {
	lines := bufio.NewReaderSize(in, maxLine+len("\r\n"))
	replies := json.NewEncoder(out)
	replies.SetEscapeHTML(false)
	for {
		line, err := lines.ReadSlice('\n')
		tooLong := len(bytes.TrimRight(line, "\r\n")) > maxLine
		for errors.Is(err, bufio.ErrBufferFull) {
			tooLong = true
			_, err = lines.ReadSlice('\n')
		}
		var reply *response
		if tooLong {
			reply = failure(nil, protocol.INVALID_REQUEST, "The message is over 1 MiB.")
		} else if line = bytes.TrimSpace(line); len(line) > 0 {
			reply = s.handle(line)
		}
		if reply != nil {
			if err := replies.Encode(reply); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// The tool list changes only with the executable.
const listLifetime = time.Hour

// Versions lists the protocol versions that are served, newest first.
func Versions() []string { return protocol.ValidProtocolVersions }

// Server answers one client. It dispatches by hand on mcp-go's types, because
// linking that library's server adds 4 ms to the start of every command.
type Server struct {
	*service.Service
	// Folder is the account folder that `connect` registered the server for, or "".
	Folder string

	client     string // the name that the client gave
	turn       turn   // of the request being answered
	negotiated string // the protocol version that initialize chose
}

type request struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"` // kept as written, so that a large number comes back unchanged
	Method  string          `json:"method"`
	Params  json.RawMessage `json:"params"`
}

// params holds the parameters of every method that is served.
type params struct {
	Meta struct {
		Version string                  `json:"io.modelcontextprotocol/protocolVersion"`
		Client  protocol.Implementation `json:"io.modelcontextprotocol/clientInfo"`
		Turn    turn                    `json:"x-codex-turn-metadata"`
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
	ID      json.RawMessage               `json:"id"`
	Result  any                           `json:"result,omitempty"`
	Error   *protocol.JSONRPCErrorDetails `json:"error,omitempty"`
}

func failure(id json.RawMessage, code int, message string) *response {
	return &response{JSONRPC: protocol.JSONRPC_VERSION, ID: id, Error: &protocol.JSONRPCErrorDetails{Code: code, Message: message}}
}

// handle answers one message. It returns nil for a notification.
func (s *Server) handle(line []byte) *response {
	if !json.Valid(line) {
		return failure(nil, protocol.PARSE_ERROR, "The line is not JSON.")
	}
	var req request
	if err := json.Unmarshal(line, &req); err != nil || req.JSONRPC != protocol.JSONRPC_VERSION || req.Method == "" {
		return failure(req.ID, protocol.INVALID_REQUEST, "Send one JSON-RPC 2.0 request a line.")
	}
	if req.ID == nil {
		return nil
	}
	var p params
	if req.Params != nil && json.Unmarshal(req.Params, &p) != nil {
		return failure(req.ID, protocol.INVALID_PARAMS, "The params do not have the protocol's form.")
	}
	if p.Meta.Version != "" && !protocol.IsValidProtocolVersion(p.Meta.Version) {
		refusal := protocol.UnsupportedProtocolVersionError{Version: text.Name(p.Meta.Version), Supported: Versions()}.JSONRPCError()
		return &response{JSONRPC: protocol.JSONRPC_VERSION, ID: req.ID, Error: &refusal.Error}
	}
	s.client = cmp.Or(p.Meta.Client.Name, p.ClientInfo.Name, s.client)
	s.turn = p.Meta.Turn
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
		s.negotiated = protocol.NegotiateLegacyVersion(cmp.Or(p.ProtocolVersion, protocol.LATEST_LEGACY_PROTOCOL_VERSION))
		return struct {
			protocol.InitializeResult
			Capabilities capabilities `json:"capabilities"`
		}{InitializeResult: protocol.InitializeResult{ProtocolVersion: s.negotiated, ServerInfo: identity(), Instructions: instructions}}, nil
	case protocol.MethodServerDiscover:
		return struct {
			protocol.DiscoverResult
			Capabilities capabilities `json:"capabilities"`
		}{DiscoverResult: protocol.DiscoverResult{
			CacheableResult: cacheable(protocol.LATEST_PROTOCOL_VERSION), SupportedVersions: Versions(), Instructions: instructions,
		}}, nil
	case protocol.MethodPing:
		return envelope(version), nil
	case protocol.MethodToolsList:
		return s.listTools(version), nil
	case protocol.MethodToolsCall:
		return s.callTool(p.Name, p.Arguments, version)
	}
	return nil, &protocol.JSONRPCErrorDetails{Code: protocol.METHOD_NOT_FOUND, Message: fmt.Sprintf("Unknown method %q.", text.Name(method))}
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
