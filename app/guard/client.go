package guard

import "slices"

// Client is an agent whose tool calls the guard can hold.
type Client struct {
	Name     string // as in `brimline hook NAME`
	Provider string
	// SessionVariable gives the session's id to the commands that the agent runs.
	SessionVariable string
	// PIDVariable gives the client's process id to its hooks.
	PIDVariable string
	// EndsTurn is set when a hook can end the client's turn. Codex ignores an
	// answer that tries to, and runs the tool.
	EndsTurn bool
}

// Clients lists the agents that can be guarded.
func Clients() []Client {
	return []Client{
		{Name: "claude", Provider: "claude", SessionVariable: "CLAUDE_CODE_SESSION_ID", PIDVariable: "CLAUDE_PID", EndsTurn: true},
		{Name: "codex", Provider: "chatgpt", SessionVariable: "CODEX_SESSION_ID"},
	}
}

// ClientOf finds the agent that uses a provider's accounts.
func ClientOf(provider string) (Client, bool) {
	clients := Clients()
	if i := slices.IndexFunc(clients, func(c Client) bool { return c.Provider == provider }); i >= 0 {
		return clients[i], true
	}
	return Client{}, false
}
