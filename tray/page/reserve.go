package page

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"brimline/app/agent"
	"brimline/app/guard"
	"brimline/app/report"
	"brimline/app/usage"
)

const (
	reserveFormID = "reserve"
	clockLayout   = "15:04"
)

// reserveForm is the reserve as one sentence. Its three values are saved together,
// because a share without its time would pause the work that is running now.
type reserveForm struct {
	Keep, At, KeepWeek string
	// InForce says what is kept now, or is "".
	InForce string
	Save    field
}

func (st *state) reserveForm() reserveForm {
	state, _ := st.guardState() // the Guard tab shows the fault
	form := reserveForm{
		Keep:     formatShare(state.Reserve.Keep),
		KeepWeek: formatShare(state.Reserve.KeepWeek),
		InForce:  state.Reserve.Words(st.Now),
		Save: field{
			Name:    "save_reserve",
			Label:   "reserve",
			Control: controlButton,
			Value:   "Save",
			Sends:   reserveFormID,
			apply:   st.saveReserve,
		},
	}
	if !state.Reserve.At.IsZero() {
		form.At = state.Reserve.At.In(st.Now.Location()).Format(clockLayout)
	}
	return form
}

func (st *state) saveReserve(ctx context.Context, _ string) error {
	reserve, err := st.typedReserve()
	if err != nil {
		return err
	}
	state, _ := st.guardState() // saving reports the fault
	if !state.AllSessions && reserve != (guard.Reserve{}) {
		return st.turnGuardOn(ctx, reserve)
	}
	return st.Service.ChangeReserve(func(r *guard.Reserve) { *r = reserve })
}

// typedReserve reads the form that was sent along with a change.
func (st *state) typedReserve() (reserve guard.Reserve, err error) {
	typed := func(name string) string { return strings.TrimSpace(st.form.Get(name)) }
	if reserve.Keep, err = usage.ParseReserve("the 5-hour reserve", cmp.Or(typed("keep"), "0")); err != nil {
		return reserve, err
	}
	if reserve.KeepWeek, err = usage.ParseReserve("the week's reserve", cmp.Or(typed("keep_week"), "0")); err != nil {
		return reserve, err
	}
	at := typed("keep_at")
	switch {
	case at == "":
		return reserve, nil
	case reserve.Keep == 0 && at == st.reserveForm().At: // the share was cleared, and its time goes with it
		return reserve, nil
	case reserve.Keep == 0:
		return reserve, errors.New("say how much of the 5-hour window to keep at that time")
	}
	// The command line refuses "7:30", which might mean the evening. The page shows at once how it was read.
	if len(at) == len("7:30") && at[1] == ':' {
		at = "0" + at
	}
	when, err := report.ParseAhead("the time", at, st.Now)
	reserve.At = when.UTC()
	return reserve, err
}

// formatShare shows no reserve as an empty field.
func formatShare(share float64) string {
	if share == 0 {
		return ""
	}
	return formatNumber(share)
}

func (st *state) standingReserves() (fields []field) {
	add := func(key, label string, share float64) {
		f := field{Label: label, Value: formatShare(share), Unit: "%", Placeholder: "–"}
		fields = append(fields, st.numberSetting(key, nil, f))
	}
	for _, account := range st.Visible {
		if agent.CanHold(account.Account) && account.EverSignedIn() {
			add("accounts."+account.ID+".keep", account.Name+": each 5-hour window", account.Keep)
			add("accounts."+account.ID+".keep_week", account.Name+": the week", account.KeepWeek)
		}
	}
	return fields
}
