package share

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"brimline/app/config"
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
	// restPerRequest throttles the passes: after reading a request, which takes about a microsecond, a pass of the
	// same reach waits this long. Their share of a core then does not grow with the history.
	restPerRequest = time.Millisecond
	// smallWork is the size of a history, in requests read, that is worked out at once whenever the user asks.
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

// Progress records a pass.
type Progress struct {
	At time.Time `json:"at"`
	// Work counts the requests and readings that it read.
	Work int64 `json:"work"`
	// Stamp is a checksum of the ledger, the prices and the figures that a pass over the whole history read.
	Stamp uint64 `json:"stamp"`
}

// rested reports whether the throttle allows the next such pass.
func (p Progress) rested(now time.Time) bool {
	return usage.Age(p.At, now) >= time.Duration(p.Work)*restPerRequest
}

// reach says which of the windows under way a pass works out. The short ones are cheap, and so are kept fresher.
type reach int

const (
	reachShort reach = iota
	reachLong
	reaches
)

func reachOf(limit usage.Limit) reach {
	if limit.Short() {
		return reachShort
	}
	return reachLong
}

// Keeper is the observer that keeps the windows up to date, and tells the Learner what they show. The Learner must
// observe before it.
type Keeper struct {
	Store   Store
	Ledger  Ledger
	History History
	Learner *forecast.Learner
	// Unreached lists, by account id, the sources whose last run failed. It is optional.
	Unreached func(config.Settings, []usage.NamedAccount) map[string][]Unreached

	followed map[string]*followed // by account id
	starts   map[string]int64     // of active sessions
	passes   [reaches]Progress
	// asked and backfilled wait here until the ledger is complete.
	asked, backfilled bool
	// The last check found this checksum of the ledger, and these sources. replied is set by any reply since.
	checkedAt time.Time
	ledger    uint64
	unreached map[string][]Unreached
	replied   bool
	fault     error
	// aside is set while a whole pass runs beside the engine, and gives what is left to do.
	aside chan func() error
}

// followed is what the Keeper last saw of an account.
type followed struct {
	figures           string
	readAt, repliedAt time.Time
	outdated          [reaches]bool
	wallet            *float64
}

func (f *followed) setOutdated(outdated bool) { f.outdated = [reaches]bool{outdated, outdated} }

// Observe implements observer.Observer.
func (k *Keeper) Observe(in observer.Input) (observer.Output, error) {
	walletErr := k.follow(in)
	k.asked = k.asked || in.Ledger.Asked
	k.backfilled = k.backfilled || in.Ledger.Backfilled
	due := k.asked || k.backfilled || usage.Age(k.checkedAt, in.Now) >= checkInterval
	// After a fault, as on a full disk, it tries again only at each check.
	if usage.Age(in.Ledger.ScannedAt, in.Now) <= scanLife && (due || k.fault == nil) {
		k.fault = k.update(in, due)
	}
	return observer.Output{}, cmp.Or(k.fault, walletErr)
}

// follow notes which accounts' windows the input makes out of date.
func (k *Keeper) follow(in observer.Input) (err error) {
	if k.followed == nil {
		k.followed = map[string]*followed{}
		k.starts = map[string]int64{}
	}
	for _, account := range in.Accounts {
		f := k.followed[account.ID]
		if f == nil {
			f = new(followed)
			f.setOutdated(true)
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
			f.setOutdated(true)
			// A reading is not throttled, since a notice quotes its shares and a job's budget goes by them.
			k.passes[reachShort] = Progress{}
		}
		f.figures = string(figures)
		f.readAt = readAt
		err = cmp.Or(err, k.recordWallet(f, account.Account))
	}
	for _, reply := range in.Replies {
		f := k.followed[reply.Account]
		if f != nil {
			f.setOutdated(true)
			f.repliedAt = latest(f.repliedAt, reply.At)
			k.replied = true
		}
	}
	return err
}

