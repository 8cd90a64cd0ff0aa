package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"brimline/app/host"
	"brimline/app/usage"
)

// Caller is what is known about whoever asks for a verdict. The menu and the page are the zero Caller.
type Caller struct {
	// Accounts are those that it may be using, likeliest first. A reference without a provider fits any.
	Accounts []usage.AccountRef
	// IsAgent means that the last of the Accounts is certain, so no other plan's verdict will do.
	IsAgent bool
	// Session is the agent's session id, and Model the model that it says it uses. Each may be "".
	Session, Model string
	// Environ is what an agent that it starts would inherit.
	Environ []string
}

// ShellCaller is a command's caller: the agent in whose session it runs, or else
// whatever the variables that select account folders say.
func ShellCaller(h host.Host, catalog usage.Catalog) (c Caller) {
	for _, a := range table {
		if h.Getenv(a.SessionVariable) != "" {
			return a.caller(h.Getenv(a.Folders.Variable), h)
		}
	}
	c.Environ = h.Environ
	for _, info := range catalog {
		folder := h.Getenv(info.FolderVariable)
		if folder != "" {
			c.Accounts = append(c.Accounts, refTo(info.ID, folder, h))
		}
	}
	return c
}

// MCPCaller is known by the name that the client gave, and the folder that `connect` registered. Both may be "".
func MCPCaller(client, folder string, h host.Host, catalog usage.Catalog) Caller {
	c := ShellCaller(h, catalog)
	if info, err := catalog.Find(client); err == nil {
		// A client inherits other agents' variables too, so only its own count.
		own, _ := Find(info.ID) // one that is not in the table has no session
		own.Provider = info.ID
		c = own.caller(cmp.Or(folder, h.Getenv(info.FolderVariable)), h)
	}
	if folder != "" && (!c.IsAgent || c.Accounts[0].Service == "") {
		c.Accounts = slices.Insert(c.Accounts, 0, refTo("", folder, h))
	}
	return c
}

func (a Agent) caller(folder string, h host.Host) Caller {
	ref := refTo(a.Provider, folder, h)
	run := a.RunningSession(h, "")
	run.Folder = cmp.Or(h.Expand(folder), run.Folder)
	if a.Service != nil {
		run.Log = a.logAround(run)
		ref = a.withService(ref, run)
	}
	return Caller{
		Accounts: []usage.AccountRef{ref},
		IsAgent:  true,
		Session:  h.Getenv(a.SessionVariable),
		Environ:  h.Environ,
	}
}

func refTo(provider, folder string, h host.Host) usage.AccountRef {
	if folder == "" {
		return usage.AccountRef{Provider: provider}
	}
	dir, _ := filepath.Abs(h.Expand(folder))
	return usage.AccountRef{Provider: provider, Folder: h.Abbreviate(dir)}
}

// AccountRef finds the folder that the agent uses in this environment.
func (a Agent) AccountRef(h host.Host, known []usage.Folder) usage.AccountRef {
	return throughLinks(refTo(a.Provider, h.Getenv(a.Folders.Variable), h), h, known)
}

// throughLinks gives a folder that is reached through a link the path under which it is already known.
func throughLinks(ref usage.AccountRef, h host.Host, known []usage.Folder) usage.AccountRef {
	target, err := os.Stat(h.Expand(ref.Folder))
	if err != nil || usage.HasFolder(known, ref.Folder) {
		return ref
	}
	for _, folder := range known {
		if other, err := os.Stat(h.Expand(folder.Path)); err == nil && os.SameFile(target, other) {
			ref.Folder = folder.Path
		}
	}
	return ref
}

// RunningSession is the session that this process belongs to. log is the path of its log, or "".
func (a Agent) RunningSession(h host.Host, log string) RunningSession {
	return RunningSession{
		Host:   h,
		Log:    log,
		Folder: h.Expand(cmp.Or(h.Getenv(a.Folders.Variable), filepath.Join(h.Home, a.Folders.Default))),
	}
}

// logAround finds the log of the session that a command runs in. Only hooks and status lines are told its path.
func (a Agent) logAround(r RunningSession) string {
	session := r.Host.Getenv(a.SessionVariable)
	if session != "" && a.FindLog != nil {
		return a.FindLog(r.Folder, session)
	}
	return ""
}

// SessionRef is AccountRef for a running session, which may be using something other than its folder's plan.
func (a Agent) SessionRef(h host.Host, known []usage.Folder, log string) usage.AccountRef {
	ref := a.AccountRef(h, known)
	if a.Service != nil {
		ref = a.withService(ref, a.RunningSession(h, log))
	}
	return ref
}

// Session is an agent's session that a command runs in.
type Session struct {
	usage.AccountRef
	ID string
}

// Sessions is empty in a terminal. It has two when one agent was started by
// another, since nothing says which is the inner one. known gives a provider's folders.
func Sessions(h host.Host, known func(provider string) []usage.Folder) (sessions []Session) {
	for _, a := range table {
		id := h.Getenv(a.SessionVariable)
		if id != "" {
			folders := known(a.Provider)
			log := a.logAround(a.RunningSession(h, ""))
			sessions = append(sessions, Session{a.SessionRef(h, folders, log), id})
		}
	}
	return sessions
}
