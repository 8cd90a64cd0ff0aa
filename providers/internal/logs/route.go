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

// OnOllamaCloud is true for a model that a local Ollama only forwards to its own servers.
func OnOllamaCloud(model string) bool {
	return strings.HasSuffix(model, ":cloud") || strings.HasSuffix(model, "-cloud")
}

// ServedBy routes an agent's request that went to a local server.
func ServedBy(runtime, model string) (spend.Route, string) {
	if OnOllamaCloud(model) {
		return spend.RouteOther, ""
	}
	return spend.RouteLocal, runtime
}
