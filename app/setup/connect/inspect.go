package connect

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"

	"brimline/app/agent"
	"brimline/app/guard"
	"brimline/app/host"
	"brimline/app/jsonc"
)

// State says whether one part of a connection works.
type State string

// The states of a part.
const (
	Connected   State = "connected"
	Missing     State = "missing"
	Moved       State = "moved"      // it names a program that is gone
	Disabled    State = "disabled"   // the agent's own settings switch it off
	Untrusted   State = "untrusted"  // Codex skips a hook until the user approves it
	Unreadable  State = "unreadable" // its file does not parse
	Unsupported State = "unsupported"
)

// Check is a part's state. Unless that is Connected, Problem and Fix are a sentence each.
type Check struct {
	State        State
	Problem, Fix string
}

// OK reports whether the part works.
func (c Check) OK() bool { return c.State == Connected }

// Sentence is the problem and its fix.
func (c Check) Sentence() string { return strings.TrimSpace(c.Problem + " " + c.Fix) }

// Server checks the MCP server's entry. Like the other checks, it writes nothing.
func (m Machine) Server(t Target) Check {
	p := probe{m, t, t.serverPath, "The MCP server", ""}
	return p.check(t.Agent.Server.File, func(d *draft) (check Check, err error) {
		err = server{format: t.Agent.Server}.edit(d, func(list serverList) error {
			switch entry, found := list.find(); {
			case !found || !entry.isBrimline():
				check = p.missing()
			case entry.disabled:
				check = p.disabled("Brimline's server is switched off")
			default:
				check = p.runs(entry.command)
			}
			return nil
		})
		return check, err
	})
}

// Guard checks that the agent would run the guard's hooks.
func (m Machine) Guard(t Target) Check {
	p := probe{m, t, t.path(t.Agent.Hooks.File.Name), "The guard's hook", " --guard"}
	return p.check(t.Agent.Hooks.File, func(d *draft) (Check, error) {
		program := plugInProgram(d.text)
		if t.Agent.Hooks.PlugIn && program == "" {
			return p.missing(), nil
		} else if t.Agent.Hooks.PlugIn {
			return p.runs(program), nil
		}
		f, err := parseJSON(d)
		if err != nil {
			return Check{}, err
		}
		var all []hook
		for _, event := range t.Agent.Hooks.Events {
			found := hooks{m.identity(), t.Agent}.find(f, event)
			if len(found) == 0 {
				return p.missing(), nil
			}
			check := p.runs(found[0].program)
			if !check.OK() {
				return check, nil
			}
			timeout, _ := strconv.ParseFloat(
				jsonc.RawText(jsonc.Member(found[0].value, "timeout")),
				64,
			)
			if timeout < guard.HookTimeout.Seconds() {
				return Check{
					Disabled,
					"The guard's hook for " + m.Label(t) + " has a time-out that would end a hold early.",
					p.connectAgain(),
				}, nil
			}
			all = append(all, found[0])
		}
		setting := t.Agent.Hooks.OffSetting
		if setting != "" && jsonc.RawText(f.at(key{setting})) == "true" {
			return p.disabled(fmt.Sprintf("%q is true", setting)), nil
		}
		if t.Agent.Hooks.NeedTrust {
			return m.checkTrust(t, all), nil
		}
		return Check{State: Connected}, nil
	})
}

// StatusLine checks that the agent's status line feeds Brimline.
func (m Machine) StatusLine(t Target) Check {
	p := probe{m, t, t.path(t.Agent.StatusLine.File.Name), "Brimline's status line", " --statusline"}
	return p.check(t.Agent.StatusLine.File, func(d *draft) (Check, error) {
		f, err := parseJSON(d)
		if err != nil {
			return Check{}, err
		}
		found := (statusLine{m.identity(), t.Agent}).find(f)
		if found.program != "" {
			return p.runs(found.program), nil
		}
		return p.missing(), nil
	})
}

func (m Machine) identity() identity {
	return identity{command: m.Host.Executable, earlier: m.pastCommands()}
}

// probe looks for one part in one file.
type probe struct {
	Machine
	target           Target
	path, what, flag string
}

func (p probe) check(file agent.ConfigFile, look func(*draft) (Check, error)) Check {
	if file.Name == "" {
		return Check{State: Unsupported, Problem: p.what + " does not exist for " + p.target.Agent.Name + "."}
	}
	c, err := read(p.path)
	var check Check
	if err == nil {
		check, err = look(newDraft(c, file.Syntax, nil))
	}
	if err != nil {
		// The cause can quote the file, and checks end up in bug reports.
		return Check{Unreadable, p.Host.Abbreviate(p.path) + " cannot be read.",
			fmt.Sprintf("Mend it; `brimline connect %s --dry-run` names the fault.", p.target.Agent.ID)}
	}
	return check
}

func (p probe) missing() Check {
	return Check{Missing, fmt.Sprintf("%s is not set up for %s.", p.what, p.Label(p.target)), p.connectAgain()}
}

func (p probe) disabled(setting string) Check {
	return Check{Disabled, fmt.Sprintf("%s in %s.", setting, p.Host.Abbreviate(p.path)), "Remove that setting."}
}

func (p probe) connectAgain() string {
	return fmt.Sprintf("Run `brimline connect %s%s`.", p.target.Agent.ID, p.flag)
}

func (p probe) runs(program string) Check {
	_, onPath := p.Host.FindProgram(program)
	if onPath || host.Runnable(program) || host.Runnable(os.Expand(p.Host.Expand(program), p.Host.Getenv)) {
		return Check{State: Connected}
	}
	return Check{
		Moved,
		fmt.Sprintf("%s for %s names a copy of Brimline that is gone.", p.what, p.Label(p.target)),
		p.connectAgain(),
	}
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

// Connections sums up each folder of each installed agent.
func (m Machine) Connections() ([]Connection, error) {
	targets, err := m.Targets()
	var all []Connection
	for _, target := range targets {
		server := m.Server(target)
		c := Connection{Agent: target.Agent.Name, Folder: m.Host.Abbreviate(target.Folder), Connected: server.OK()}
		for _, part := range []struct {
			extra string
			Check
		}{{"", server}, {"guard hooks", m.Guard(target)}, {"status line", m.StatusLine(target)}} {
			switch {
			case part.OK() && part.extra != "":
				c.Extras = append(c.Extras, part.extra)
			case !part.OK() && part.State != Missing && part.State != Unsupported:
				c.Problem = cmp.Or(c.Problem, part.Sentence())
			}
		}
		all = append(all, c)
	}
	return all, err
}
