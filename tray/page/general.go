package page

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"brimline/app/build"
	"brimline/packaging/login"
)

type generalTab struct {
	Startup, Figures, Pinned, Readings, Notifications []field
	// StatusLines are offered in token-free mode, which has few readings without them.
	StatusLines           []offer
	Version, SettingsFile string
}

func (g generalTab) fields() []field {
	return slices.Concat(g.Startup, g.Figures, g.Pinned, g.Readings, g.Notifications)
}

func (st *state) general() generalTab {
	openAtLogin := field{
		Name:  "open_at_login",
		On:    login.App.Enabled(st.Service.Host),
		Label: "Open at login",
		Help:  "Starts the menu-bar app when you log in.",
	}
	setOpenAtLogin := func(ctx context.Context, on bool) error { return login.App.Set(ctx, st.Service.Host, on) }
	return generalTab{
		Startup: []field{toggle(openAtLogin, setOpenAtLogin)},
		Figures: []field{st.showChoice(), st.workDays()},
		Pinned:  st.pinSwitches(),
		Readings: []field{
			st.numberSetting("refresh_minutes", &st.Settings.RefreshMinutes, field{
				Label: "Read limits every",
				Help:  "From 3 to 10 minutes. Brimline also reads after sleep and after each reset.",
				Unit:  "min",
			}),
			st.switchSetting("read_tokens", st.Settings.ReadTokens, "Ask providers directly",
				"Sends each tool's sign-in to its own provider, and nowhere else. Turn it off for token-free mode, "+
					"in which limits come only from status lines and logs."),
			st.switchSetting("status_pages", st.Settings.StatusPages, "Watch for outages",
				"Reads each provider's public status page, so that a plan that is down is not picked."),
		},
		Notifications: []field{st.notifyLevels(), st.testNotification()},
		StatusLines:   st.tokenFreeOffers(),
		Version:       build.Version,
		SettingsFile:  st.Service.Host.Abbreviate(st.Service.SettingsPath()),
	}
}

func (st *state) tokenFreeOffers() (offers []offer) {
	for _, info := range st.Catalog {
		if !st.Settings.ReadTokens && st.Settings.Providers[info.ID] {
			offers = append(offers, st.statusLineOffers(info)...)
		}
	}
	return offers
}

func (st *state) notifyLevels() field {
	var levels []string
	for _, level := range st.Settings.NotifyAt {
		levels = append(levels, formatNumber(level))
	}
	return st.setting("notify_at", field{
		Label:       "Notify when a limit reaches",
		Help:        "One notification for each level and window. Separate levels with commas.",
		Control:     controlNumber,
		Value:       strings.Join(levels, ", "),
		Unit:        "%",
		Placeholder: "None",
	}, func(typed string) (any, error) { return parseLevels(typed) })
}

func parseLevels(typed string) ([]float64, error) {
	levels := []float64{}
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;%", r) }
	for word := range strings.FieldsFuncSeq(typed, isSeparator) {
		level, err := parseNumber(word)
		if err != nil {
			return nil, err
		}
		levels = append(levels, level)
	}
	return levels, nil
}
