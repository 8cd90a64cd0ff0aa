package share

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"brimline/app/engine/observer"
	"brimline/app/forecast"
	"brimline/app/spend"
	"brimline/app/usage"
)

const (
	// checkInterval is how often the Keeper looks whether the whole history is due to be worked out again.
	checkInterval = time.Minute
	// scanLife is how long after a scan the ledger counts as complete. With an older one, logged use would seem to be
	// elsewhere.
	scanLife = time.Minute
	// A pass rests in proportion to its work, so that its share of a core does not grow with the history.
	// A request takes about 0.5 µs to read, a label as long as 20 of them, and a window 1,000.
	shortRest, longRest, wholeRest = 250 * time.Microsecond, 500 * time.Microsecond, 2 * time.Millisecond
	labelWork, windowWork          = 20, 1000
	// smallWork is a whole history that is worked out again whenever the user asks for a reading.
	smallWork = 200_000
)

// Ledger is the record of logged requests.
type Ledger interface {
	DaysStamp() (uint64, error)
	ReadDay(spend.Day, func(spend.Event)) error
	PricesHash() uint64
	Prices() (spend.Prices, error)
	SpendSessions() ([]spend.Session, spend.Basis, error)
}

// History is the record of readings.
type History interface {
	History(account string, from, to time.Time) (usage.History, error)
}

// Store is what only the holder of the writer's lock may use.
type Store interface {
	Reader
	SaveWindow(account string, w Window) error
	DeleteWindow(account string, ref Ref) error
	SaveSamples(account string, samples []forecast.Sample) error
	SaveWallet(account string, w Wallet) error
	Progress() (Progress, error)
	SaveProgress(Progress) error
}

// Progress records the last pass over the whole history.
type Progress struct {
	At   time.Time `json:"at"`
	Work int64     `json:"work"`
	// Stamp stands for the ledger, the prices and the figures that it read.
	Stamp uint64 `json:"stamp"`
}

// Keeper is the observer that keeps the windows up to date. The Learner must observe before it.
type Keeper struct {
	Store   Store
	Ledger  Ledger
	History History
	Learner *forecast.Learner

	mu        sync.Mutex
	scannedAt time.Time
	asked     bool

	followed    map[string]*followed // by account id
	starts      map[string]int64     // of active sessions
	checkedAt   time.Time
	short, long pacing
	// ledger is its stamp at the last check, and replied says whether replies have been seen since.
	ledger  uint64
	replied bool
	fault   error
	// aside is set while a whole pass runs beside the engine, and gives what is left to do.
	aside chan func() error
}

// followed is what the Keeper last saw of an account.
type followed struct {
	figures           string
	readAt, repliedAt time.Time
	// short and long are set while the windows of up to a day, and the longer ones, are out of date.
	short, long bool
	wallet      *float64
}

// pacing is the time and the work of the last pass of one kind.
type pacing struct {
	at   time.Time
	work int64
}

func (p pacing) rested(perWork time.Duration, now time.Time) bool {
	return usage.Age(p.at, now) >= time.Duration(p.work)*perWork
}

// Scanned says that the ledger holds all that was logged. asked means that a user waits for the result. Any goroutine
// may call it.
func (k *Keeper) Scanned(at time.Time, asked bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.scannedAt = at
	k.asked = k.asked || asked
}

// Observe implements observer.Observer.
func (k *Keeper) Observe(in observer.Input) (observer.Output, error) {
	walletErr := k.follow(in)
	k.mu.Lock()
	complete := usage.Age(k.scannedAt, in.Now) <= scanLife
	asked := k.asked
	k.asked = false
	k.mu.Unlock()
	due := asked || usage.Age(k.checkedAt, in.Now) >= checkInterval
	// After a fault, as on a full disk, it tries again only at each check.
	if complete && (due || k.fault == nil) {
		k.fault = k.update(in, due, asked)
	}
	return observer.Output{}, cmp.Or(k.fault, walletErr)
}

