package menu_test

import (
	"strings"
	"testing"
	"time"

	"brimline/app/config"
	"brimline/app/report"
	"brimline/app/usage"
	"brimline/tests/harness"
	"brimline/tray/icon"
	"brimline/tray/menu"
)

func TestTheMenuCanShowWhatIsLeft(t *testing.T) {
	settings := config.Defaults(catalog)
	settings.Show = config.ShowLeft
	snapshot := usage.Snapshot{Accounts: []usage.Account{
		account("claude", limit(usage.FiveHours, 85, time.Hour), week(45)),
		account("chatgpt", week(12)),
	}}
	m := menu.Build(menu.State{View: report.NewView(snapshot, settings, catalog, now)})

	shown := strings.Join(append(lines(m), m.Title, m.Tooltip), "\n")
	harness.Contains(t, shown, "\n5h 15% left\n", "Week 55% left", "week 88% left", "Claude: 5h 15% left")
	harness.Lacks(t, shown, "85%", "45%", "12%", "used")
	if accountRow(m).Gauge != icon.NewLevel(88, icon.Calm) {
		t.Errorf("the gauge is %+v", accountRow(m).Gauge)
	}
}
