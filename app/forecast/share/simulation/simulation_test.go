package simulation_test

import (
	"cmp"
	"flag"
	"fmt"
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
	if _, err := keeper.Observe(
		observer.Input{
			Now:      now,
			Ledger:   observer.Ledger{ScannedAt: now, Asked: true},
			Accounts: []usage.NamedAccount{account},
		},
	); err != nil {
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
	s.Windows = slices.Clone(s.Windows)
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

func (s score) String() string { return fmt.Sprintf("%.1f%% of %d", s.percent(), s.all) }

// need logs a result, and fails if it is under the goal or rests on nothing.
func (s score) need(t *testing.T, goal float64, what string) {
	t.Helper()
	t.Logf("%s: %s (goal %g%%)", what, s, goal)
	if s.all == 0 || s.percent() < goal {
		t.Errorf("%s: under the goal", what)
	}
}

// shareScores judge windows against what they really went to.
type shareScores struct {
	// The first three are for sessions' shares: all, in windows of high confidence, and with no use elsewhere.
	shares, sure, unmixed score
	// alone and beside are for use elsewhere, by whether sessions ran here meanwhile. clean is for windows with none.
	alone, beside, clean score
}

func (s *shareScores) judge(t *testing.T, got share.Window, truth *truth) {
	elsewhere := *cmp.Or(got.Elsewhere, new(0.0))
	total := elsewhere + got.Unassigned
	bySession := func(l spend.Label) spend.Label { return spend.Label{Session: l.Session} }
	for _, row := range share.Group(got.Rows, bySession) {
		near := math.Abs(row.Points-truth.sessions[row.Session]) <= 3
		total += row.Points
		s.shares.add(near)
		if got.Confidence == share.ConfidenceHigh {
			s.sure.add(near)
		}
		if truth.elsewhere == 0 {
			s.unmixed.add(near)
		}
	}
	if math.Abs(total-*got.Used) > 0.05 {
		t.Errorf("the parts of the window until %s add up to %v, not %v", got.End, total, *got.Used)
	}
	found := math.Abs(elsewhere-truth.elsewhere) <= 5
	switch {
	case truth.elsewhere == 0:
		s.clean.add(elsewhere <= 3)
	case truth.elsewhere < elsewherePoints-1:
	case truth.alone > 0.8*truth.elsewhere:
		s.alone.add(found)
	default:
		s.beside.add(found)
	}
}

// Each window of the first ten days is judged as it ends, with only what came before.
func TestSharesAndUseElsewhere(t *testing.T) {
	t.Parallel()
	var s shareScores
	for seed := *first; seed < *first+*accounts; seed++ {
		w := newWorld(seed, 10, 0)
		for _, truth := range w.truths {
			r, _ := w.at(t, truth.end)
			ended := func(w share.Window) bool { return w.End.Equal(truth.end) && w.Used != nil }
			s.judge(t, r.windows[slices.IndexFunc(r.windows, ended)], truth)
		}
	}
	s.shares.need(t, 80, "shares within 3 points")
	s.unmixed.need(t, 90, "of those, in windows with no use elsewhere")
	t.Logf("of those, with high confidence: %s", s.sure)
	s.clean.need(t, 97, "no use elsewhere, and at most 3 points reported")
	s.alone.need(t, 85, "15 points elsewhere while nothing ran here, found within 5")
	s.beside.need(t, 30, "15 points elsewhere beside sessions here, found within 5")
}

func TestACutIsReportedWithinTenDays(t *testing.T) {
	t.Parallel()
	var reported, dated score
	for seed := *first; seed < *first+2**accounts; seed++ {
		w := newWorld(seed, 25, 14)
		_, size := w.at(t, w.cutAt.Add(10*day))
		cut := size.Verdict == forecast.VerdictChanged && size.BeforeUSD > size.AfterUSD
		reported.add(cut)
		if cut {
			dated.add(size.ChangedAt.Sub(w.cutAt).Abs() <= 2*day && math.Abs(size.AfterUSD/size.BeforeUSD-2.0/3) < 0.1)
		}
	}
	reported.need(t, 85, "a cut of a third is reported")
	dated.need(t, 80, "of those, with the date within 2 days and the size within 10 points")
}

// A month fails if a look on any third day reports a change.
func TestSteadyMonthsReportNoChange(t *testing.T) {
	t.Parallel()
	var quiet score
	for seed := *first; seed < *first+*accounts; seed++ {
		w := newWorld(seed, 30, 0)
		alarm := false
		for d := 9; d <= 30 && !alarm; d += 3 {
			_, size := w.at(t, firstDay.AddDate(0, 0, d))
			alarm = size.Verdict == forecast.VerdictChanged
		}
		quiet.add(!alarm)
	}
	quiet.need(t, 98, "steady months that report no change")
}
