package page

import (
	"cmp"
	"context"
	"errors"
	"time"

	"brimline/app/agent"
	"brimline/app/guard"
	"brimline/app/report"
	"brimline/app/usage"
)

func (st *state) reserveFields() []field {
	arming, _ := st.Service.Guard.Arming() // the guard's state shows the fault
	reserve := arming.Reserve.AsOf(st.Now)
	at := field{Name: "keep_at", Label: "Only of the window at", Control: controlNumber, Placeholder: "–",
		Help: "A time such as 08:00. Windows that end before it are used whole."}
	if !reserve.At.IsZero() {
		at.Value = reserve.At.In(st.Now.Location()).Format("15:04")
	}
	at.apply = func(_ context.Context, typed string) (err error) {
		var when time.Time
		if typed != "" {
			when, err = report.ParseAhead("this", typed, st.Now)
		}
		if typed != "" && reserve.Keep == 0 {
			err = errors.New("first say how much of the window to keep")
		}
		if err != nil {
			return err
		}
		return st.Service.ChangeReserve(func(r *guard.Reserve) { r.At = when.UTC() })
	}
	return []field{
		st.reserveShare(
			field{
				Name:  "keep",
				Label: "Keep of the 5-hour window",
				Help:  "Guarded work leaves this much unused. Setting it guards every session.",
			},
			reserve.Keep,
			func(r *guard.Reserve, share float64) { r.Keep = share },
		),
		at,
		st.reserveShare(
			field{Name: "keep_week", Label: "Keep of the week"},
			reserve.KeepWeek,
			func(r *guard.Reserve, share float64) { r.KeepWeek = share },
		),
	}
}

func (st *state) reserveShare(f field, share float64, set func(*guard.Reserve, float64)) field {
	f.Control = controlNumber
	f.Unit = "%"
	f.Placeholder = "–"
	if share > 0 {
		f.Value = formatNumber(share)
	}
	f.apply = func(_ context.Context, typed string) error {
		share, err := usage.ParseReserve("this", cmp.Or(typed, "0"))
		if err != nil {
			return err
		}
		return st.Service.ChangeReserve(func(r *guard.Reserve) { set(r, share) })
	}
	return f
}

func (st *state) standingReserves() (fields []field) {
	add := func(key, label string, share float64) {
		var shown *float64
		if share > 0 {
			shown = &share
		}
		fields = append(fields, st.numberSetting(key, shown, field{Label: label, Unit: "%", Placeholder: "–"}))
	}
	for _, account := range st.Visible {
		if agent.CanHold(account.Account) && account.EverSignedIn() {
			add("accounts."+account.ID+".keep", account.Name+": each 5-hour window", account.Keep)
			add("accounts."+account.ID+".keep_week", account.Name+": the week", account.KeepWeek)
		}
	}
	return fields
}
