package claude

import (
	"encoding/json"
	"slices"
	"strings"

	"brimline/app/agent"
	"brimline/app/spend"
)

const maxStretches = 64

// requester follows what a transcript says of the sign-in or key that its requests use.
type requester struct {
	// Owner is the account that began the session. The log still names it after another account has taken over.
	Owner spend.Requester `json:"owner,omitzero"`
	// Organization and Email are fingerprints of the latest that were logged.
	Organization string `json:"organization,omitempty"`
	Email        string `json:"email,omitempty"`
	Charged      bool   `json:"charged,omitempty"`
	// Routed means that the log has named a route. The clients that do so also name the owner of a session on a
	// sign-in.
	Routed bool `json:"routed,omitempty"`
	// Left means that the session went on with a token of its own. A return to the same sign-in is not logged.
	Left bool `json:"left,omitempty"`
	// Stretches record which sign-in or key the session used when. Subagents need that, as their logs omit it.
	Stretches []stretch `json:"stretches,omitempty"`

	parent []stretch
}

// stretch is a series of replies on one sign-in or key.
type stretch struct {
	spend.Requester
	Charged bool `json:"charged,omitempty"`
}

// Inherit implements logs.Child.
func (r *requester) Inherit(state json.RawMessage) {
	var parent requester
	_ = json.Unmarshal(state, &parent) // a parent that is gone passes nothing on
	r.parent = parent.Stretches
}

// readAddress finds the address in a sentence.
func (r *requester) readAddress(sentence string) {
	words := strings.Fields(sentence)
	i := slices.IndexFunc(words, func(word string) bool { return strings.Contains(word, "@") })
	if i >= 0 {
		r.Email = spend.Fingerprint(strings.TrimRight(words[i], "."))
	}
	if r.Owner.Email == "" {
		r.Owner.Email = r.Email
	}
}

// readRoute takes an api-request-route line. A sign-in is the plan also behind a proxy.
func (r *requester) readRoute(provider, credential []byte) {
	clouds := []string{"bedrock", "vertex", "foundry", "anthropicAws", "mantle"}
	r.Routed = true
	r.Charged = string(credential) == "key" || string(credential) == "token" ||
		slices.Contains(clouds, string(provider))
}

// onToken reports a request on CLAUDE_CODE_OAUTH_TOKEN. Its log names no owner or organization, and the folder's
// address all the same.
func (r *requester) onToken(e *entry) bool {
	unowned := r.Routed && r.Owner.Account == "" && r.Organization == "" && r.parent == nil && !e.sidechain
	return !r.Charged && (r.Left || (unowned && agent.ClaudeIsOwnClient(string(e.entrypoint))))
}

// stretchAt says who made a request at that time.
func (r *requester) stretchAt(at int64, onToken bool) stretch {
	now := stretch{Requester: r.Owner, Charged: r.Charged}
	for i, s := range r.parent {
		if s.Since <= at || i == 0 {
			now = s
		}
	}
	onToken = onToken || (now.Account == spend.UnknownAccount && r.Organization == "")
	if r.Organization != "" && r.Organization != now.Organization {
		now.Account = ""
		now.Organization = r.Organization
	}
	if r.Email != "" && r.Email != now.Email {
		now.Account = ""
		now.Email = r.Email
		now.Organization = r.Organization
	}
	if onToken {
		now.Requester = spend.Requester{Account: spend.UnknownAccount}
	}
	n := len(r.Stretches)
	if n > 0 {
		now.Since = r.Stretches[n-1].Since
		if now == r.Stretches[n-1] {
			return now
		}
		now.Since = 0
	}
	if now.Since == 0 {
		now.Since = at
	}
	r.Stretches = append(r.Stretches[max(len(r.Stretches)+1-maxStretches, 0):], now)
	return now
}
