// Package provider is the contract between the engine and each provider.
package provider

import (
	"context"
	"time"

	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/usage"
)

// Provider finds one service's sign-ins on this machine.
type Provider interface {
	Info() usage.ProviderInfo
	// Installed may be called while the provider is off, so it only checks that
	// a program or folder exists.
	Installed() bool
	// SignIns reads local state and sends nothing. It returns the default
	// folder first. Sign-ins that share an id are one account, and their tokens
	// are tried in order. With settings.ReadTokens off it opens no token store.
	SignIns(ctx context.Context, settings config.Settings) []SignIn
}

// KeyFinder is a Provider that is used with a key in other tools' settings, so that only those show it to be in use.
type KeyFinder interface {
	// HasKey opens those settings, and sends nothing.
	HasKey(config.Settings) bool
}

// Found reports whether a provider's tool, or a key for it, is on this machine.
func Found(p Provider, settings config.Settings) bool {
	finder, keyed := p.(KeyFinder)
	return p.Installed() ||
		(keyed && settings.ReadTokens && !settings.TurnedOff(p.Info().ID) && finder.HasKey(settings))
}

// SignIn is an account as found in one place.
type SignIn struct {
	usage.Identity
	Folder usage.Folder
	// Since is the earliest time at which it is sure to have been signed in there, if that is known.
	Since time.Time
	// OrganizationID is set where logs name accounts by it.
	OrganizationID string
	// ByAddress marks a sign-in whose ID is its folder's, and whose Email, or that of a reading, tells people apart.
	ByAddress bool

	// Ask requests a reading. It is nil when nothing may be sent. It fails with a
	// *Problem, and leaves Reading.At to the caller.
	Ask func(context.Context) (usage.Reading, error)
	// Route says how the agent that owns the sign-in connects, which is how Ask must. With nil, the machine decides.
	Route func() host.Route
	// TokenHash changes when the token does, so that a refused one is not sent again.
	TokenHash string
	// MinInterval is for routes that must be used less often than the request budget allows.
	MinInterval time.Duration
	// LogsFollow means that the account's logs are at the provider, and are fetched only after a good reading.
	LogsFollow bool
	// Problem says why Ask is nil. Both are nil when tokens are not read.
	Problem *Problem

	// Saved are readings that the provider's client left in the folder, dated by the client.
	Saved []usage.Reading
}

// Problem is why an account could not be read. Its message says what to do,
// and never holds a token or any part of a reply.
type Problem struct {
	Status  usage.Status
	Message string
	// Throttled marks a 429: every process stays silent for RetryAfter or five
	// minutes, whichever is longer.
	Throttled  bool
	RetryAfter time.Duration
	// UntilAsked stops polling until the user asks for a reading.
	UntilAsked bool
	// NoPlan means that the token works but has no plan behind it, so the account's next is tried.
	NoPlan bool
}

func (p *Problem) Error() string { return p.Message }

// List gives the providers under some settings, in the order they are shown.
// Built-in ones are the same values at every call; settings may define more.
type List func(config.Settings) []Provider

// Fixed is the list of providers that no setting changes.
func Fixed(providers ...Provider) List {
	return func(config.Settings) []Provider { return providers }
}

// Catalog describes the providers to code that must not import them.
func (l List) Catalog(settings config.Settings) usage.Catalog {
	var catalog usage.Catalog
	for _, p := range l(settings) {
		catalog = append(catalog, p.Info())
	}
	return catalog
}

// BuiltIn is the catalog before any settings are read.
func (l List) BuiltIn() usage.Catalog { return l.Catalog(config.Settings{}) }

// StatusLineReader is a Provider whose client pipes its limits to a status line command.
type StatusLineReader interface {
	// ReadStatusLine reads no token and writes nothing. Input without limits, as
	// before a session's first reply, gives a reading with none; only input that
	// is no JSON object is an error.
	ReadStatusLine(input []byte) (StatusLine, error)
}

// StatusLine is what one run of a status line command was told.
type StatusLine struct {
	// Reading is dated now, which is right only if Marker is new for Session.
	Reading usage.PassiveReading
	Session string
	Log     string // the path of the session's log
	// Marker changes only with a new reply. An idle session repeats its old
	// figures under the same marker.
	Marker string
}
