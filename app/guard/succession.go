package guard

import (
	"time"

	"brimline/app/guard/job"
	"brimline/app/host"
)

// Claude Code gives its session a new id at /clear. To the person it is the same session, so an arming follows the
// agent's process from one id to the next.

// HasArmedIn reports whether a session armed itself in a process with that id.
func (a Arming) HasArmedIn(pid int) bool {
	for _, s := range a.Sessions {
		if s.Armed && s.Process.PID == pid {
			return true
		}
	}
	return false
}

// Follow records the process of a session that is already known. A new session instead inherits the arming and the
// budget of the earlier sessions in its process.
func (a *Arming) Follow(key string, agent job.Agent, now time.Time) {
	if session, known := a.Sessions[key]; known {
		session.Process = agent.Process
		a.Sessions[key] = session
		return
	}
	for _, earlier := range a.armedIn(agent.Process) {
		session := a.Sessions[earlier]
		a.Set(key, session, now)
		a.ChangeJob(earlier, func(j *job.Job) { j.Join(key, session.AccountRef, agent) })
	}
}

// ReleaseProcess ends the arming, budget and reserve that a session took over, so that they do not return to it.
func (a *Arming) ReleaseProcess(key string) {
	for _, earlier := range a.armedIn(a.Sessions[key].Process) {
		a.Release(earlier)
		delete(a.Sessions, earlier)
	}
}

func (a Arming) armedIn(process host.Process) (keys []string) {
	for key, s := range a.Sessions {
		if s.Armed && s.Process == process && process.PID != 0 {
			keys = append(keys, key)
		}
	}
	return keys
}
