package page

import (
	"strings"

	"brimline/app/config"
)

func (st *state) showChoice() field {
	return st.choiceSetting("show", field{
		Label:   "Show each limit as",
		Help:    "Applies to the menu, this page and the terminal. Thresholds always count what is used.",
		Value:   string(st.Settings.Show),
		Options: []option{{string(config.ShowUsed), "What is used"}, {string(config.ShowLeft), "What is left"}},
	})
}

func (st *state) workDays() field {
	f := field{
		Label:       "Work days",
		Help:        "Such as Mon-Fri. The pace and forecast of a week or month count only these days.",
		Control:     controlText,
		Placeholder: "Every day",
	}
	if !st.Settings.WorkDays.EveryDay() {
		f.Value = strings.Join(st.Settings.WorkDays.Names(), ", ")
	}
	return st.setting("work_days", f, func(typed string) (any, error) {
		if typed == "" {
			return nil, nil
		}
		return strings.FieldsFunc(strings.ToLower(typed), func(r rune) bool { return r == ',' || r == ';' }), nil
	})
}
