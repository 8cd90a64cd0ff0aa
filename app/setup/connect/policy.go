package connect

import "fmt"

// PlugIn checks that an administrator lets the agent take the guard's hooks from a plug-in, as `run` gives them.
func (m Machine) PlugIn(t Target) Check {
	setting := t.Agent.PolicyIn(m.Host, t.Folder).PlugInHooks
	if setting == "" {
		return Check{State: Connected}
	}
	problem := fmt.Sprintf("Managed settings (%s) forbid the plug-in by which `run` adds the hooks.", setting)
	return Check{State: Forbidden, Problem: problem}
}

// underPolicy corrects the check of the installed hooks for what an administrator forbids.
func (m Machine) underPolicy(t Target, installed Check) Check {
	policy := t.Agent.PolicyIn(m.Host, t.Folder)
	if policy.UserHooks == "" {
		if installed.State == Missing && policy.PlugInHooks != "" {
			installed.Problem += " " + m.PlugIn(t).Problem
		}
		return installed
	}
	check := Check{
		State:   Forbidden,
		Problem: fmt.Sprintf("Managed settings (%s) stop the guard's hooks in %s.", policy.UserHooks, m.Label(t)),
		Fix:     "Ask your administrator to allow them; until then nothing is paused, and no budget is kept.",
	}
	if policy.PlugInHooks == "" && t.Agent.Launch.PlugInFlag != "" {
		check.Fix = "Start the agent with `brimline run`, which adds them as a plug-in."
	}
	return check
}
