package page

import (
	"context"
	"net/url"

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

// countFound takes the choices as a query: "chatgpt=true&grok=false".
func (st *state) countFound(_ context.Context, typed string) error {
	choices, err := url.ParseQuery(typed)
	if err != nil {
		return err
	}
	var changes []config.Change
	for _, info := range st.NotCounted {
		if choices.Has(info.ID) {
			changes = append(changes, config.TurnProvider(info.ID, choices.Get(info.ID) == "true"))
		}
	}
	return st.Service.Settings.Change(changes...)
}
