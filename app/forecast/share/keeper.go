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
	// replyInterval is how often replies alone bring the short windows up to date. A new reading does so at once.
	replyInterval = 10 * time.Second
	// checkInterval is how often the long windows follow, which cost more.
	checkInterval = time.Minute
	// historyInterval is how often the whole history is worked out again, if it has changed.
	historyInterval = 15 * time.Minute
	// scanLife is how long after a scan the ledger counts as complete. With an older one, logged use would seem to be
	// elsewhere.
	scanLife = time.Minute
	// largeHistory is the number of requests from which a history takes too long for the engine or a user to wait.
	largeHistory = 50_000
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
	At       time.Time `json:"at"`
	Requests int64     `json:"requests"`
	// Stamp is a checksum of the ledger, the prices and the figures that the pass read.
	Stamp uint64 `json:"stamp"`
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
	passedAt time.Time            // when windows under way were last worked out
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
	// These say which of its windows under way are out of date.
	shortOutdated, longOutdated bool
	wallet                      *float64
}

func (f *followed) setOutdated(outdated bool) {
	f.shortOutdated = outdated
	f.longOutdated = outdated
}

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
			// A reading does not wait, since a notice quotes its shares and a job's budget goes by them.
			k.passedAt = time.Time{}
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
	// A first scan that has yet to reach the older logs gives nothing to learn from.
	if checkDue && in.Ledger.CompleteFrom.IsZero() {
		if err := k.check(in); err != nil {
			return err
		}
	}
	if !checkDue && usage.Age(k.passedAt, in.Now) < replyInterval {
		return nil
	}
	return k.passRunning(in, checkDue)
}

// check works out the whole history if it is due.
func (k *Keeper) check(in observer.Input) error {
	first := k.checkedAt.IsZero()
	backfilled := k.backfilled
	urgent := k.asked || backfilled
	k.checkedAt = in.Now
	k.asked = false
	k.backfilled = false
	stamp, err := k.takeStock(in, urgent)
	last, progressErr := k.Store.Progress()
	if err := cmp.Or(err, progressErr); err != nil {
		return err
	}
	large := last.Requests > largeHistory
	changed := stamp != last.Stamp || backfilled
	due := changed && (usage.Age(last.At, in.Now) >= historyInterval || (urgent && !large))
	if !due || len(in.Accounts) == 0 || k.aside != nil {
		return nil
	}
	p := k.newPass(in, true)
	whole := func() error {
		if err := p.cover(in.Accounts, func(usage.Limit) bool { return true }); err != nil {
			return err
		}
		return k.Store.SaveProgress(Progress{At: in.Now.UTC(), Requests: p.requests, Stamp: stamp})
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

// passRunning works out the windows under way that are out of date: the short ones, and if asked the long ones too.
func (k *Keeper) passRunning(in observer.Input, long bool) error {
	accounts := slices.DeleteFunc(slices.Clone(in.Accounts), func(a usage.NamedAccount) bool {
		f := k.followed[a.ID]
		return !f.shortOutdated && (!long || !f.longOutdated)
	})
	if len(accounts) == 0 {
		return nil
	}
	k.passedAt = in.Now
	p := k.newPass(in, false)
	err := p.cover(accounts, func(l usage.Limit) bool { return long || l.Short() })
	p.handOver()
	// The windows are worked out again once the older logs have been read.
	if err == nil && in.Ledger.CompleteFrom.IsZero() {
		for _, f := range k.followed {
			f.shortOutdated = false
			f.longOutdated = f.longOutdated && !long
		}
	}
	return err
}
