// Package page is the dashboard and its settings: six tabs, drawn on the server
// and served on loopback for as long as a browser shows them.
package page

import (
	"context"
	"time"

	"brimline/app/host"
	"brimline/app/provider"
	"brimline/cache"
)

// Tab names a tab, and is the last part of its address.
type Tab string

// The tabs.
const (
	Overview Tab = "overview"
	Spend    Tab = "spend"
	Accounts Tab = "accounts"
	Guard    Tab = "guard"
	Agents   Tab = "agents"
	General  Tab = "general"
)

// Backend is what the page needs from the rest of the program.
type Backend struct {
	Host      host.Host
	Folder    cache.Folder
	Providers []provider.Provider
	// Linger is how long the server outlives the last tab.
	Linger time.Duration
	// Notice stands above every tab, as when the numbers are samples.
	Notice string

	// Browse shows an address in the user's browser.
	Browse func(ctx context.Context, address string) error
	// Refresh takes a reading and waits for it.
	Refresh func(context.Context) error
	// Connections lists each folder of each installed agent.
	Connections func() ([]Connection, error)
	// HookProblems says of each agent that the guard could not hold why not, and what to do.
	HookProblems func() []string
}

// Connection says whether an agent can ask Brimline.
type Connection struct {
	Agent, Folder string
	Connected     bool
	// Problem and its fix, where the agent was connected once but that no longer works.
	Problem string
	// Extras are the other parts that work, such as "guard hooks".
	Extras []string
}
