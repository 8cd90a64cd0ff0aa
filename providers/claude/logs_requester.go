package claude

import (
	"encoding/json"
	"slices"
	"strings"

	"brimline/app/spend"
)

const maxStretches = 64

// requester follows what a transcript says of the sign-in or key that its requests use.
type requester struct {
	// Owner began the session. Claude Code goes on naming it after someone else continues.
	Owner spend.Requester `json:"owner,omitzero"`
	// Organization and Email are fingerprints of the latest that were logged.
	Organization string `json:"organization,omitempty"`
	Email        string `json:"email,omitempty"`
	Charged      bool   `json:"charged,omitempty"`
	// Stretches have the sign-in or key of the session's replies, for its subagents, whose logs say less.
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
	if i := slices.IndexFunc(words, func(word string) bool { return strings.Contains(word, "@") }); i >= 0 {
		r.Email = spend.Fingerprint(strings.TrimRight(words[i], "."))
	}
	if r.Owner.Email == "" {
		r.Owner.Email = r.Email
	}
}

// readRoute takes an api-request-route line. A sign-in is the plan also behind a proxy.
func (r *requester) readRoute(provider, credential []byte) {
	clouds := []string{"bedrock", "vertex", "foundry", "anthropicAws", "mantle"}
	r.Charged = string(credential) == "key" || string(credential) == "token" || slices.Contains(clouds, string(provider))
}

// stretchAt says who made a request at that time.
func (r *requester) stretchAt(at int64) stretch {
	now := stretch{Requester: r.Owner, Charged: r.Charged}
	for i, s := range r.parent {
		if s.Since <= at || i == 0 {
			now = s
		}
	}
	if r.Organization != "" && r.Organization != now.Organization {
		now.Account, now.Organization = "", r.Organization
	}
	if r.Email != "" && r.Email != now.Email {
		now.Account, now.Email, now.Organization = "", r.Email, r.Organization
	}
	if n := len(r.Stretches); n > 0 {
		if now.Since = r.Stretches[n-1].Since; now == r.Stretches[n-1] {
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
