package doctor

import (
	"brimline/app/connect"
	"brimline/app/text"
)

func (e *examination) agents() {
	targets, err := e.machine.Targets()
	if err != nil {
		e.add("Agents", "mcp", Fail, err.Error(), "Do as that says, or delete the file.")
	} else if len(targets) == 0 {
		e.add("Agents", "mcp", Info, "No coding agent was found.", "")
	}
	arming, _ := e.Guard.Arming() // a guard that cannot be read is off
	for _, t := range targets {
		if !t.Standard(e.Host) {
			e.extraFolders = append(e.extraFolders, t.Folder)
		}
		e.part(t, "mcp", e.machine.Server(t), Warn, "The MCP server is connected.")
		guardMissing := Info
		if arming.All {
			guardMissing = Fail
		}
		e.part(t, "hook", e.machine.Guard(t), guardMissing, "The guard's hooks are installed; "+e.lastHook(t)+".")
		e.part(t, "statusline", e.machine.StatusLine(t), Info, "The status line feeds Brimline.")
	}
}

func (e *examination) lastHook(t connect.Target) string {
	at := e.Guard.HookRanAt(t.Agent.Provider)
	if at.IsZero() {
		return "none has run yet"
	}
	return "one last ran " + text.AgoExact(at, e.Host.Now())
}

// part reports one part of a connection. A broken one fails; one that was never set up gets the level missing.
func (e *examination) part(t connect.Target, name string, check connect.Check, missing Level, working string) {
	switch check.State {
	case connect.Unsupported:
	case connect.Connected:
		e.add(e.machine.Label(t), name, OK, working, "")
	case connect.Missing:
		e.add(e.machine.Label(t), name, missing, check.Problem, check.Fix)
	default:
		// Two parts can share one broken file.
		if last := e.checks[len(e.checks)-1]; last.Subject != e.machine.Label(t) || last.Detail != check.Problem {
			e.add(e.machine.Label(t), name, Fail, check.Problem, check.Fix)
		}
	}
}
