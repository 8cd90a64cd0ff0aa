package connect

import (
	"slices"

	"brimline/app/build"
	"brimline/app/jsonc"
)

// permission lets the agent call Brimline's tools, which are all read-only, without asking the user.
// Without it `claude -p`, which has nobody to ask, is denied them.
type permission struct{}

const (
	undoPermission = "permission"
	allowRule      = "mcp__" + build.Name
)

func allowKey() key { return key{"permissions", "allow"} }

func (permission) find(f *jsonFile) int {
	isOurs := func(rule jsonc.Item) bool { return jsonc.StringOf(rule.Value) == allowRule }
	return slices.IndexFunc(jsonc.ItemsOf(f.at(allowKey())).All, isOurs)
}

func (p permission) put(d *draft, add bool) error {
	const ruleDepth = 3
	return editJSON(d, func(f *jsonFile) error {
		if !add || p.find(f) >= 0 {
			return nil
		}
		rules, err := f.container(allowKey(), "[]")
		if err != nil {
			return err
		}
		d.added("%s: %s (Brimline's read-only tools)", allowKey(), allowRule)
		d.undo[undoPermission] = "added"
		f.layout().Append(rules, ruleDepth, "", Quote(allowRule))
		return nil
	})
}

// takeOut leaves a rule that the user wrote. If connections.json is lost, the rule
// counts as Brimline's when other entries of Brimline's were just taken out of the same file.
func (p permission) takeOut(d *draft) error {
	return editJSON(d, func(f *jsonFile) error {
		recordLost := !d.recorded && len(d.changes) > 0
		i := p.find(f)
		if i >= 0 && (d.undo[undoPermission] != "" || recordLost) {
			d.removed("%s: %s", allowKey(), allowRule)
			jsonc.RemoveItem(f.at(allowKey()), i)
			f.prune(allowKey())
		}
		return nil
	})
}
