package demo

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"time"

	"brimline/app/forecast/share"
	"brimline/app/guard"
	"brimline/app/service"
	"brimline/app/spend"
	"brimline/app/spend/ledger"
	"brimline/app/usage"
)

const (
	historyLength = 28 * 24 * time.Hour
	historyStep   = 10 * time.Minute
	// Last night the first account's use went past its limit to sampleOverrun percent, and was charged sampleCharge.
	// The guard paused the second account at samplePause percent.
	sampleOverrun = 106
	sampleCharge  = 2.4
	samplePause   = 90
	// sampleElsewhere is the share of the first account's running window that no log explains.
	sampleElsewhere = 0.2
	// The first account's limits were cut by a factor of sampleCut, sampleCutAge ago.
	sampleCut    = 1.6
	sampleCutAge = 13 * 24 * time.Hour
	// sampleScatter is how much the cost of the same work varies from day to day, as on the steadier real accounts.
	sampleScatter = 0.13
)

// WriteHistory gives each account four weeks of sample readings that follow its logged use up to its
// current figures, and works out where they went. Call it after the first reading: it replaces the days that it covers.
func WriteHistory(s *service.Service, accounts []usage.NamedAccount, now time.Time) error {
	charges, err := loggedUse(s, now)
	if err != nil {
		return err
	}
	for i, account := range accounts {
		past := samplePast{
			NamedAccount: account,
			index:        i,
			charges:      charges[account.ID],
			random:       rand.New(rand.NewPCG(uint64(i), 7)),
		}
		past.planReadings(now)
		var history usage.History
		for _, l := range account.Limits {
			if l.Percent != nil {
				past.fill(history.Of(l), l)
			}
		}
		if err = s.Limits.ImportHistory(account.ID, history); err == nil && !past.pause.Start.IsZero() {
			err = s.Guard.RecordPause(past.pause)
		}
		if err == nil && !past.overrunAt.IsZero() && account.Wallet != nil {
			overrun := share.Charge{At: past.overrunAt, Amount: sampleCharge}
			wallet := share.Wallet{Used: account.Wallet.Used, Charges: []share.Charge{overrun}}
			err = s.Shares.SaveWallet(account.ID, wallet)
		}
		if err != nil {
			return err
		}
	}
	if err := s.WorkOutShares(accounts); err != nil || len(accounts) == 0 {
		return err
	}
	return writeJobs(s, accounts[0], now)
}

// charge is the value of one logged request.
type charge struct {
	at    time.Time
	model string
	usd   float64
}

// loggedUse returns the value of each logged request, grouped by account id.
func loggedUse(s *service.Service, now time.Time) (map[string][]charge, error) {
	prices, err := s.Ledger.Prices()
	charges := map[string][]charge{}
	for day := spend.DayOf(now.Add(-historyLength).UTC()); err == nil && day <= spend.DayOf(now.UTC()); day++ {
		tariff := prices.On(day)
		err = ledger.Joined{Reader: s.Ledger}.ReadDay(day, func(e spend.Event) {
			request := charge{at: time.UnixMilli(e.At), model: e.Label.Model, usd: tariff(e.Label).Weight(e)}
			charges[e.Label.Account] = append(charges[e.Label.Account], request)
		})
	}
	return charges, err
}

// samplePast is one account's made-up history.
type samplePast struct {
	usage.NamedAccount
	index   int // the account's position in the list
	charges []charge
	random  *rand.Rand
	// readings holds the time of each reading. madeUp holds an invented amount of work before each one, for a limit
	// that has no logged use.
	readings []time.Time
	madeUp   []float64

	pause     guard.Pause
	overrunAt time.Time
}

