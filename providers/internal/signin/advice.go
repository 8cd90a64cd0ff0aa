package signin

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"brimline/app/provider"
	"brimline/app/shell"
	"brimline/app/text"
	"brimline/app/usage"
	"brimline/providers/internal/keychain"
)

// Advice words the states of one sign-in.
type Advice struct {
	Tool   string // "Claude Code"
	Folder string // as usage.Folder.Path
	SignIn string // how to sign in, as the start of a sentence: "Run `codex login`"
	// Start is the command that opens the tool on this folder, or "" if opening it in the usual way does.
	Start string
}

// Advice is for a tool that signs in with a command.
func (l Layout) Advice(tool string, f Folder, command string) Advice {
	advice := Advice{Tool: tool, Folder: f.Path}
	if !f.Default {
		selection := l.Variable + "=" + shell.QuotePath(cmp.Or(f.Spelling, f.Path)) + " "
		program, _, _ := strings.Cut(command, " ")
		advice.Start = selection + program
		command = selection + command
	}
	advice.SignIn = "Run `" + command + "`"
	return advice
}

// SignedOut is for a place without a sign-in.
func (a Advice) SignedOut() *provider.Problem {
	return Problem(usage.StatusSignedOut, "No %s sign-in was found in %s. %s to sign in.", a.Tool, a.Folder, a.SignIn)
}

// Expired is for a token that only its own tool may renew.
func (a Advice) Expired() *provider.Problem {
	renew := "Open " + a.Tool
	if a.Start != "" {
		renew = "Run `" + a.Start + "`"
	}
	return Problem(
		usage.StatusExpired,
		"The sign-in in %s has lapsed while idle. %s, which renews it.",
		a.Folder,
		renew,
	)
}

// Refused is for a token that the provider did not accept.
func (a Advice) Refused() *provider.Problem {
	return Problem(
		usage.StatusReconnect,
		"The %s sign-in in %s was refused. %s to sign in again.",
		a.Tool,
		a.Folder,
		a.SignIn,
	)
}

// APIKey is for use that is charged by the token.
func (a Advice) APIKey() *provider.Problem {
	return Problem(
		usage.StatusNotReadable,
		"%s in %s uses an API key, which has no plan limits. %s to use a plan instead.",
		a.Tool,
		a.Folder,
		a.SignIn,
	)
}

// Unreadable is for a sign-in that may be there but could not be read. The
// error's words are shown, so they must not quote the file.
func (a Advice) Unreadable(err error) *provider.Problem {
	next := "If this lasts, check the file, or sign in to " + a.Tool + " again."
	if errors.Is(err, keychain.ErrUnavailable) {
		next = "Choose Always Allow when macOS asks. Refresh has it ask again."
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return Problem(
		usage.StatusUnavailable,
		"The %s sign-in for %s could not be read: %v. %s",
		a.Tool,
		a.Folder,
		err,
		next,
	)
}

// Problem formats a state that Advice has no words for.
func Problem(status usage.Status, format string, args ...any) *provider.Problem {
	return &provider.Problem{Status: status, Message: text.Printable(fmt.Sprintf(format, args...), 500)}
}

// NeedsToken is for a provider that has no source of limits but its endpoint.
func (a Advice) NeedsToken() *provider.Problem {
	return Problem(
		usage.StatusNotReadable,
		"%s's limits can be read only with its sign-in. Turn read_tokens on to see them.",
		a.Tool,
	)
}
