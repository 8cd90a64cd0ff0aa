package claude

import (
	"slices"

	"github.com/tidwall/gjson"

	"brimline/app/jsonwalk"
	"brimline/app/spend"
	"brimline/providers/internal/field"
)

const maxCallSources = 32

// readAttachment takes the few kinds that matter: two that Claude Code writes when
// the sign-in changes, and its own calls of the model, such as compactions.
func (t *transcript) readAttachment(j *jsonwalk.JSON, e *entry) (matters bool) {
	var kind, source []byte
	for key := range j.Keys {
		switch {
		case string(key) == "type":
			kind = j.Text()
			wanted := []string{"credential_org", "session_context", "model_call"}
			if !slices.Contains(wanted, string(kind)) {
				return false
			}
		case string(kind) == "credential_org" && string(key) == "organizationUuid":
			t.Organization = spend.Fingerprint(string(j.Text()))
			t.Left = false
		case string(kind) == "credential_org" && string(key) == "thenUnnamed":
			t.Left = string(j.Raw()) == "true" && !t.Charged
		case string(kind) == "session_context" && string(key) == "context":
			t.readAddress(gjson.GetBytes(j.Raw(), "userEmail").Str)
		case string(kind) != "model_call":
		case string(key) == "source":
			source = j.Text()
		case string(key) == "sent":
			if t.CallModels == nil || len(t.CallModels) > maxCallSources {
				t.CallModels = map[uint64]string{}
			}
			t.CallModels[spend.Hash(source)] = field.Name(gjson.GetBytes(j.Raw(), "model"))
		case string(key) == "came":
			e.readMessage(j, nil)
			e.reply.model = []byte(t.CallModels[spend.Hash(source)])
			e.agentType = source
		}
	}
	return true
}
