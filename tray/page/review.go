package page

import (
	"context"
	"encoding/json"

	"brimline/app/setup/connect"
	"brimline/app/text"
	"brimline/app/usage"
)

// skipAnswer is the answer to a review that goes on without the changes.
const skipAnswer = "skip"

// review is the dialog that shows each change to agents' files before it is made.
// It is an error so that a field's apply can stop there. The browser then sends the change again, with an answer.
type review struct {
	Title, Intro string
	// Confirm and Skip are the labels of its buttons. With no Skip, the changes can only be made or cancelled.
	Confirm, Skip string

	Plan connect.Outcome
	// Fault says why there is no plan.
	Fault error
	// Checksum identifies the plan. The browser sends it back to confirm, so that only what was shown is ever written.
	Checksum string
}

func (r *review) Error() string { return "the changes have not been confirmed" }

// changeAgents carries out a request once the user has answered its review. The request is always built
// by the server, from the table of agents: nothing that the browser sends reaches an agent's file.
func (st *state) changeAgents(ctx context.Context, request connect.Request, r review) error {
	answer := st.form.Get("answer")
	if answer == skipAnswer && r.Skip != "" {
		return nil
	}
	r.Plan, r.Fault = st.Service.Agents().Plan(request)
	encoded, _ := json.Marshal(r.Plan) // it holds only strings
	r.Checksum = usage.ShortHash(string(encoded))
	if r.Fault != nil || answer != r.Checksum {
		return &r
	}
	outcome, err := st.Service.ChangeAgents(ctx, request)
	if err != nil {
		return err
	}
	// The review has named the files that are left untouched, so they are no error. But the change is not complete.
	if r.Plan.Failed() && outcome.Failed() {
		st.done = text.Sentence("done only in part: " + outcome.Refusals().Error())
		return nil
	}
	return outcome.Refusals()
}
