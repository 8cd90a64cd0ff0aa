package agent

import (
	"cmp"

	"brimline/app/shell"
	"brimline/app/usage"
)

// StartCommand is the shell line that starts work on an account, or "" if there is none.
// several says that the provider has other accounts, one of which the shell may select now.
func StartCommand(account usage.NamedAccount, several bool) string {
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
	switch {
	case command == "" || variable == "" || (folder.Default && !several):
		return command
	case folder.Default:
		return "env -u " + variable + " " + command
	}
	return variable + "=" + shell.QuotePath(cmp.Or(folder.Spelling, folder.Path)) + " " + command
}
