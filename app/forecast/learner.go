package forecast

import (
	"math"
	"reflect"
	"time"

	"brimline/app/engine/observer"
	"brimline/app/usage"
)

// Store keeps what was learned.
type Store interface {
	Costs() (Costs, error)
	SaveCosts(Costs) error
}

// Account is one account's recent replies, and a meter for each of its limits.
type Account struct {
	Replies ReplyLog

	named   usage.NamedAccount
	costs   AccountCosts
	unsaved bool
	// These two are by Limit.Key.
	meters     map[string]*Meter
	attributed map[string][]Attributed
	// followedFrom is when this process first saw the account.
	followedFrom time.Time
}

// Costs is what was learned of the account. The caller must not change it.
func (a *Account) Costs() AccountCosts { return a.costs }

// SetUsual takes what the whole history says. Its recent rates count only where no Meter has measured one.
func (a *Account) SetUsual(usual Usual, recent map[string]Rate) {
	a.unsaved = a.unsaved || !reflect.DeepEqual(usual, a.costs.Usual)
	a.costs.Usual = usual
	for key, rate := range recent {
		a.costs.seed(key, rate)
	}
}

// Meter returns the meter of a limit. One for a model or pool has replies of its own. A nil account knows nothing.
func (a *Account) Meter(limit usage.Limit) *Meter {
	if a == nil {
		a = new(Account)
	}
	if a.meters == nil {
		a.meters = map[string]*Meter{}
	}
	key := limit.Key()
	if a.meters[key] == nil {
		a.meters[key] = &Meter{Replies: &a.Replies, account: a, limit: limit}
		if !limit.AccountWide() {
			a.meters[key].Replies = new(ReplyLog)
		}
	}
	return a.meters[key]
}

func (a *Account) learn(limit usage.Limit, points, weight float64) {
	if a.costs.Recent == nil {
		a.costs.Recent = map[string]Rate{}
	}
	a.costs.Recent[limit.Key()] = a.costs.Recent[limit.Key()].with(points, weight)
	a.unsaved = true
}

func (a *Account) log(account usage.NamedAccount, reply usage.Reply) {
	if !(reply.Weight > 0) || math.IsInf(reply.Weight, 0) {
		return
	}
	logs := []*ReplyLog{&a.Replies}
	for _, limit := range account.Limits {
		if !limit.AccountWide() && account.Covers(limit, reply.Model) {
			logs = append(logs, a.Meter(limit).Replies)
		}
	}
	step := replyStep{
		at:      reply.At,
		usd:     reply.Weight,
		weight:  a.costs.Weigh(reply),
		surplus: a.costs.Surplus(useOf(reply)),
	}
	for _, log := range logs {
		log.add(step, reply.Took)
	}
}

func (a *Account) observe(account usage.NamedAccount, now time.Time) {
	a.named = account
	if a.followedFrom.IsZero() || now.Before(a.followedFrom) {
		a.followedFrom = now
	}
	switch {
	case account.Plan == "" || account.Plan == a.costs.Plan:
	case a.costs.Plan == "":
		a.costs.Plan = account.Plan
	default: // another plan has other sizes
		a.costs = AccountCosts{Plan: account.Plan, PlanSince: now.UTC()}
		a.meters = nil
		a.unsaved = true
	}
	a.Replies.Forget(now)
	for _, limit := range account.Limits {
		m := a.Meter(limit)
		m.Replies.Forget(now)
		// The replies that followed a stored reading went to an earlier process, so no rise is measured from it.
		if !limit.ReadAt.Before(a.followedFrom.Add(-scanLag)) {
			m.observe(limit.Trusted(now), now)
		}
	}
}

// Learner is the observer that keeps every account's meters, whether or not it is guarded.
type Learner struct {
	store           Store
	loaded, unsaved bool
	accounts        map[string]*Account // by id
}

// NewLearner returns a learner that goes on from what is stored. With a nil store it keeps nothing.
func NewLearner(store Store) *Learner {
	return &Learner{store: store, accounts: map[string]*Account{}}
}

// Account returns what is known of the account with that id.
func (l *Learner) Account(id string) *Account {
	if l.accounts[id] == nil {
		l.accounts[id] = new(Account)
	}
	return l.accounts[id]
}

// Observe implements observer.Observer. It learns also while the store fails.
func (l *Learner) Observe(in observer.Input) (observer.Output, error) {
	err := l.load()
	for _, account := range in.Accounts {
		own := l.Account(account.ID)
		for _, reply := range in.Replies {
			if reply.Account == account.ID {
				own.log(account, reply)
			}
		}
		own.observe(account, in.Now)
	}
	if err != nil {
		return observer.Output{}, err
	}
	return observer.Output{}, l.Save()
}

func (l *Learner) load() error {
	if l.loaded || l.store == nil {
		return nil
	}
	costs, err := l.store.Costs()
	for id, stored := range costs.Accounts {
		l.Account(id).costs = stored
	}
	l.loaded = err == nil
	return err
}

// Save stores what was learned, if that has changed.
func (l *Learner) Save() error {
	for _, account := range l.accounts {
		l.unsaved = l.unsaved || account.unsaved
		account.unsaved = false
	}
	if !l.unsaved || !l.loaded {
		return nil
	}
	costs := Costs{Accounts: map[string]AccountCosts{}}
	for id, account := range l.accounts {
		costs.Accounts[id] = account.costs
	}
	err := l.store.SaveCosts(costs)
	l.unsaved = err != nil
	return err
}