// planReadings chooses the times of the readings. It skips every night but the last, as if the computer had slept.
func (p *samplePast) planReadings(now time.Time) {
	last, _ := p.LastRead(now)
	if last.IsZero() {
		last = now
	}
	effort := 0.0
	for at := last.Add(-historyLength).In(now.Location()); !at.After(last); at = at.Add(historyStep) {
		hour := at.Hour()
		if hour >= 1 && hour < 7 && last.Sub(at) > 12*time.Hour {
			continue
		}
		if p.random.IntN(7) == 0 {
			effort = max(p.random.Float64()*1.5-0.5, 0)
		}
		p.readings = append(p.readings, at)
		p.madeUp = append(p.madeUp, 0.02+effort*(0.5+p.random.Float64()))
	}
}

func (p *samplePast) readingAfter(at time.Time) int {
	return sort.Search(len(p.readings), func(i int) bool { return !p.readings[i].Before(at) })
}

// work returns how much use the limit counted between each reading and the one before it. running is the index of the
// first reading in the current window.
func (p *samplePast) work(l usage.Limit, running int) []float64 {
	work := make([]float64, len(p.readings))
	now := p.readings[len(p.readings)-1]
	// The seed depends only on the account, so all its limits get the same cost factor for each day. The latest day's
	// factor is 1, so that it agrees with the current figures.
	random := rand.New(rand.NewPCG(uint64(p.index), 11))
	dayCosts := []float64{1}
	for range historyLength / (24 * time.Hour) {
		dayCosts = append(dayCosts, math.Exp(sampleScatter*random.NormFloat64()))
	}
	for _, c := range p.charges {
		if p.index == 0 && now.Sub(c.at) > sampleCutAge {
			c.usd /= sampleCut
		}
		c.usd *= dayCosts[min(int(usage.Age(c.at, now).Hours()/24), len(dayCosts)-1)]
		i := p.readingAfter(c.at)
		if i > 0 && i < len(work) && (l.AccountWide() || p.Covers(l, c.model)) {
			work[i] += c.usd
		}
	}
	current := sum(work[running:])
	if current == 0 {
		return p.madeUp
	}
	if p.index == 0 && l.Short() {
		work[running+1] += current * sampleElsewhere / (1 - sampleElsewhere)
	}
	return work
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

// fill writes a limit's readings into series. It divides the past into windows, counting back from the limit's reset,
// and converts work to percent at the rate of the current window.
func (p *samplePast) fill(series *usage.Series, l usage.Limit) {
	length := time.Duration(l.Seconds) * time.Second
	reset := l.ResetsAt
	if length == 0 || reset.IsZero() {
		length = 2 * historyLength
		reset = p.readings[0].Add(2 * historyLength)
	}
	running := min(p.readingAfter(reset.Add(-length)), len(p.readings)-1)
	work := p.work(l, running)
	rate := *l.Percent / sum(work[running:])
	for from := 0; from < len(work); {
		earlier := max((reset.Sub(p.readings[from])-1)/length, 0)
		end := reset.Add(-earlier * length)
		to := max(p.readingAfter(end), from+1)
		total := sum(work[from:to])
		peak := min(rate*total, max(*l.Percent, 85))
		lastNight := earlier == 1 && l.Short() && len(p.charges) > 0
		if lastNight && p.index < 2 {
			peak = []float64{sampleOverrun, samplePause}[p.index]
		}
		for i := from; i < to; i++ {
			percent := math.Round(min(peak*sum(work[from:i+1])/max(total, 1e-9), 100))
			series.Times = append(series.Times, p.readings[i].Unix())
			series.Percent = append(series.Percent, percent)
			if peak == samplePause && percent == peak && p.pause.Start.IsZero() {
				p.pause = guard.Pause{Account: p.ID, Reason: guard.ReasonFiveHour, Start: p.readings[i], End: end}
			}
			if peak == sampleOverrun && work[i] > 0 {
				p.overrunAt = p.readings[i]
			}
		}
		from = to
		if !l.ResetsAt.IsZero() && !slices.Contains(series.Resets, end.Unix()) {
			series.Resets = append(series.Resets, end.Unix())
		}
	}
}
