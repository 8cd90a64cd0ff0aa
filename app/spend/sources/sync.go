package sources

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"brimline/app/host"
	"brimline/app/spend"
	"brimline/app/text"
	"brimline/app/usage"
)

const (
	timeout   = 20 * time.Second
	maxOutput = 16 << 20
)

// State is what is kept of a source between its runs.
type State struct {
	Name string `json:"-"`
	// ReadAt is the time of the last successful run. Problem says why the latest run failed, or is "".
	ReadAt   time.Time `json:"read_at,omitzero"`
	Problem  string    `json:"problem,omitempty"`
	Accounts []Account `json:"accounts"`
	// Cursor is what the last successful run printed. The next run gets the ledger's copy, stored with the requests.
	Cursor string `json:"cursor,omitempty"`
}

// Ledger keeps the sources' requests and cursors.
type Ledger interface {
	Source(name string) (spend.Import, error)
	Import(source spend.Import, days map[spend.Day][]spend.Packed, cursor string) error
}

// Store is the sources' part of Brimline's folder.
type Store interface {
	State(name string) State
	SaveState(State) error
}

// Runner runs sources.
type Runner struct {
	Host    host.Host
	BuiltIn usage.Catalog
	Store   Store
	Ledger  Ledger
}

// Sync runs a source and stores what it prints, or why that cannot be used. Only a failure to store is an error.
// Requests are committed with their cursor, so it can be killed at any point.
func (r Runner) Sync(ctx context.Context, name string, command []string) error {
	state := r.Store.State(name)
	source, err := r.Ledger.Source(name)
	if err != nil {
		return err
	}
	pages := pageCount{startedAt: r.Host.Now()}
	for {
		doc, events, err := r.fetch(ctx, source.FirstName, command, source.Cursor)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err == nil {
			err = pages.add(doc)
		}
		if err != nil {
			state.Problem = text.Printable(err.Error(), 300)
			return r.Store.SaveState(state)
		}
		if err := r.Ledger.Import(source, events, doc.Cursor); err != nil {
			return err
		}
		source.Cursor = doc.Cursor
		state = State{Name: name, ReadAt: r.Host.Now().UTC(), Accounts: doc.Accounts, Cursor: doc.Cursor}
		if err := r.Store.SaveState(state); err != nil || !doc.More {
			return err
		}
		state.Problem = pages.exhausted(r.Host.Now())
		if state.Problem != "" {
			return r.Store.SaveState(state)
		}
	}
}

// Try runs a source once, and stores nothing.
func (r Runner) Try(ctx context.Context, name string, command []string) error {
	_, _, err := r.fetch(ctx, name, command, "")
	return err
}

func (r Runner) fetch(
	ctx context.Context,
	name string,
	command []string,
	cursor string,
) (doc Document, events map[spend.Day][]spend.Packed, err error) {
	output, err := r.run(ctx, command, cursor)
	if err != nil {
		return doc, nil, err
	}
	now := r.Host.Now()
	if doc, err = parse(output, name, r.BuiltIn, now); err != nil {
		return doc, nil, err
	}
	if doc.More && doc.Cursor == cursor {
		return doc, nil, errors.New(
			"it sends the same requests again; the command must pass its standard input on, or end in `export`",
		)
	}
	events, err = doc.events(name, now)
	return doc, events, err
}

func (r Runner) run(ctx context.Context, command []string, cursor string) ([]byte, error) {
	path := r.Host.Expand(command[0])
	args := command[1:]
	if !filepath.IsAbs(path) {
		var found bool
		path, found = r.Host.FindProgram(path)
		if !found {
			return nil, fmt.Errorf("the program %q was not found", command[0])
		}
	}
	// `docker exec` without -i drops standard input, and a forced ssh command drops arguments, so an export gets both.
	if cursor != "" && strings.HasSuffix(" "+command[len(command)-1], " export") {
		args = append(slices.Clone(args), "--cursor="+cursor)
	}
	output, err := r.Host.Run(ctx, host.Command{
		Path:      path,
		Args:      args,
		Env:       r.Host.ProgramEnv(),
		Dir:       r.Host.Home,
		Stdin:     []byte(cursor + "\n"),
		Timeout:   timeout,
		MaxStdout: maxOutput,
	})
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, fmt.Errorf("it did not finish in %s", text.Span(timeout))
	case errors.Is(err, host.ErrTooMuchOutput):
		return nil, fmt.Errorf("it prints over %d MiB", maxOutput>>20)
	case err == nil && output.ExitCode != 0:
		lines := strings.Split(strings.TrimSpace(string(output.Stderr)), "\n")
		cause := r.Host.ExplainBlockedNetwork(text.Printable(lines[len(lines)-1], 200))
		return nil, errors.New(text.Join(": ", fmt.Sprintf("it ended with status %d", output.ExitCode), cause))
	}
	return output.Stdout, err
}

// Trouble says why the source's numbers are not current, or is "".
func (s State) Trouble(now time.Time) string {
	if s.Problem == "" {
		return ""
	}
	trouble := text.Sentence("the source " + s.Name + " failed: " + s.Problem)
	if s.ReadAt.IsZero() {
		return trouble
	}
	return trouble + " Its numbers are from " + text.Clock(s.ReadAt, now) + "."
}
