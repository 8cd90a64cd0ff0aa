package simulation_test

import (
	"flag"
	"math"
	"slices"
	"testing"
	"time"

	"brimline/app/engine/observer"
	"brimline/app/forecast"
	"brimline/app/forecast/share"
	"brimline/app/spend"
	"brimline/app/usage"
)

var (
	accounts = flag.Int("accounts", 4, "how many accounts to simulate in each test")
	first    = flag.Int("first", 0, "the number of the first account, which is also its seed")
)

// rig is the ledger, the history and the store, as they stand at one moment of a world.
type rig struct {
	share.Store
	*world
	now     time.Time
	windows []share.Window
}

// at has a new keeper work out all that happened until now.
func (w *world) at(t *testing.T, now time.Time) (*rig, forecast.Size) {
	r := &rig{world: w, now: now}
	learner := forecast.NewLearner(nil)
	account := usage.NamedAccount{
		Account: usage.Account{Identity: usage.Identity{ID: accountID}, Limits: []usage.Limit{w.series.Limit()}},
	}
	keeper := &share.Keeper{Store: r, Ledger: r, History: r, Learner: learner}
	keeper.Scanned(now, true)
	if _, err := keeper.Observe(observer.Input{Now: now, Accounts: []usage.NamedAccount{account}}); err != nil {
		t.Fatal(err)
	}
	return r, learner.Account(accountID).Costs().Sizes["5h"]
}

func (r *rig) History(string, time.Time, time.Time) (usage.History, error) {
	s := r.series
	readings, _ := slices.BinarySearch(s.Times, r.now.Unix())
	resets, _ := slices.BinarySearch(s.Resets, r.now.Add(window).Unix())
	s.Times = s.Times[:readings]
	s.Percent = s.Percent[:readings]
	s.Resets = s.Resets[:resets]
	return usage.History{Series: []usage.Series{s}}, nil
}

func (r *rig) ReadDay(d spend.Day, visit func(spend.Event)) error {
	for _, e := range r.eventsOf(d, r.now) {
		visit(e)
	}
	return nil
}

func (r *rig) SaveWindow(_ string, w share.Window) error {
	r.windows = append(r.windows, w)
	return nil
}

func (*rig) DaysStamp() (uint64, error)                     { return 1, nil }
func (*rig) PricesHash() uint64                             { return 0 }
func (*rig) Prices() (spend.Prices, error)                  { return spend.Prices{}, nil }
func (*rig) Windows(string) ([]share.Ref, error)            { return nil, nil }
func (*rig) Window(string, share.Ref) (share.Window, error) { return share.Window{}, nil }
func (*rig) SaveSamples(string, []forecast.Sample) error    { return nil }
func (*rig) Progress() (share.Progress, error)              { return share.Progress{}, nil }
func (*rig) SaveProgress(share.Progress) error              { return nil }

func (*rig) SpendSessions() ([]spend.Session, spend.Basis, error) { return nil, spend.Basis{}, nil }

type score struct{ good, all int }

func (s *score) add(good bool) {
	s.all++
	if good {
		s.good++
	}
}

func (s score) percent() float64 { return 100 * float64(s.good) / float64(max(s.all, 1)) }

// Each window of the first ten days is judged as it ends, with only what came before.
func TestSharesAndUseElsewhere(t *testing.T) {
	t.Parallel()
	var shares, early, sure, found, told, clean score
	for seed := *first; seed < *first+*accounts; seed++ {
		w := newWorld(seed, 10, 0)
		for _, truth := range w.truths {
			r, _ := w.at(t, truth.end)
			got := r.windows[slices.IndexFunc(r.windows, func(w share.Window) bool { return w.End.Equal(truth.end) && w.Used != nil })]
			total := 0.0
			for _, row := range share.Group(got.Rows, func(l spend.Label) spend.Label { return spend.Label{Session: l.Session} }) {
				near := math.Abs(row.Points-truth.sessions[row.Session]) <= 3
				shares.add(near)
				total += row.Points
				if got.Elsewhere == nil {
					early.add(near)
				} else if got.Confidence == share.ConfidenceHigh {
					sure.add(near)
				}
			}
			elsewhere := 0.0
			if got.Elsewhere != nil {
				elsewhere = *got.Elsewhere
			}
			if math.Abs(total+elsewhere-*got.Used) > 0.05 {
				t.Errorf("account %d: the parts add up to %v, not %v", seed, total+elsewhere, *got.Used)
			}
			if truth.elsewhere > elsewherePoints-1 {
				near := math.Abs(elsewhere-truth.elsewhere) <= 5
				found.add(near)
				if got.Elsewhere != nil {
					told.add(near)
				}
			} else if truth.elsewhere == 0 {
				clean.add(elsewhere <= 3)
			}
		}
	}
	t.Logf(
		"shares within 3 points: %.1f%% of %d (%.1f%% of %d with high confidence; %.1f%% of %d before use elsewhere can be told)",
		shares.percent(),
		shares.all,
		sure.percent(),
		sure.all,
		early.percent(),
		early.all,
	)
	t.Logf(
		"15 points elsewhere found within 5: %.1f%% of %d (%.1f%% of the %d with a figure); none, and at most 3 reported: %.1f%% of %d",
		found.percent(),
		found.all,
		told.percent(),
		told.all,
		clean.percent(),
		clean.all,
	)
	if shares.percent() < 95 || found.percent() < 90 {
		t.Error("under the goal of 95% of shares, and 90% of use elsewhere")
	}
}

func TestACutIsReportedWithinAWeek(t *testing.T) {
	t.Parallel()
	var reported, dated score
	for seed := *first; seed < *first+*accounts; seed++ {
		w := newWorld(seed, 22, 14)
		_, size := w.at(t, w.cutAt.Add(7*day))
		reported.add(size.BeforeUSD > size.USD)
		dated.add(size.ChangedAt.Sub(w.cutAt).Abs() <= 2*day && math.Abs(size.USD/size.BeforeUSD-2.0/3) < 0.1)
	}
	t.Logf(
		"reported: %d of %d; with its date within 2 days and its size within 10 points: %d",
		reported.good,
		reported.all,
		dated.good,
	)
	if reported.percent() < 90 {
		t.Error("too few")
	}
}

// A month counts if any of its days reports a change.
func TestSteadyMonthsReportNoChange(t *testing.T) {
	t.Parallel()
	var alarms score
	for seed := *first; seed < *first+*accounts; seed++ {
		w := newWorld(seed, 30, 0)
		alarm := false
		for d := 8; d <= 30 && !alarm; d++ {
			_, size := w.at(t, firstDay.AddDate(0, 0, d))
			alarm = size.BeforeUSD > 0
		}
		alarms.add(alarm)
	}
	t.Logf("%d of %d steady months report a change", alarms.good, alarms.all)
	if alarms.percent() >= 2 {
		t.Error("too many")
	}
}