func (k *Keeper) follow(in observer.Input) (err error) {
	if k.followed == nil {
		k.followed = map[string]*followed{}
		k.starts = map[string]int64{}
	}
	for _, account := range in.Accounts {
		f := k.followed[account.ID]
		if f == nil {
			f = &followed{short: true, long: true}
			k.followed[account.ID] = f
		}
		var figures []byte
		readAt := f.readAt
		for _, l := range account.Limits {
			if l.Percent != nil {
				figures = fmt.Append(figures, *l.Percent, " ")
				readAt = latest(readAt, l.ReadAt)
			}
		}
		// An unchanged figure is news only if it covers replies that the last one did not.
		if string(figures) != f.figures || (readAt.After(f.readAt) && f.repliedAt.After(f.readAt)) {
			f.short = true
			f.long = true
			k.short = pacing{} // only replies wait for a rest, since a notice quotes the reading's shares
		}
		f.figures = string(figures)
		f.readAt = readAt
		err = cmp.Or(err, k.recordWallet(f, account.Account))
	}
	for _, reply := range in.Replies {
		f := k.followed[reply.Account]
		if f != nil {
			f.short = true
			f.long = true
			f.repliedAt = latest(f.repliedAt, reply.At)
			k.replied = true
		}
	}
	return err
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func (k *Keeper) update(in observer.Input, check, asked bool) error {
	select {
	case finish := <-k.aside:
		k.aside = nil
		if err := finish(); err != nil {
			return err
		}
	default:
	}
	if check {
		if err := k.check(in, asked); err != nil {
			return err
		}
	}
	if asked || k.short.rested(shortRest, in.Now) {
		if err := k.pass(in, &k.short, func(f *followed) *bool { return &f.short }); err != nil {
			return err
		}
	}
	if asked || k.long.rested(longRest, in.Now) {
		return k.pass(in, &k.long, func(f *followed) *bool { return &f.long })
	}
	return nil
}

// check works out the whole history if it has changed and the last such pass has rested.
func (k *Keeper) check(in observer.Input, asked bool) error {
	first := k.checkedAt.IsZero()
	k.checkedAt = in.Now
	days, err := k.Ledger.DaysStamp()
	last, progressErr := k.Store.Progress()
	if err := cmp.Or(err, progressErr); err != nil {
		return err
	}
	ledger := days ^ k.Ledger.PricesHash()
	facts := fmt.Append(nil, ledger)
	for _, account := range in.Accounts {
		f := k.followed[account.ID]
		facts = fmt.Append(facts, account.ID, account.Plan, f.figures)
		// Requests that are counted late, such as another machine's, come with no reply.
		if ledger != k.ledger && (asked || !k.replied) {
			f.short = true
			f.long = true
		}
	}
	k.ledger = ledger
	k.replied = false
	next := Progress{At: in.Now.UTC(), Stamp: spend.Hash(facts)}
	rested := next.Stamp != last.Stamp && pacing{last.At, last.Work}.rested(wholeRest, in.Now)
	if len(in.Accounts) == 0 || k.aside != nil || (!rested && (!asked || last.Work > smallWork)) {
		return nil
	}
	p := k.newPass(in, true)
	whole := func() error {
		if err := p.cover(in.Accounts, func(string, usage.Limit) bool { return true }); err != nil {
			return err
		}
		next.Work = p.work
		return k.Store.SaveProgress(next)
	}
	// A large history takes seconds, for which the guard must not wait. A process that takes only one reading does.
	if last.Work > smallWork && !first {
		done := make(chan func() error, 1)
		k.aside = done
		go func() {
			err := whole()
			done <- func() error { return cmp.Or(err, k.adopt(p, true)) }
		}()
		return nil
	}
	if err := whole(); err != nil {
		return err
	}
	return k.adopt(p, false)
}

// adopt hands what a whole pass has learned to the Learner. overtaken means that the windows under way may have moved
// on since.
func (k *Keeper) adopt(p *pass, overtaken bool) error {
	for id, costs := range p.costs {
		learned := k.Learner.Account(id)
		if learned.Costs().PlanSince.Equal(costs.PlanSince) {
			learned.SetUsual(costs.Usual)
		}
		k.followed[id].short, k.followed[id].long = overtaken, overtaken
	}
	clear(k.starts)
	return k.Learner.Save()
}

func (k *Keeper) newPass(in observer.Input, whole bool) *pass {
	p := &pass{Keeper: k, now: in.Now, whole: whole, accounts: usage.Accounts(in.Accounts),
		costs: map[string]forecast.AccountCosts{}, tracks: map[string][]*track{}, started: map[uint64]int64{}}
	for _, account := range in.Accounts {
		costs := k.Learner.Account(account.ID).Costs()
		costs.Recent = maps.Clone(costs.Recent)
		p.costs[account.ID] = costs
	}
	return p
}

// pass works out the short or the long windows that are under way, of the accounts where they are outdated.
func (k *Keeper) pass(in observer.Input, kind *pacing, outdated func(*followed) *bool) error {
	if !slices.ContainsFunc(in.Accounts, func(a usage.NamedAccount) bool { return *outdated(k.followed[a.ID]) }) {
		return nil
	}
	p := k.newPass(in, false)
	err := p.cover(in.Accounts, func(id string, l usage.Limit) bool {
		return *outdated(k.followed[id]) && l.Short() == (kind == &k.short)
	})
	*kind = pacing{in.Now, p.work}
	for _, f := range k.followed {
		*outdated(f) = *outdated(f) && err != nil
	}
	return err
}

func (p *pass) cover(accounts []usage.NamedAccount, wanted func(id string, l usage.Limit) bool) error {
	for _, account := range accounts {
		if err := p.plan(account, func(l usage.Limit) bool { return wanted(account.ID, l) }); err != nil {
			return err
		}
	}
	return p.run()
}
