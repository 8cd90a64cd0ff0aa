package mcp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	protocol "github.com/mark3labs/mcp-go/mcp"

	"brimline/app/agent"
	"brimline/app/report"
	"brimline/app/report/limits"
	"brimline/app/text"
)

// answer is a command's JSON document, which can also be said in a sentence.
type answer interface{ Summary() string }

// tool keeps a tool's description and its work together.
type tool struct {
	name, title, description string
	inputs                   []protocol.ToolOption
	// output is the JSON Schema of the answer, for the tools that declare one.
	output []byte
	call   func(v report.View, arguments json.RawMessage) (answer, error)
}

func (s *Server) tools() []tool {
	return slices.Concat(s.laneTools(), s.spendTools(), s.shareTools(), s.accountTools())
}

// withArguments decodes a tool's arguments into a struct, and refuses any that do not fit it.
func withArguments[Arguments any](
	call func(report.View, Arguments) (answer, error),
) func(report.View, json.RawMessage) (answer, error) {
	return func(v report.View, raw json.RawMessage) (answer, error) {
		var arguments Arguments
		if raw != nil {
			decoder := json.NewDecoder(bytes.NewReader(raw))
			decoder.DisallowUnknownFields()
			if err := decoder.Decode(&arguments); err != nil {
				return nil, argumentError(err)
			}
		}
		return call(v, arguments)
	}
}

func argumentError(err error) error {
	wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case !ok:
		return fmt.Errorf("the arguments have an %s", text.Printable(strings.TrimPrefix(err.Error(), "json: "), 100))
	case wrongType.Field == "":
		return errors.New("the arguments must be an object")
	}
	return fmt.Errorf("the argument %q must be a %s", wrongType.Field, wrongType.Type.Kind())
}

// withoutArguments adapts a tool that has no inputs. It ignores arguments, as some clients add a placeholder.
func withoutArguments(call func(report.View) (answer, error)) func(report.View, json.RawMessage) (answer, error) {
	return func(v report.View, _ json.RawMessage) (answer, error) { return call(v) }
}

func hasStructuredOutput(version string) bool { return version >= protocol.ProtocolVersion20250618 }

func (s *Server) listTools(version string) any {
	var described []protocol.Tool
	for _, t := range s.tools() {
		d := protocol.NewTool(t.name, append(t.inputs, protocol.WithDescription(t.description))...)
		d.Title = t.title
		d.Annotations = protocol.ToolAnnotation{
			Title:           t.title,
			ReadOnlyHint:    new(true),
			DestructiveHint: new(false),
			IdempotentHint:  new(true),
			OpenWorldHint:   new(false),
		}
		if hasStructuredOutput(version) {
			d.RawOutputSchema = t.output
		}
		described = append(described, d)
	}
	return struct {
		protocol.CacheableResult
		Tools []protocol.Tool `json:"tools"`
	}{cacheable(version), described}
}

// toolResult spells out isError, which mcp-go's type leaves out when false.
type toolResult struct {
	protocol.Result
	Content           []protocol.TextContent `json:"content"`
	StructuredContent json.RawMessage        `json:"structuredContent,omitempty"`
	IsError           bool                   `json:"isError"`
}

// callTool gives the whole answer both as text and as structured data, since
// some clients show the model only one and some only the other.
func (s *Server) callTool(name string, arguments json.RawMessage, version string) (any, *protocol.JSONRPCErrorDetails) {
	tools := s.tools()
	i := slices.IndexFunc(tools, func(t tool) bool { return t.name == name })
	if i < 0 {
		return nil, &protocol.JSONRPCErrorDetails{
			Code:    protocol.INVALID_PARAMS,
			Message: fmt.Sprintf("Unknown tool %q.", text.Name(name)),
		}
	}
	result := toolResult{Result: envelope(version)}
	reply, err := s.run(tools[i], arguments)
	if err != nil {
		result.IsError = true
		result.Content = []protocol.TextContent{protocol.NewTextContent(text.Sentence(err.Error()))}
		return result, nil
	}
	result.Content = []protocol.TextContent{
		protocol.NewTextContent(reply.sentence),
		protocol.NewTextContent(string(reply.text)),
	}
	if hasStructuredOutput(version) {
		result.StructuredContent = reply.structured
	}
	return result, nil
}

// encoded is an answer in the forms that a result carries. text is the JSON that follows the sentence.
type encoded struct {
	sentence         string
	text, structured []byte
}

func (s *Server) run(t tool, arguments json.RawMessage) (encoded, error) {
	caller := agent.MCPCaller(s.client, s.Folder, s.Host, s.Catalog)
	caller.Session = cmp.Or(s.turn.Session, caller.Session)
	caller.Model = text.Name(s.turn.Model)
	view, err := s.View(caller)
	if err != nil {
		return encoded{}, err
	}
	a, err := t.call(view, arguments)
	if err != nil {
		return encoded{}, err
	}
	fields, err := json.Marshal(a)
	if err != nil {
		return encoded{}, err
	}
	// Agents ask for room often, so to save tokens the JSON text leaves out the advice that the sentence gives.
	if room, ok := a.(limits.Room); ok {
		facts, err := json.Marshal(room.RoomFacts)
		return encoded{sentence: room.Advice, text: facts, structured: fields}, err
	}
	summary := a.Summary()
	if !strings.Contains(summary, view.NotCountedNote()) {
		summary += " " + view.NotCountedNote()
	}
	quoted, err := json.Marshal(summary)
	data := slices.Concat([]byte(`{"summary":`), quoted, []byte(","), fields[1:])
	return encoded{sentence: summary, text: data, structured: data}, err
}
