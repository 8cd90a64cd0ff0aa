package page

import (
	"context"

	"brimline/app/usage"
)

// firstRun asks which of the tools that were found to count. Each starts out ticked.
type firstRun struct {
	Tools   []usage.ProviderInfo
	Confirm field
}

func (st *state) firstRun() firstRun {
	return firstRun{
		Tools:   st.NotCounted,
		Confirm: field{Name: "count_found", Locked: st.broken != nil, apply: st.countFound},
	}
}

// countFound saves the switch of each tool, which is sent along under its provider's id.
func (st *state) countFound(context.Context, string) error {
	choices := map[string]bool{}
	for _, info := range st.NotCounted {
		if st.form.Has(info.ID) {
			choices[info.ID] = st.form.Get(info.ID) == "true"
		}
	}
	return st.Service.TurnProviders(choices)
}
