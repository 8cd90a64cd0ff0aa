package logs

import (
	"strings"

	"brimline/app/spend"
)

// The local servers, as spend.Label.Runtime names them.
const (
	Ollama   = "ollama"
	LMStudio = "lmstudio"
)

// ServedBy routes an agent's request that went to a local server.
func ServedBy(runtime, model string) (spend.Route, string) {
	if strings.HasSuffix(model, ":cloud") ||
		strings.HasSuffix(model, "-cloud") { // Ollama forwards these to its own servers
		return spend.RouteOther, ""
	}
	return spend.RouteLocal, runtime
}

// SentTo labels a request of an agent that has no plan of its own, by its name for the service.
func SentTo(service, model string) spend.Label {
	label := spend.Label{Route: spend.RouteOther, Service: service, Model: model, Account: spend.UnknownAccount}
	if service == Ollama || service == LMStudio {
		label.Route, label.Runtime = ServedBy(service, model)
	}
	return label
}
