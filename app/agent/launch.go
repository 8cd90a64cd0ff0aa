package agent

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"brimline/app/text"
	"brimline/app/usage"
)

// Launch is what `brimline run` must know of an agent's command line.
type Launch struct {
	// Model are the flags that name the model. An agent without them cannot be run.
	Model []string
	// Resume continue a conversation, which exists only in the folder where it began.
	Resume []string
	// NoHooks turn off every hook, and NoUserHooks may turn off the installed ones.
	NoHooks, NoUserHooks []string
	// PlugInFlag loads a folder with hooks for one process. Without it they must be installed.
	PlugInFlag string
	// OwnProcessFlag keeps a session out of a shared server, whose hooks would not know of the run. The Headless
	// commands never use one.
	OwnProcessFlag string
	Headless       []string
	// TokenVariable holds a sign-in that wins over the folder's.
	TokenVariable string
}

// Runnable lists the agents that `brimline run` can start.
func Runnable() []Agent { return Where(func(a Agent) bool { return a.Launch.Model != nil }) }

// ToRun finds the agent behind a program's name or path.
func ToRun(program string) (Agent, error) {
	for _, a := range Runnable() {
		if slices.Contains(a.Programs, filepath.Base(program)) {
			return a, nil
		}
	}
	names := IDs(Runnable())
	return Agent{}, usage.InputError(
		fmt.Sprintf("`run` starts %s, not %q; in a script, put `brimline run --` before each %s",
			strings.Join(names, " or "), text.Name(program), names[0]),
	)
}

// FindFlag looks for the last of some flags among a program's arguments. Its value follows "=", or is the next
// argument.
func FindFlag(args, flags []string) (flag, value string) {
	for i, arg := range args {
		name, joined, hasValue := strings.Cut(arg, "=")
		switch {
		case arg == "--":
			return flag, value
		case !slices.Contains(flags, name):
		case hasValue || i+1 == len(args):
			flag = name
			value = joined
		default:
			flag = name
			value = args[i+1]
		}
	}
	return flag, value
}

// Apply gives an environment the selection.
func (s Selection) Apply(environ []string) []string {
	environ = slices.DeleteFunc(
		slices.Clone(environ),
		func(entry string) bool { return strings.HasPrefix(entry, s.Variable+"=") },
	)
	if s.Value == "" {
		return environ
	}
	return append(environ, s.Variable+"="+s.Value)
}
