package alert_test

import (
	"maps"
	"strings"
	"testing"
	"time"

	"brimline/app/config"
	"brimline/app/engine/alert"
	"brimline/app/engine/observer"
	"brimline/app/usage"
)

var start = time.Date(2027, 1, 2, 7, 0, 0, 0, time.UTC)

type memoryStore struct{ memory alert.Memory }

func (s *memoryStore) Alerts() (alert.Memory, error) { return s.memory, nil }

func (s *memoryStore) SaveAlerts(m alert.Memory) error {
	s.memory.Windows = maps.Clone(m.Windows)
	return nil
}

// step is a reading of the 5-hour window; times count from the start.
type step struct {
	at, resets time.Duration
	percent    float64
	want       string
}

func accountAt(name string, s step) usage.NamedAccount {
	l := usage.Limit{Seconds: usage.FiveHours, Percent: &s.percent, ReadAt: start.Add(s.at)}
	if s.resets != 0 {
		l.ResetsAt = start.Add(s.resets)
	}
	return usage.NamedAccount{
		Name:    name,
		Account: usage.Account{Identity: usage.Identity{ID: name}, Status: usage.StatusOK, Limits: []usage.Limit{l}},
	}
}

func TestEachNoticeComesOnce(t *testing.T) {
	const hour = time.Hour
	for name, steps := range map[string][]step{
		"each level, then the reset": {
			{0, hour, 79, ""},
			{0, hour, 80, "Claude: 5h 80% used"},
			{0, hour, 94, ""},
			{0, hour, 96, "Claude: 5h 96% used"},
			{0, hour, 100, "Claude: 5h is spent"},
			{2 * hour, 0, 0, "Claude: 5h has reset"},
			{2 * hour, 7 * hour, 1, ""},
			{3 * hour, 7 * hour, 85, "Claude: 5h 85% used"},
		},
		"the reset time drifts": {
			{0, hour, 81, "Claude: 5h 81% used"}, {0, hour + 2*time.Second, 82, ""},
			{0, hour - 2*time.Second, 83, ""},
		},
		"one false zero": {{0, hour, 100, "Claude: 5h is spent"}, {0, hour, 0, ""}, {0, hour, 100, ""}},
		"a reset with no new reading": {
			{0, hour, 99, "Claude: 5h 99% used"},
			{2 * hour, hour, 99, "Claude: 5h has reset"},
			{3 * hour, hour, 99, ""},
		},
		"a reset that was not warned": {{0, hour, 50, ""}, {2 * hour, 7 * hour, 1, ""}},
		"the next window is high, too": {
			{0, hour, 81, "Claude: 5h 81% used"},
			{5 * hour, 7 * hour, 82, "Claude: 5h 82% used"},
			{5 * hour, 7 * hour, 83, ""},
		},
	} {
		store := &memoryStore{}
		for i, s := range steps {
			// A new observer at each step stands for a restart.
			output, err := alert.NewObserver(store).
				Observe(observer.Input{
					Now:      start.Add(s.at),
					Settings: config.Defaults(nil),
					Accounts: []usage.NamedAccount{accountAt("Claude", s)},
				})
			var titles []string
			for _, notice := range output.Notices {
				titles = append(titles, notice.Title)
			}
			got := strings.Join(titles, "; ")
			if err != nil || got != s.want {
				t.Errorf("%s, step %d: got %q (%v), want %q", name, i, got, err, s.want)
			}
		}
	}
}

func TestANoticeNamesItsAccountAndSparesHiddenOnes(t *testing.T) {
	hidden := accountAt("Hidden", step{resets: time.Hour, percent: 99})
	hidden.Hidden = true
	accounts := []usage.NamedAccount{
		accountAt("Claude", step{resets: time.Hour, percent: 96}),
		hidden,
		accountAt("Codex", step{resets: time.Hour, percent: 12}),
	}
	output, _ := alert.NewObserver(&memoryStore{}).
		Observe(observer.Input{Now: start, Settings: config.Defaults(nil), Accounts: accounts})
	if len(output.Notices) != 1 || output.Notices[0].Body != "It resets in 1h, at 08:00." ||
		output.Notices[0].Account != "Claude" {
		t.Errorf("got %+v", output.Notices)
	}
}

func TestQuotaThatIsAboutToExpireIsToldOnce(t *testing.T) {
	const day = 24 * time.Hour
	store := &memoryStore{}
	for i, s := range []step{
		{0, 25 * time.Hour, 40, ""},
		{time.Hour, 25 * time.Hour, 75, ""},
		{time.Hour, 25 * time.Hour, 0, ""},
		{time.Hour, 25 * time.Hour, 40, "Claude: 60% of the week expires in 1d"},
		{2 * time.Hour, 25*time.Hour + 3*time.Minute, 41, ""},
		{7*day + 23*time.Hour, 7*day + 25*time.Hour, 74, "Claude: 26% of the week expires in 2h"},
	} {
		account := accountAt("Claude", s)
		account.Limits[0].Seconds = usage.OneWeek
		output, err := alert.NewObserver(store).
			Observe(observer.Input{
				Now:      start.Add(s.at),
				Settings: config.Defaults(nil),
				Accounts: []usage.NamedAccount{account},
			})
		var titles []string
		for _, notice := range output.Notices {
			titles = append(titles, notice.Title)
		}
		got := strings.Join(titles, "; ")
		if err != nil || got != s.want {
			t.Errorf("step %d: got %q (%v), want %q", i, got, err, s.want)
		}
	}
}
