package forecast

import (
	"math"
	"time"

	"brimline/app/observer"
	"brimline/app/usage"
)

// Costs is the content of costs.json.
type Costs struct {
	Accounts map[string]AccountCosts `json:"accounts"` // by id
}

// AccountCosts is what was learned of one account, on one plan.
type AccountCosts struct {
	Plan   string          `json:"plan,omitempty"`
	Recent map[string]Rate `json:"recent"` // by Limit.Key
}

// Store keeps what was learned.
type Store interface {
	Costs() (Costs, error)
	SaveCosts(Costs) error
}

// Account is one account's recent replies, and a meter for each of its limits.
type Account struct {
	Replies ReplyLog

	plan   string
	meters map[string]*Meter // by Limit.Key
}

// Meter returns the meter of a limit. One for a model or pool has replies of its own.
func (a *Account) Meter(limit usage.Limit) *Meter {
	m := a.meter(limit.Key())
	if !limit.AccountWide() && m.Replies == &a.Replies {
		m.Replies = new(ReplyLog)
	}
	return m
}

func (a *Account) meter(key string) *Meter {
	if a.meters == nil {
		a.meters = map[string]*Meter{}
	}
	if a.meters[key] == nil {
		a.meters[key] = &Meter{Replies: &a.Replies, mostPerUSD: math.Inf(1)}
	}
	return a.meters[key]
}

func (a *Account) log(account usage.NamedAccount, reply usage.Reply) {
	if !(reply.Weight > 0) || math.IsInf(reply.Weight, 0) {
		return
	}
	logs := []*ReplyLog{&a.Replies}
	for _, limit := range account.Limits {
		if !limit.AccountWide() && account.Binds(limit) {
			logs = append(logs, a.Meter(limit).Replies)
		}
	}
	for _, log := range logs {
		log.Add(reply.At, reply.Weight)
	}
}

// observe reports whether anything was learned.
func (a *Account) observe(account usage.NamedAccount, now time.Time) (learned bool) {
	if account.Plan != "" && account.Plan != a.plan {
		if learned = a.plan != ""; learned {
			a.meters = nil // another plan has other sizes
		}
		a.plan = account.Plan
	}
	a.Replies.Forget(now)
	for _, limit := range account.Limits {
		m := a.Meter(limit)
		before := m.rate
		m.mostPerUSD = MostPerUSD(account, limit)
		m.Replies.Forget(now)
		m.observe(Trusted(limit, now), now)
		learned = learned || m.rate != before
	}
	return learned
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
		l.unsaved = own.observe(account, in.Now) || l.unsaved
	}
	if l.unsaved && l.loaded {
		err = l.save()
		l.unsaved = err != nil
	}
	return observer.Output{}, err
}

func (l *Learner) load() error {
	if l.loaded || l.store == nil {
		return nil
	}
	costs, err := l.store.Costs()
	for id, stored := range costs.Accounts {
		account := l.Account(id)
		account.plan = stored.Plan
		for key, rate := range stored.Recent {
			account.meter(key).rate = rate
		}
	}
	l.loaded = err == nil
	return err
}

func (l *Learner) save() error {
	costs := Costs{Accounts: map[string]AccountCosts{}}
	for id, account := range l.accounts {
		stored := AccountCosts{Plan: account.plan, Recent: map[string]Rate{}}
		for key, m := range account.meters {
			if m.rate != (Rate{}) {
				stored.Recent[key], costs.Accounts[id] = m.rate, stored
			}
		}
	}
	return l.store.SaveCosts(costs)
}
