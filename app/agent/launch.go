package agent

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"brimline/app/host"
	"brimline/app/text"
	"brimline/app/usage"
)

// Launch is what `brimline run` must know of an agent's command line and of its log.
type Launch struct {
	// Model are the flags that name the model. An agent without them cannot be run.
	Model []string
	// NoAccounts means that the agent has no folders to choose among, so a job starts on whatever it is set up to use.
	NoAccounts bool
	// Headless are the flags or commands that make the agent work without a person.
	Headless []string
	// Resume lists the flags that continue a conversation, which exists only in the folder where it began. The first
	// flag takes a session's id.
	Resume []string
	// Continue turns a headless command's arguments into those that give its session another prompt. It returns nil if
	// that cannot be done.
	Continue func(args []string, session, prompt string) []string
	// ReadEnding updates how a session has ended from the next line of its log.
	ReadEnding func(ending *Ending, line []byte)
	// NoHooks turn off every hook, and NoUserHooks may turn off the installed ones.
	NoHooks, NoUserHooks []string
	// NoLog are the flags with which the agent keeps no log, from which alone its use is counted.
	NoLog []string
	// PlugInFlag loads a folder with hooks for one process, and PlugInVariable for every process that inherits it.
	// Without them the hooks must be installed.
	PlugInFlag, PlugInVariable string
	// OwnProcessFlag keeps an interactive session out of a shared server, whose hooks would not know of the job.
	// HeadlessOwnProcessFlag does so after the Headless command, if that uses the server too.
	OwnProcessFlag, HeadlessOwnProcessFlag string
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
	return Agent{}, usage.InputError(fmt.Sprintf(
		"`run` knows %s, but not %q; for a program that starts one of them, say which: `brimline run --as %s -- ...`",
		text.List(names), text.Name(program), names[0]))
}

// Client finds the agent's own process from one of its hooks. It is the zero Process if there is none above.
func (a Agent) Client(h host.Host) host.Process {
	named, _ := strconv.Atoi(h.Getenv(a.PIDVariable))
	return host.Ancestor(func(pid int, name string) bool {
		// Packages start the real program under names such as "claude.exe" and ".opencode".
		return pid == named || slices.ContainsFunc(a.Programs, func(program string) bool {
			return strings.HasPrefix(strings.TrimPrefix(name, "."), program)
		})
	})
}

// FindFlag returns the last of the given flags that is among a program's arguments, and its value. The value follows
// "=", or is the next argument.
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

// Apply returns a copy of an environment with the selection's variable set, or removed if it has no value.
func (s Selection) Apply(environ []string) []string {
	setsVariable := func(entry string) bool { return strings.HasPrefix(entry, s.Variable+"=") }
	environ = slices.DeleteFunc(slices.Clone(environ), setsVariable)
	if s.Value == "" {
		return environ
	}
	return append(environ, s.Variable+"="+s.Value)
}
