package page

import (
	"context"
	"fmt"
	"slices"

	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/usage"
)

// pinSwitches offers each plan for the menu bar's title, if there is more than one.
func (st *state) pinSwitches() (fields []field) {
	if len(st.Visible) < 2 && len(st.Settings.Pinned) == 0 {
		return nil
	}
	var pinned []string
	for _, account := range st.Pinned() {
		pinned = append(pinned, account.ID)
	}
	for _, account := range st.Visible {
		fields = append(fields, st.pinSwitch(account, pinned))
	}
	return fields
}

func (st *state) pinSwitch(account usage.NamedAccount, pinned []string) field {
	f := field{
		Name:   "pinned." + account.ID,
		Label:  "Pin " + account.Name,
		On:     slices.Contains(pinned, account.ID),
		Locked: st.broken != nil,
	}
	return toggle(f, func(_ context.Context, on bool) error {
		ids := slices.DeleteFunc(slices.Clone(pinned), func(id string) bool { return id == account.ID })
		if on {
			ids = append(ids, account.ID)
		}
		if len(ids) > config.MaxPinned {
			return fmt.Errorf("the menu bar has room for %d plans; unpin one first", config.MaxPinned)
		}
		return st.Service.Settings.Change(config.Change{Key: []string{"pinned"}, Value: ids})
	})
}

// testNotification is the only way to learn whether notifications show, since macOS reports success either way.
func (st *state) testNotification() field {
	help := "If none appears, check that a notification service runs and that Do Not Disturb is off."
	if st.Service.Host.OS == host.MacOS {
		help = "If none appears, open Script Editor, run `display notification \"Hello\"` there once, and allow its notifications."
	}
	return field{
		Name:    "test_notification",
		Label:   "Test notification",
		Help:    help,
		Control: controlButton,
		Value:   "Send",
		apply: func(ctx context.Context, _ string) error {
			st.Service.Notify(ctx, "Brimline", "Notifications work.")
			return nil
		},
	}
}

func (st *state) menuBarHelp() string {
	if st.Service.Host.OS != host.MacOS {
		return ""
	}
	return "No two bars in the menu bar? Turn Brimline on under System Settings > Menu Bar > Allow in the Menu Bar. " +
		"On a full menu bar, the notch can hide it too."
}
