package connect

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"brimline/app/agent"
	"brimline/app/guard"
	"brimline/app/jsonc"
	"brimline/app/shell"
)

// hookTimeout is the guard's time-out as agents' files give it, in seconds.
var hookTimeout = strconv.Itoa(int(guard.HookTimeout.Seconds()))

// orPass ends a hook's shell line. Go exits 2 when it cannot start, as under a memory limit, and agents take that as a
// refusal.
const orPass = " || true"

// holdMessage is all that an agent shows while a hook runs. It also flashes by on a call that is not held, so it has to
// be true then too.
const holdMessage = "Brimline's guard holds this in a pause; to go on: brimline guard allow"

// hooks is the part that installs the guard's hooks.
type hooks struct {
	identity
	agent agent.Agent
}

// hook is one of Brimline's hooks, as found in an agent's file.
type hook struct {
	event          string
	group, handler int
	program        string
	value          *hujson.Value
}

func eventKey(event string) key { return key{"hooks", event} }

func (h hooks) find(f *jsonFile, event string) []hook {
	var found []hook
	for g, group := range jsonc.ItemsOf(f.at(eventKey(event))).All {
		for i, handler := range jsonc.ItemsOf(jsonc.Member(group.Value, "hooks")).All {
			line := strings.TrimSuffix(jsonc.StringOf(jsonc.Member(handler.Value, "command")), orPass)
			words := shell.Words(line)
			if len(words) == 3 && words[1] == "hook" && words[2] == h.agent.ID &&
				(h.owns(words[0]) || jsonc.RawText(jsonc.Member(handler.Value, "timeout")) == hookTimeout) {
				found = append(found, hook{event, g, i, words[0], handler.Value})
			}
		}
	}
	return found
}

func (h hooks) put(d *draft, add bool) error {
	return editJSON(d, func(f *jsonFile) error {
		reported := len(d.changes)
		for _, event := range h.agent.Hooks.Events {
			if err := h.putEvent(f, event, add); err != nil {
				return err
			}
		}
		if len(d.changes) > reported && h.agent.Hooks.NeedTrust {
			d.note(trustHooks)
		}
		if !add || h.agent.Hooks.ZeroVariable == "" {
			return nil
		}
		variable := key{"env", h.agent.Hooks.ZeroVariable}
		if jsonc.StringOf(f.at(variable)) == "0" {
			f.remember(variable, jsonc.RawText(f.at(variable)))
			return nil
		}
		d.added("%s = 0", variable)
		return f.set(variable, `"0"`)
	})
}

func (h hooks) putEvent(f *jsonFile, event string, add bool) error {
	const groupDepth, handlerDepth = 3, 6
	line := shell.Line(h.command, "hook", h.agent.ID) + orPass
	found := h.find(f, event)
	for _, each := range found {
		// A changed hook loses the user's trust in Codex, so one that works is brought up to date only on request.
		works := each.program == h.command && jsonc.RawText(jsonc.Member(each.value, "timeout")) == hookTimeout
		hasMessage := jsonc.Member(each.value, "statusMessage") != nil
		current := jsonc.StringOf(jsonc.Member(each.value, "command")) == line && hasMessage
		if works && (current || !add) {
			continue
		}
		f.updated("%s hook: %s", event, line)
		f.layout().Assign(each.value, handlerDepth, "command", Quote(line))
		f.layout().Assign(each.value, handlerDepth, "timeout", hookTimeout)
		if !hasMessage {
			f.layout().Assign(each.value, handlerDepth, "statusMessage", Quote(holdMessage))
		}
	}
	if len(found) > 0 || !add {
		return nil
	}
	groups, err := f.container(eventKey(event), "[]")
	if err != nil {
		return err
	}
	f.added("%s hook: %s", event, line)
	f.layout().Append(groups, groupDepth, "", hookGroup(line))
	return nil
}

func (h hooks) takeOut(d *draft) error {
	return editJSON(d, func(f *jsonFile) error {
		variable := key{"env", h.agent.Hooks.ZeroVariable}
		if old, known := d.undo[variable.undoName()]; known && jsonc.StringOf(f.at(variable)) == "0" &&
			old != jsonc.RawText(f.at(variable)) {
			d.removed("%s = 0", variable)
			f.restore(variable)
		}
		for _, event := range h.agent.Hooks.Events {
			for _, each := range slices.Backward(h.find(f, event)) {
				d.removed("%s hook", event)
				h.remove(f, each)
			}
			f.prune(eventKey(event))
		}
		return nil
	})
}

// remove takes out one hook. Codex records trust by a hook's place in the file, so there no other group may move up.
func (h hooks) remove(f *jsonFile, which hook) {
	groups := f.at(eventKey(which.event))
	handlers := jsonc.Member(jsonc.ItemsOf(groups).All[which.group].Value, "hooks")
	jsonc.RemoveItem(handlers, which.handler)
	left := jsonc.ItemsOf(handlers)
	byPlace := h.agent.Hooks.NeedTrust
	switch {
	case byPlace && which.handler < len(left.All):
		f.note("Your " + which.event + " hook moves up, and Codex will skip it until you trust it again with /hooks.")
	case !left.Vacant():
	case byPlace && which.group < len(jsonc.ItemsOf(groups).All)-1:
		f.note(
			"An empty " + which.event + " entry stays, so that your hooks below it keep their place, " +
				"and with it your trust.",
		)
	default:
		jsonc.RemoveItem(groups, which.group)
	}
}

const trustHooks = "Open Codex, type /hooks and trust Brimline's hooks."

// checkTrust checks that the user has approved the hooks in Codex. Brimline never approves them itself.
func (m Machine) checkTrust(t Target, installed []hook) Check {
	p := probe{Machine: m, target: t, path: t.serverPath}
	return p.check(t.Agent.Server.File, func(d *draft) (Check, error) {
		config, err := parseTOML(d)
		if err != nil || switchedOff(config.Features.Hooks) {
			return p.disabled("features.hooks is false"), err
		}
		for _, h := range installed {
			place := fmt.Sprintf("%s:%s:%d:%d", t.Agent.Hooks.File.Name, snakeCase(h.event), h.group, h.handler)
			state, found := config.Hooks.State[t.path(place)]
			if !found {
				state = config.Hooks.State[filepath.Join(resolve(t.Folder), place)]
			}
			if switchedOff(state.Enabled) {
				return Check{
					Disabled,
					"The guard's hook is switched off in " + m.Label(t) + ".",
					"Open Codex, type /hooks and switch it on.",
				}, nil
			}
			if state.TrustedHash != codexHash(h) {
				return Check{
					Untrusted,
					m.Label(t) + " skips the guard's hooks until you approve them.",
					trustHooks,
				}, nil
			}
		}
		return Check{State: Connected}, nil
	})
}

// codexHash is the hash under which Codex records a hook's approval. It changes with the command.
func codexHash(h hook) string {
	message := ""
	value := jsonc.Member(h.value, "statusMessage")
	if jsonc.StringOf(value) != "" {
		message = `"statusMessage":` + Quote(jsonc.StringOf(value)) + ","
	}
	canonical := fmt.Sprintf(
		`{"event_name":%q,"hooks":[{"async":false,"command":%s,%s"timeout":%s,"type":"command"}]}`,
		snakeCase(h.event),
		Quote(jsonc.StringOf(jsonc.Member(h.value, "command"))),
		message,
		jsonc.RawText(jsonc.Member(h.value, "timeout")),
	)
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(canonical)))
}

func snakeCase(name string) string {
	return strings.ToLower(regexp.MustCompile(`\B[A-Z]`).ReplaceAllString(name, "_$0"))
}
