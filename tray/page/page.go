// Package page is the dashboard and its settings: six tabs, drawn on the server
// and served on loopback for as long as a browser shows them.
package page

import (
	"context"
	"time"

	"brimline/app/service"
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
	Service *service.Service
	// Linger is how long the server outlives the last tab.
	Linger time.Duration
	// Notice stands above every tab, as when the numbers are samples.
	Notice string

	// Browse shows an address in the user's browser.
	Browse func(ctx context.Context, address string) error
}
