package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"brimline/app/host"
	"brimline/app/text"
	"brimline/app/usage"
)

// Route is where an agent that is started in an account's folder sends its work.
type Route struct {
	// Instead is the plan that gets the work in place of the folder's own, or nil. It has no id if it is not read.
	Instead *usage.NamedAccount
	// Unset names the inherited variables that lead there, if the folder's own plan is reached without them.
	Unset []string
}

// Reachable reports that some command leads to the folder's own plan.
func (r Route) Reachable() bool { return r.Instead == nil || len(r.Unset) > 0 }

// RouteOf is the route from an account's working folder, for an agent that the caller starts. It goes by the last
// reading of the folder, and opens the agent's files only if the caller's variables could lead elsewhere.
func (d Directory) RouteOf(account usage.NamedAccount, c Caller) Route {
	folder := account.WorkingFolder()
	if folder.Via != nil || folder.Path == "" {
		return Route{}
	}
	if plan, found := SelectedIn(account, d.Accounts); found {
		return Route{Instead: &plan}
	}
	a, found := GuardableOn(account.Provider)
	// The account of a folder that has a key and no sign-in already stands for that key.
	onlyAKey := account.APIKey || (account.Status == usage.StatusNotReadable && !account.WasRead())
	if !found || a.Folders.Variable == "" || onlyAKey {
		return Route{}
	}
	ref := usage.AccountRef{Provider: a.Provider, Folder: folder.Path, Service: folder.Service}
	inherited := a.serviceVariablesIn(c.Environ)
	if len(inherited) > 0 {
		ref = a.nextSession(d.Host, folder, c.Environ)
	}
	if ref.Service == "" {
		return Route{}
	}
	var route Route
	cause := "The settings in " + text.Printable(folder.Path, 500) + " keep"
	if folder.Service == "" {
		route.Unset = inherited
		cause = "This environment sets " + text.List(inherited) + ", and so keeps"
	}
	plan, read := ref.Find(d.Accounts)
	if !read {
		fix := cmp.Or(d.keyAdvice(ref), "Change that to use the plan.")
		plan = d.unreadService(ref, fmt.Sprintf("%s it off the %s plan. %s", cause, account.Info.Name, fix))
	}
	route.Instead = &plan
	return route
}

// ServiceIn is the usage.Folder.Service of one of the layout's folders.
func (l Layout) ServiceIn(h host.Host, folder usage.Folder) string {
	for _, a := range table {
		if a.Service != nil && l.Variable != "" && a.Folders.Variable == l.Variable {
			return a.nextSession(h, folder, nil).Service
		}
	}
	return ""
}

// nextSession is SessionRef for a session that has not begun, and that would inherit that environment.
func (a Agent) nextSession(h host.Host, folder usage.Folder, inherited []string) usage.AccountRef {
	next := RunningSession{Host: h, Folder: h.Expand(folder.Path)}
	var own []string
	if a.OwnEnviron != nil {
		own = a.OwnEnviron(next.Folder)
	}
	next.Host.Environ = slices.DeleteFunc(slices.Concat(inherited, own), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains(a.ServiceVariables, name)
	})
	if !folder.Default {
		next.Host.Environ = append(next.Host.Environ, a.Folders.Variable+"="+next.Folder)
	}
	return a.withService(usage.AccountRef{Provider: a.Provider, Folder: folder.Path}, next)
}

func (a Agent) serviceVariablesIn(environ []string) []string {
	inherited := host.Host{Environ: environ}
	return slices.DeleteFunc(slices.Clone(a.ServiceVariables), func(name string) bool {
		return inherited.Getenv(name) == ""
	})
}

// unreadService stands for a service whose limits are not read.
func (d Directory) unreadService(ref usage.AccountRef, message string) usage.NamedAccount {
	info, _ := d.Catalog.Find(ref.Provider)
	unread := unreadAccount(info, message)
	unread.Name = info.Tool + " on " + ServiceName(ref.Service)
	unread.Status = usage.StatusNotReadable
	return unread
}

// keyAdvice says how to have a service's limits read. It is "" if no provider can read them.
func (d Directory) keyAdvice(ref usage.AccountRef) string {
	i := slices.IndexFunc(d.Catalog, func(p usage.ProviderInfo) bool { return slices.Contains(p.Hosts, ref.Service) })
	switch {
	case i < 0:
		return ""
	case !d.Settings.Providers[d.Catalog[i].ID]:
		return d.Catalog[i].OffAdvice()
	}
	const advice = "To have %s read, keep its key in the agent's settings, and run `brimline refresh`."
	return fmt.Sprintf(advice, d.Catalog[i].Name)
}

// SelectedIn finds the plan whose key was last found selected in the account's working folder.
func SelectedIn(account usage.NamedAccount, all []usage.NamedAccount) (usage.NamedAccount, bool) {
	folder := account.WorkingFolder()
	if folder.Via != nil || folder.Path == "" {
		return usage.NamedAccount{}, false
	}
	return selectedAt(usage.AccountRef{Provider: account.Provider, Folder: folder.Path}, all)
}

func selectedAt(ref usage.AccountRef, all []usage.NamedAccount) (usage.NamedAccount, bool) {
	selects := func(f usage.Folder) bool {
		return f.Via != nil && f.Via.Selected && f.Via.Provider == ref.Provider &&
			usage.HasFolder([]usage.Folder{f}, ref.Folder)
	}
	for i := range all {
		if slices.ContainsFunc(all[i].Folders, selects) {
			return all[i], true
		}
	}
	return usage.NamedAccount{}, false
}
