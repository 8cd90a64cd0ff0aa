package agent

import (
	"strings"

	"brimline/app/host"
	"brimline/app/text"
	"brimline/app/usage"
)

// RunningSession is what can be seen of one running session, from a hook or a command of its own.
type RunningSession struct {
	Host host.Host
	// Folder is the agent's folder, in full. Log is the path of the session's log, or "".
	Folder, Log string
}

// The services that have no name. The colon keeps them apart from a host, and from an agent's name for a service.
const (
	// ServiceKey is an API key at the agent's own maker.
	ServiceKey = ":key"
	// ServiceToken is a sign-in from the environment, whose account is not known.
	ServiceToken = ":token"
	// ServiceUnknown is that of an agent with no plan of its own, where it does not say which it uses.
	ServiceUnknown = ":unknown"
)

// ServiceName is a usage.AccountRef.Service as it stands in a sentence.
func ServiceName(service string) string {
	switch service {
	case ServiceKey:
		return "API key"
	case ServiceToken:
		return "a token of its own"
	case ServiceUnknown:
		return "an unknown provider"
	}
	return text.Name(service)
}

// withService adds to a reference what the session uses in place of its folder's plan, and with which key.
func (a Agent) withService(ref usage.AccountRef, r RunningSession) usage.AccountRef {
	service := a.Service(r)
	ref.Service = text.Name(service)
	if service == "" || service == ServiceKey || a.Key == nil {
		return ref
	}
	key := strings.TrimSpace(a.Key(r, service))
	if key != "" {
		ref.Key = usage.ShortHash(key)
	}
	return ref
}
