package connect

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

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
	Outdated    State = "outdated"   // connect would write it differently now
	Disabled    State = "disabled"   // the agent's own settings switch it off
	Forbidden   State = "forbidden"  // an administrator's settings do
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
		d.text = onlyServers(d.text)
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

// onlyServers cuts plain JSON down to its lists of MCP servers, and returns any other text as it is. Claude Code's
// file can have many megabytes, and the parser that keeps a file's layout is ten times slower than this.
func onlyServers(text string) string {
	root := gjson.Parse(text)
	if !root.IsObject() || !json.Valid([]byte(text)) {
		return text
	}
	var members []string
	for name, value := range root.ForEach {
		if name.Str == serverKey()[0] || name.Str == listServerKey()[0] {
			members = append(members, name.Raw+":"+value.Raw)
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

// Guard checks that the agent would run the guard's hooks.
func (m Machine) Guard(t Target) Check {
	p := probe{m, t, t.path(t.Agent.Hooks.File.Name), "The guard's hook", " --guard"}
	if t.Agent.Hooks.PlugIn {
		return p.check(t.Agent.Hooks.File, p.checkPlugIn)
	}
	return m.underPolicy(t, p.check(t.Agent.Hooks.File, p.checkHooks))
}

func (p probe) checkPlugIn(d *draft) (Check, error) {
	program := plugInProgram(d.text)
	if program == "" {
		return p.missing(), nil
	}
	return p.runs(program), nil
}

func (p probe) checkHooks(d *draft) (Check, error) {
	f, err := parseJSON(d)
	if err != nil {
		return Check{}, err
	}
	a := p.target.Agent
	var installed []hook
	for _, event := range a.Hooks.Events {
		found := hooks{p.identity(), a}.find(f, event)
		if len(found) == 0 {
			return p.missing(), nil
		}
		check := p.runs(found[0].program)
		if !check.OK() {
			return check, nil
		}
		written := jsonc.RawText(jsonc.Member(found[0].value, "timeout"))
		timeout, _ := strconv.ParseFloat(written, 64) // without one, the agent's own short time-out applies
		if timeout < guard.HookTimeout.Seconds() {
			problem := "The guard's hook for " + p.Label(p.target) + " has a time-out that would end a hold early."
			return Check{Outdated, problem, p.connectAgain()}, nil
		}
		installed = append(installed, found[0])
	}
	if a.Hooks.OffSetting != "" && jsonc.RawText(f.at(key{a.Hooks.OffSetting})) == "true" {
		return p.disabled(fmt.Sprintf("%q is true", a.Hooks.OffSetting)), nil
	}
	if a.Hooks.NeedTrust {
		return p.checkTrust(p.target, installed), nil
	}
	return Check{State: Connected}, nil
}

// Rule checks that the agent's global instructions tell it to ask Brimline.
func (m Machine) Rule(t Target) Check {
	p := probe{m, t, t.path(t.Agent.Rule), "The rule", " --rule"}
	return p.check(agent.ConfigFile{Name: t.Agent.Rule}, func(d *draft) (Check, error) {
		if _, found := findLine(d, RuleAsk); !found {
			return p.missing(), nil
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
	return identity{command: m.Host.Executable, earlier: m.record().Commands}
}

// probe looks for one part in one file.
type probe struct {
	Machine
	target Target
	path   string
	// what names the part at the start of a sentence, and flag is the option of `connect` that adds it.
	what, flag string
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
