package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"brimline/app/host"
	"brimline/app/shell"
	"brimline/app/usage"
)

// Layout is how a tool arranges its account folders.
type Layout struct {
	Default  string // its name in the home folder: ".claude"
	Variable string // selects another folder; "" if the tool has only one
	// Marks are file names. A folder "<Default>-*" is an account folder only if it holds one of them.
	Marks []string
	// IsSetUp recognises a folder that the user has prepared, and that the tool has not yet marked. It may be nil.
	IsSetUp func(folder string) bool
	// Beside names a file that the default account keeps in the home folder, not in its own.
	Beside string
	// InConfigHome means that the Default folder moves with XDG_CONFIG_HOME.
	InConfigHome bool
}

// LayoutOf is the layout of the agent that holds a provider's sign-ins.
func LayoutOf(provider string) Layout {
	a, _ := Find(provider)
	return a.Folders
}

// Siblings lists the account folders, such as ~/.claude-work, that lie beside the default one.
func (l Layout) Siblings(h host.Host) []string {
	if len(l.Marks) == 0 {
		return nil
	}
	var folders []string
	entries, _ := os.ReadDir(h.Home)
	for _, entry := range entries {
		folder := filepath.Join(h.Home, entry.Name())
		if strings.HasPrefix(entry.Name(), l.Default+"-") && l.Owns(folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// Owns reports whether a folder is the tool's, and not that of another program with a similar name.
func (l Layout) Owns(folder string) bool {
	marked := func(mark string) bool { return host.Exists(filepath.Join(folder, mark)) }
	return slices.ContainsFunc(l.Marks, marked) || (l.IsSetUp != nil && l.IsSetUp(folder))
}

// Selection is the environment that makes a tool use one account.
type Selection struct {
	Variable string
	// Value is "" for a default folder. Setting the variable even to that folder
	// would make Claude Code look for another Keychain item.
	Value string
}

// Select gives the environment for an account.
func Select(account usage.NamedAccount, h host.Host) (Selection, error) {
	s := Selection{Variable: account.Info.FolderVariable}
	folder := account.WorkingFolder()
	via := folder.Via
	if via != nil {
		s.Variable = ""
		folder.Default = via.Default
		if via.Selected {
			s.Variable = LayoutOf(via.Provider).Variable
		}
	}
	if s.Variable == "" {
		return s, usage.InputError("no variable selects an account of " + account.Info.Name)
	}
	if !folder.Default {
		s.Value = h.Expand(cmp.Or(folder.Spelling, folder.Path))
	}
	return s, nil
}

// ShellLine applies the selection to a shell. unset names the variables that would lead the agent to another plan.
func (s Selection) ShellLine(unset ...string) string {
	if s.Value == "" {
		return "unset " + strings.Join(slices.Concat([]string{s.Variable}, unset), " ")
	}
	line := "export " + s.Variable + "=" + shell.Quote(s.Value)
	if len(unset) > 0 {
		line += "; unset " + strings.Join(unset, " ")
	}
	return line
}
