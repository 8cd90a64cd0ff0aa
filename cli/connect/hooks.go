package connect

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/tailscale/hujson"

	"brimline/app/guard"
	"brimline/app/setup"
)

// hookTimeout is the guard's time-out as agents' files give it, in seconds.
var hookTimeout = strconv.Itoa(int(guard.HookTimeout.Seconds()))

// hooks are the guard's hooks.
type hooks struct {
	identity
	agent Agent
}

// hook is one of them, as found in a file.
type hook struct {
	event          string
	group, handler int
	program        string
	value          *hujson.Value
}

func eventKey(event string) key { return key{"hooks", event} }

func (h hooks) find(f *jsonFile, event string) []hook {
	var found []hook
	for g, group := range itemsOf(f.at(eventKey(event))).all {
		for i, handler := range itemsOf(member(group.value, "hooks")).all {
			words := shellWords(stringOf(member(handler.value, "command")))
			if len(words) == 3 && words[1] == "hook" && words[2] == h.agent.ID &&
				(h.owns(words[0]) || rawText(member(handler.value, "timeout")) == hookTimeout) {
				found = append(found, hook{event, g, i, words[0], handler.value})
			}
		}
	}
	return found
}

func (h hooks) put(d *draft, add bool) error {
	return editJSON(d, func(f *jsonFile) error {
		reported := len(d.changes)
		for _, event := range h.agent.hookEvents {
			if err := h.putEvent(f, event, add); err != nil {
				return err
			}
		}
		if len(d.changes) > reported {
			d.note(h.agent.afterHooks)
		}
		if !add || h.agent.hookEnv == "" {
			return nil
		}
		variable := key{"env", h.agent.hookEnv}
		if stringOf(f.at(variable)) == "0" {
			f.remember(variable, rawText(f.at(variable)))
			return nil
		}
		d.added("%s = 0", variable)
		return f.set(variable, `"0"`)
	})
}

func (h hooks) putEvent(f *jsonFile, event string, add bool) error {
	const groupDepth, handlerDepth = 3, 6
	line := setup.ShellLine(h.command, "hook", h.agent.ID)
	found := h.find(f, event)
	for _, each := range found {
		if each.program != h.command || rawText(member(each.value, "timeout")) != hookTimeout {
			f.updated("%s hook: %s", event, line)
			f.assign(each.value, handlerDepth, "command", setup.Quote(line))
			f.assign(each.value, handlerDepth, "timeout", hookTimeout)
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
	f.appendItem(groups, groupDepth, "", fmt.Sprintf(`{"hooks": [{"type": "command", "command": %s, "timeout": %s}]}`, setup.Quote(line), hookTimeout))
	return nil
}

func (h hooks) takeOut(d *draft) error {
	return editJSON(d, func(f *jsonFile) error {
		variable := key{"env", h.agent.hookEnv}
		if old, known := d.undo[variable.undoName()]; known && stringOf(f.at(variable)) == "0" && old != rawText(f.at(variable)) {
			d.removed("%s = 0", variable)
			f.restore(variable)
		}
		for _, event := range h.agent.hookEvents {
			for _, each := range slices.Backward(h.find(f, event)) {
				d.removed("%s hook", event)
				groups := f.at(eventKey(event))
				handlers := member(itemsOf(groups).all[each.group].value, "hooks")
				if removeItem(handlers, each.handler); itemsOf(handlers).vacant() {
					removeItem(groups, each.group)
				}
			}
			f.prune(eventKey(event))
		}
		return nil
	})
}
