package page

import (
	"context"

	"brimline/app/config"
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
	var changes []config.Change
	for _, info := range st.NotCounted {
		if st.form.Has(info.ID) {
			changes = append(changes, config.TurnProvider(info.ID, st.form.Get(info.ID) == "true"))
		}
	}
	return st.Service.Settings.Change(changes...)
}
