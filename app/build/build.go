// Package build holds what the linker knows about this executable.
package build

// Release builds set these with -ldflags -X.
var (
	// Version is Brimline's own version.
	Version = "0.3.0-dev"
	// Repository is the "owner/name" that publishes releases on GitHub, if the build knows it.
	Repository = ""
)

// Name is the command's name, and the MCP server's in every agent.
const Name = "brimline"
