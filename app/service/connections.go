package service

import (
	"context"
	"slices"
	"sync"

	"brimline/app/setup/connect"
	"brimline/app/spend"
)

// ChangeAgents connects or disconnects agents.
func (s *Service) ChangeAgents(ctx context.Context, request connect.Request) (connect.Outcome, error) {
	outcome, err := s.Agents().Apply(request)
	if err != nil || request.Disconnect {
		return outcome, err
	}
	return outcome, s.RememberSelectedFolders(ctx)
}

// Connections says how far each installed agent is connected. A restart is no longer asked for once there is a sign
// of it: the new hooks have run, or the logs show a session that began after the change.
func (s *Service) Connections() ([]connect.Connection, error) {
	connections, err := s.Agents().Connections()
	sessions := sync.OnceValue(func() []spend.Session {
		sessions, _, _ := s.Ledger.SpendSessions() // without them, the restart is still asked for
		return sessions
	})
	for i, c := range connections {
		if c.Restart == nil {
			continue
		}
		hooksRan := c.Restart.ForHooks && s.Guard.HookRanAt(c.Agent.Provider).After(c.Restart.Since)
		isNew := func(session spend.Session) bool {
			return session.Source == c.Agent.Provider && session.Started > c.Restart.Since.UnixMilli()
		}
		if hooksRan || slices.ContainsFunc(sessions(), isNew) {
			connections[i].Restart = nil
		}
	}
	return connections, err
}
