package report

import (
	"slices"

	"brimline/app/agent"
	"brimline/app/pick"
	"brimline/app/usage"
)

// RoomQuery narrows the pick. Every field is optional.
type RoomQuery struct {
	Provider, Model string
	// Need is in points of a 5-hour window.
	Need float64
}

// For narrows the view to what a query asks about.
func (v View) For(q RoomQuery) (View, error) {
	v.Need = q.Need
	return v.withEach(func(a *usage.NamedAccount) { a.Need = q.Need }).ForModel(q.Model).Only(q.Provider)
}

// WithTerms narrows every account's limits by the guard's thresholds, the reserves and the running jobs.
func (v View) WithTerms(terms usage.Terms) View {
	return v.withEach(func(a *usage.NamedAccount) { a.Terms = terms })
}

// WithRoutes notes where each account's agent would really send its work. An account with several folders gets one
// that leads to it as its working folder, if it has any.
func (v View) WithRoutes(routeOf func(usage.NamedAccount) agent.Route) View {
	routes := map[string]agent.Route{}
	v.routes = routes
	return v.withEach(func(a *usage.NamedAccount) {
		route := routeOf(*a)
		for i := 0; i < len(a.Folders) && !route.Reachable(); i++ {
			moved := *a
			moved.ReadFrom = a.Folders[i].Path
			other := routeOf(moved)
			if other.Reachable() {
				*a = moved
				route = other
			}
		}
		if route.Instead != nil {
			routes[a.ID] = route
		}
	})
}

// Route is where an agent that the caller starts in the account's folder would send its work.
func (v View) Route(account usage.NamedAccount) agent.Route { return v.routes[account.ID] }

// Candidates are the accounts that may be picked. Work is never moved to a key that is charged by the token.
func (v View) Candidates() []usage.NamedAccount {
	main, _ := v.Main()
	return slices.DeleteFunc(slices.Clone(v.Visible), func(a usage.NamedAccount) bool {
		return v.otherModels[a.Provider] || !v.Reachable(a) || (a.APIKey && a.ID != main.ID)
	})
}

// Reachable reports that work can get to a plan: by a command, or because it is there already. Only its user knows
// how a plug-in's plan is started.
func (v View) Reachable(a usage.NamedAccount) bool {
	switch {
	case a.Info.PlugIn, v.Caller.Account != nil && v.Caller.Account.ID == a.ID && v.Caller.IsAgent:
		return true
	case !v.Route(a).Reachable():
		return false
	case agent.StartCommand(a, false) != "":
		return true
	}
	main, _ := v.Main()
	return main.ID == a.ID
}

// OffersModel reports that the account can run the model that was asked about, if any was.
func (v View) OffersModel(a usage.NamedAccount) bool { return !v.otherModels[a.Provider] }

// NarrowedByModel reports that some provider was left out for lack of that model.
func (v View) NarrowedByModel() bool { return len(v.otherModels) > 0 }

// Pick is the account that the next job should go to.
func (v View) Pick() (pick.Room, bool) { return pick.Next(v.Candidates(), v.Now) }

// StartCommand is the shell line that starts work on an account. It is "" if there is none, or if the account's agent
// is set up to use another plan.
func (v View) StartCommand(account usage.NamedAccount) string {
	route := v.Route(account)
	if !route.Reachable() {
		return ""
	}
	several := slices.ContainsFunc(v.All, func(a usage.NamedAccount) bool {
		return a.Provider == account.Provider && a.ID != account.ID
	})
	return agent.StartCommand(account, several, route.Unset...)
}

// HasRoomWords is "Codex has room".
func HasRoomWords(room pick.Room) string {
	if room.Idle {
		return room.Name + " probably has room"
	}
	return room.Name + " has room"
}

// LacksRoomWords follows "No plan" while there is no pick. It is "has room" only if the figures rule out the main plan
// and every candidate.
func (v View) LacksRoomWords() string {
	plans := v.Candidates()
	if main, found := v.Main(); found {
		plans = append(plans, main)
	}
	mayHaveRoom := func(a usage.NamedAccount) bool {
		return a.Judge(v.Now).Verdict == usage.VerdictCheck && len(a.InTheWay(v.Now)) == 0
	}
	if slices.ContainsFunc(plans, mayHaveRoom) {
		return "is known to have room"
	}
	return "has room"
}
