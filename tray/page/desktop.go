package page

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/usage"
)

// pinSwitches offers each plan for the menu bar's title, if there is more than one. A pinned plan that
// is hidden or not listed now keeps its place, and has a switch so that it can still be unpinned.
func (st *state) pinSwitches() (fields []field) {
	if len(st.Visible) < 2 && len(st.Settings.Pinned) == 0 {
		return nil
	}
	var pinned, unlisted []string
	for _, name := range st.Settings.Pinned {
		account, listed := usage.First(st.All, func(a usage.NamedAccount) bool { return a.GoesBy(name) })
		id := cmp.Or(account.ID, name)
		if slices.Contains(pinned, id) {
			continue
		}
		pinned = append(pinned, id)
		if !listed {
			unlisted = append(unlisted, id)
		}
	}
	for _, account := range st.All {
		f := field{Label: "Pin " + account.Name}
		if account.Hidden {
			f.Help = "It is hidden, so the menu bar leaves it out for now."
		}
		if !account.Hidden || slices.Contains(pinned, account.ID) {
			f.Name = "pinned." + account.ID
			fields = append(fields, st.pinSwitch(f, account.ID, pinned))
		}
	}
	for _, id := range unlisted {
		f := field{Name: "pinned." + usage.ShortHash(id), Label: "Pin " + id, Help: "No such account is listed now."}
		fields = append(fields, st.pinSwitch(f, id, pinned))
	}
	return fields
}

func (st *state) pinSwitch(f field, id string, pinned []string) field {
	f.On = slices.Contains(pinned, id)
	f.Locked = st.broken != nil
	return toggle(f, func(_ context.Context, on bool) error {
		ids := slices.DeleteFunc(slices.Clone(pinned), func(other string) bool { return other == id })
		if on {
			ids = append(ids, id)
		}
		if len(ids) > config.MaxPinned {
			return fmt.Errorf("the menu bar has room for %d plans; unpin one first", config.MaxPinned)
		}
		return st.Service.ChangeSetting(st.View, config.Change{Key: []string{"pinned"}, Value: ids})
	})
}

// testNotification is the only way to learn whether notifications show, since macOS reports success either way.
func (st *state) testNotification() field {
	help := "If none appears, check that a notification service runs and that Do Not Disturb is off."
	if st.Service.Host.OS == host.MacOS {
		help = "If none appears, open Script Editor, run `display notification \"Hello\"` there once, " +
			"and allow its notifications."
	}
	return field{
		Name:    "test_notification",
		Label:   "Test notification",
		Help:    help,
		Control: controlButton,
		Value:   "Send",
		apply: func(ctx context.Context, _ string) error {
			if err := st.Notify(ctx, "Brimline", "Notifications work."); err != nil {
				return fmt.Errorf("no notification was sent: %w", err)
			}
			st.done = "Sent"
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
