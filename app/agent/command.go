package agent

import (
	"cmp"
	"slices"
	"strings"

	"brimline/app/shell"
	"brimline/app/usage"
)

// StartCommand is the shell line that starts work on an account, or "" if there is none.
// several says that the provider has other accounts, one of which the shell may select now.
// unset names the variables that would lead the agent to another plan.
func StartCommand(account usage.NamedAccount, several bool, unset ...string) string {
	command := account.Info.Command
	variable := account.Info.FolderVariable
	folder := account.WorkingFolder()
	via := folder.Via
	if via != nil {
		a, _ := Find(via.Provider)
		command = a.Programs[0]
		variable = a.Folders.Variable
		folder.Default = via.Default
		several = true
		if a.ServiceFlag != "" && !via.Selected && len(via.Services) > 0 {
			command += " " + a.ServiceFlag + shell.Quote(via.Services[0])
		}
	}
	// The assignment goes before env, since not every shell expands a tilde in an argument.
	var assignment string
	switch {
	case command == "" || variable == "" || (folder.Default && !several):
	case folder.Default:
		unset = slices.Concat([]string{variable}, unset)
	default:
		assignment = variable + "=" + shell.QuotePath(cmp.Or(folder.Spelling, folder.Path)) + " "
	}
	if len(unset) > 0 {
		command = "env -u " + strings.Join(unset, " -u ") + " " + command
	}
	return assignment + command
}
