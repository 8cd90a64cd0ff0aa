package cli

import (
	"errors"
	"slices"
	"strings"

	"brimline/app/guard"
	"brimline/cli/connect"
)

// checkHooks fails when none of the agents that were just armed can be held, and warns when some cannot.
func (a *App) checkHooks() error {
	targets, err := a.armedTargets()
	if err != nil {
		return err
	}
	var problems []string
	for _, target := range targets {
		if check := a.agents().Guard(target); !check.OK() {
			problems = append(problems, check.Sentence())
		}
	}
	if len(problems) < len(targets) {
		a.showWarnings(problems)
		return nil
	}
	return errors.New(strings.Join(append([]string{"the guard is armed for scripts, but no agent will be held."}, problems...), "\n"))
}

// armedTargets are the folders of the agent that asks or, in a terminal, of every one that can be guarded.
func (a *App) armedTargets() ([]connect.Target, error) {
	machine, sessions := a.agents(), a.agentSessions()
	var targets []connect.Target
	if len(sessions) == 0 {
		installed, err := machine.Targets()
		if err != nil {
			return nil, err
		}
		targets = slices.DeleteFunc(installed, func(t connect.Target) bool {
			_, ok := guard.ClientOf(t.Agent.Provider)
			return !ok
		})
		if len(targets) > 0 {
			return targets, nil
		}
		sessions = []agentSession{{AccountRef: guard.AccountRef{Provider: guard.Clients()[0].Provider}}}
	}
	for _, session := range sessions {
		agent, err := connect.FindAgent(session.Provider)
		if err != nil {
			return nil, err
		}
		targets = append(targets, machine.Target(agent, session.Folder))
	}
	return targets, nil
}
