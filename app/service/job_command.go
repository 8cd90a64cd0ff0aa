package service

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"brimline/app/agent"
	"brimline/app/guard/job"
	"brimline/app/host"
	"brimline/app/text"
	"brimline/app/usage"
)

// launch is one of the commands that can do a job.
type launch struct {
	agent agent.Agent
	// name is the program as it was typed, and path where it was found.
	name, path string
	args       []string
	// wrapped means that the program is not the agent, so nothing can be read from its arguments or added to them.
	wrapped bool
	// shell is the account that the shell selects. If stay is set, the job may run on no other.
	shell usage.AccountRef
	stay  bool
	// resumes means that the command opens a session that exists.
	resumes bool
	// earlier are the project's runs of this agent, oldest first.
	earlier []job.Record
	// account is set once the job has room there.
	account usage.NamedAccount
}

// flag returns whichever of the named flags is among the agent's own arguments, with its value.
func (l *launch) flag(names []string) (flag, value string) {
	if l.wrapped {
		return "", ""
	}
	return agent.FindFlag(l.args, names)
}

func (l *launch) headless() bool {
	flag, _ := l.flag(l.agent.Launch.Headless)
	return flag != ""
}

// prepareLaunches checks each of the request's commands, and works out where it may run.
func (r *run) prepareLaunches(ctx context.Context) ([]*launch, error) {
	if err := r.RememberSelectedFolders(ctx); err != nil {
		return nil, err
	}
	records, err := r.Guard.Runs()
	if err != nil {
		return nil, err
	}
	var launches []*launch
	for _, command := range r.Commands {
		l, err := r.findProgram(command)
		if err != nil {
			return nil, err
		}
		if err := r.findAccount(l, records); err != nil {
			return nil, err
		}
		if err := r.checkBudget(l); err != nil {
			return nil, err
		}
		r.keepInOwnProcess(ctx, l)
		l.earlier = slices.DeleteFunc(slices.Clone(records), func(past job.Record) bool {
			return past.Project.ID != r.record.Project.ID || !past.Outcome.Ended() || past.Partial ||
				!strings.HasPrefix(past.Account, l.agent.Provider+":")
		})
		launches = append(launches, l)
	}
	return launches, nil
}

func (r *run) findProgram(command []string) (*launch, error) {
	l := &launch{name: command[0], path: command[0], args: command[1:]}
	var err error
	l.agent, err = agent.ToRun(l.name)
	if r.As != "" && err != nil {
		l.wrapped = true
		l.agent, err = agent.Find(r.As)
	}
	if err != nil {
		return nil, err
	}
	if l.agent.Launch.Model == nil {
		return nil, usage.InputError("--as takes one of " + strings.Join(agent.IDs(agent.Runnable()), ", "))
	}
	found := host.Runnable(l.name)
	if !strings.Contains(l.name, "/") {
		l.path, found = r.Host.FindProgram(l.name)
	}
	if !found {
		return nil, usage.InputError(text.Printable(l.name, 200) + " was not found; install it, or give its full path")
	}
	return l, nil
}

// findAccount sets the account that the shell selects or, for a conversation that is resumed, the one that has it.
func (r *run) findAccount(l *launch, records []job.Record) error {
	control, _ := r.Guard.GuardControl() // It only tells which spelling of a folder is in use.
	l.shell = l.agent.SessionRef(r.Host, control.Folders(l.agent.Provider), "")
	variable := l.agent.Launch.TokenVariable
	if r.Host.Getenv(variable) != "" {
		l.shell.Service = variable
	}
	if l.shell.Service != "" && !l.agent.Launch.NoAccounts {
		return usage.InputError(fmt.Sprintf(
			"here %s uses %s, not the plan in its folder, so there is no account to pick; "+
				"unset that, or start it without `run`", l.agent.Name, l.shell.Service))
	}
	// Behind a wrapper, a resume is recognized only by a session's id that some folder has.
	resume, _ := agent.FindFlag(l.args, l.agent.Launch.Resume)
	l.stay = resume != "" && !l.wrapped
	if resume == "" {
		return nil
	}
	for _, session := range l.args {
		r.takeOverName(session, records)
		folder, found := r.folderWith(l, session)
		if found {
			l.shell.Folder = folder
			l.stay = true
		}
	}
	l.resumes = l.stay
	return nil
}

// takeOverName gives a job that resumes a session the name of the job that began it. It takes that job's project
// too, in which `--once` looks for the name, since the session may be in another folder.
func (r *run) takeOverName(session string, records []job.Record) {
	for _, past := range records {
		if r.Name == "" && past.Session != "" && past.Session == session {
			r.record.Name = past.Name
			r.record.Project = past.Project
		}
	}
}

// folderWith finds the account folder that holds a session's log. The shell's own comes first.
func (r *run) folderWith(l *launch, session string) (folder string, found bool) {
	const idLength = len("01234567-89ab-cdef-0123-456789abcdef")
	if l.agent.FindLog == nil || len(session) != idLength || strings.Trim(session, "0123456789abcdef-") != "" {
		return "", false
	}
	has := func(path string) bool { return l.agent.FindLog(r.Host.Expand(path), session) != "" }
	if has(l.agent.RunningSession(r.Host, "").Folder) {
		return l.shell.Folder, true
	}
	for _, account := range r.viewOfJobs().All {
		for _, f := range account.Folders {
			if account.Provider != l.agent.Provider || f.Via != nil || !has(f.Path) {
				continue
			}
			if f.Default {
				return "", true
			}
			return f.Path, true
		}
	}
	return "", false
}

// keepInOwnProcess adds the flag that keeps the agent out of its shared server. A version that does not list the flag
// has no such server.
func (r *run) keepInOwnProcess(ctx context.Context, l *launch) {
	flag := l.agent.Launch.OwnProcessFlag
	position := 0
	headless, _ := l.flag(l.agent.Launch.Headless)
	if headless != "" {
		flag = l.agent.Launch.HeadlessOwnProcessFlag
		position = slices.Index(l.args, headless) + 1
	}
	given, _ := l.flag([]string{flag})
	if flag == "" || given != "" || l.wrapped {
		return
	}
	args := slices.Concat(l.args[:position], []string{"--help"})
	// Starting the job reports any fault.
	help, _ := r.Host.Run(ctx, host.Command{Path: l.path, Args: args, Env: r.Host.Environ, Timeout: time.Minute})
	if strings.Contains(string(help.Stdout), flag) {
		l.args = slices.Concat(l.args[:position], []string{flag}, l.args[position:])
	}
}
