// Package schemas holds the JSON Schemas of the answers. Its test derives them
// from the report types, which at run time would double the cost of starting the MCP server.
package schemas

import _ "embed"

// The schemas of `status`, `room` and `lane`, and of their MCP tools.
var (
	//go:embed status.json
	Status []byte
	//go:embed room.json
	Room []byte
	//go:embed lane.json
	Lane []byte
)