func (k *Keeper) update(in observer.Input, checkDue bool) error {
	select {
	case finish := <-k.aside:
		k.aside = nil
		if err := finish(); err != nil {
			return err
		}
	default:
	}
	asked := k.asked
	// A first scan that has yet to reach the older logs gives nothing to learn from.
	if checkDue && in.Ledger.CompleteFrom.IsZero() {
		if err := k.check(in); err != nil {
			return err
		}
	}
	for r := range reaches {
		if asked || k.passes[r].rested(in.Now) {
			if err := k.passRunning(in, r); err != nil {
				return err
			}
		}
	}
	return nil
}

// check works out the whole history if it has changed and the throttle allows.
func (k *Keeper) check(in observer.Input) error {
	first := k.checkedAt.IsZero()
	urgent := k.asked || k.backfilled
	k.checkedAt = in.Now
	k.asked = false
	k.backfilled = false
	stamp, err := k.takeStock(in, urgent)
	last, progressErr := k.Store.Progress()
	if err := cmp.Or(err, progressErr); err != nil {
		return err
	}
	large := last.Work > smallWork
	due := (stamp != last.Stamp && last.rested(in.Now)) || (urgent && !large)
	if !due || len(in.Accounts) == 0 || k.aside != nil {
		return nil
	}
	p := k.newPass(in, true)
	whole := func() error {
		if err := p.cover(in.Accounts, func(string, usage.Limit) bool { return true }); err != nil {
			return err
		}
		return k.Store.SaveProgress(Progress{At: in.Now.UTC(), Work: p.work, Stamp: stamp})
	}
	// A large history takes seconds, for which the guard must not wait. A process that takes only one reading does.
	if large && !first {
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

// takeStock gives a checksum of all that the shares depend on, and marks what changed without a reply or a reading.
func (k *Keeper) takeStock(in observer.Input, urgent bool) (stamp uint64, err error) {
	days, err := k.Ledger.DaysStamp()
	ledger := days ^ k.Ledger.PricesHash()
	before := k.unreached
	if k.Unreached != nil {
		k.unreached = k.Unreached(in.Settings, in.Accounts)
	}
	facts := fmt.Append(nil, method, " ", ledger)
	for _, account := range in.Accounts {
		f := k.followed[account.ID]
		facts = fmt.Append(facts, account.ID, account.Plan, f.figures, len(k.unreached[account.ID]))
		// Requests that are counted late, such as another machine's, come with no reply.
		countedLate := ledger != k.ledger && (urgent || !k.replied)
		if countedLate || len(before[account.ID]) != len(k.unreached[account.ID]) {
			f.setOutdated(true)
		}
	}
	k.ledger = ledger
	k.replied = false
	return spend.Hash(facts), err
}

// adopt hands what a whole pass has learned to the Learner. overtaken means that the windows under way may have moved
// on since.
func (k *Keeper) adopt(p *pass, overtaken bool) error {
	for id, costs := range p.costs {
		learned := k.Learner.Account(id)
		if learned.Costs().PlanSince.Equal(costs.PlanSince) {
			learned.SetUsual(costs.Usual, costs.Recent)
		}
		k.followed[id].setOutdated(overtaken)
	}
	p.handOver()
	clear(k.starts)
	return k.Learner.Save()
}

// passRunning works out the windows under way that have a reach, of the accounts where they are out of date.
func (k *Keeper) passRunning(in observer.Input, r reach) error {
	outdated := func(a usage.NamedAccount) bool { return k.followed[a.ID].outdated[r] }
	if !slices.ContainsFunc(in.Accounts, outdated) {
		return nil
	}
	p := k.newPass(in, false)
	err := p.cover(in.Accounts, func(id string, l usage.Limit) bool {
		return k.followed[id].outdated[r] && reachOf(l) == r
	})
	k.passes[r] = Progress{At: in.Now, Work: p.work}
	p.handOver()
	// The windows are worked out again once the older logs have been read.
	if err == nil && in.Ledger.CompleteFrom.IsZero() {
		for _, f := range k.followed {
			f.outdated[r] = false
		}
	}
	return err
}
