package usage

import (
	"cmp"
	"fmt"
	"path"
	"strings"
)

// Lane is an account as people and agents refer to it.
type Lane struct {
	Account
	Info   Provider
	Handle string // "claude", "claude:work"
	Name   string // "Claude", "Claude (work)"
	Label  string // the user's own, or ""
	Hidden bool
}

// NameLanes gives each lane its handle and name. A provider's first account has
// the plain ones, and the others add their label or folder suffix.
func NameLanes(lanes []Lane) {
	taken := map[string]bool{}
	for i := range lanes {
		lane := &lanes[i]
		lane.Handle, lane.Name = lane.Info.Lane, lane.Info.Name
		suffix := lane.Label
		if taken[lane.Handle] {
			base := cmp.Or(lane.Label, lane.folderSuffix())
			suffix = base
			for n := 2; taken[lane.handleWith(suffix)]; n++ {
				suffix = fmt.Sprintf("%s %d", base, n)
			}
			lane.Handle = lane.handleWith(suffix)
		}
		if suffix != "" {
			lane.Name += " (" + suffix + ")"
		}
		taken[lane.Handle], taken[lane.handleWith(suffix)] = true, true
	}
}

func (l Lane) handleWith(suffix string) string {
	return l.Info.Lane + ":" + strings.Join(strings.Fields(strings.ToLower(suffix)), "-")
}

// folderSuffix is "work" for ~/.claude-work.
func (l Lane) folderSuffix() string {
	name := strings.TrimPrefix(path.Base(l.Folder().Path), ".")
	return cmp.Or(strings.TrimPrefix(name, l.Info.Lane+"-"), "other")
}

// Accounts gives the accounts behind the lanes.
func Accounts(lanes []Lane) []Account {
	accounts := make([]Account, len(lanes))
	for i, lane := range lanes {
		accounts[i] = lane.Account
	}
	return accounts
}
