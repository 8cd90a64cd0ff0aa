package service

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"brimline/app/guard"
	"brimline/app/report/guarding"
	"brimline/app/text"
	"brimline/app/usage"
)

// AllowRequest asks to let one session go on during a pause.
type AllowRequest struct {
	// Session names a held session: the start of its key, its id, job, project or title. Without it the request
	// is about the session that this process runs in, or else the only one that is held.
	Session string
	// Points is how much further each limit behind the pause may rise. 0 gives guard.DefaultAllowance.
	Points float64
	// Paid lets the session go past the limit.
	Paid bool
}

// Allow lets one paused session go on, and says how far. Its held calls go on within two seconds.
func (s *Service) Allow(r AllowRequest) (guarding.LetGoSession, error) {
	v, _ := s.GuardView() // A pause holds without settings or readings, so it can be lifted without them too.
	state, err := s.GuardState(v)
	if err != nil {
		return guarding.LetGoSession{}, err
	}
	s.AddTitles(v, state.GuardedSessions)
	call, err := s.sessionToAllow(r.Session, state.Held)
	if err != nil {
		return guarding.LetGoSession{}, err
	}
	control, err := s.Guard.GuardControl()
	if err != nil {
		return guarding.LetGoSession{}, err
	}
	entry := control.Find(call.Account)
	allowance := entry.Allowance(call.Model, cmp.Or(r.Points, guard.DefaultAllowance), r.Paid, v.Now)
	allowance.Who = call.Who()
	switch {
	case len(allowance.Ceilings) == 0:
		return guarding.LetGoSession{}, errNotPaused
	case !entry.Frees(allowance, call.Model, v.Now):
		return guarding.LetGoSession{}, fmt.Errorf(
			"going on could take %s past its limit (%s), where use may be charged; "+
				"`brimline guard allow --paid` allows that", entry.Name, entry.Figures())
	}
	err = s.Guard.ChangeArming(func(a *guard.Arming) { a.Allow(call.Session, allowance, v.Now) })
	return state.Allowed(call.Session, allowance, call.Model), err
}

var errNotPaused = errors.New("this session is not paused, so there is nothing to allow")

// sessionToAllow finds the session that a request means. It returns one of the session's held calls or, for the
// session that this process runs in, a description in the same form.
func (s *Service) sessionToAllow(name string, held []guarding.HeldSession) (guard.Held, error) {
	sessions := s.Sessions()
	if name == "" && len(sessions) > 0 {
		arming, _ := s.Guard.Arming() // Allow has read both files.
		control, _ := s.Guard.GuardControl()
		// An allowance that is not yet used up would hide the pause, and the new one replaces it.
		arming.Allowed = nil
		for _, session := range sessions {
			caller := s.guardSource().Caller(control, session.AccountRef, guard.SessionKey(session.ID), "")
			entry := control.EffectiveFor(control.EntryAt(session.AccountRef), arming, caller, s.Host.Now())
			if entry.State == guard.StatePause || entry.Excuse != nil {
				return guard.Held{
					Session: caller.Session, Account: entry.Account,
					Provider: session.Provider, Project: s.Project().Name, Model: caller.Model,
				}, nil
			}
		}
		return guard.Held{}, errNotPaused
	}
	meant := slices.DeleteFunc(slices.Clone(held), func(h guarding.HeldSession) bool { return !h.GoesBy(name) })
	for _, call := range s.Guard.HeldCalls() {
		if len(meant) == 1 && call.Session == meant[0].Session {
			return call, nil
		}
	}
	switch {
	case len(meant) > 1:
		return guard.Held{}, severalHeld(meant)
	case name != "":
		const notHeld = "no held session is called %q; `brimline guard status` lists them"
		return guard.Held{}, fmt.Errorf(notHeld, text.Name(name))
	}
	return guard.Held{}, errors.New(
		"no session is held; for one whose turn has ended, type `! brimline guard allow` in that agent")
}

// severalHeld lists the sessions that a request could mean.
func severalHeld(meant []guarding.HeldSession) error {
	const heading = "%d sessions are held; name one, as in `brimline guard allow %s`"
	lines := []string{fmt.Sprintf(heading, len(meant), meant[0].Session)}
	for _, held := range meant {
		lines = append(lines, "  "+held.Session+"  "+text.Join(" ", held.NameAndTool(), held.On))
	}
	return usage.InputError(strings.Join(lines, "\n"))
}
