package limitstore

import (
	"brimline/app/alert"
	"brimline/app/budget"
	"brimline/cache"
)

func (s Store) budgets() cache.Document[budget.All] {
	return cache.Document[budget.All]{Dir: s.dir, Name: "budget.json", Version: 1}
}

// Budgets reads the request budgets, which every process shares.
func (s Store) Budgets() (budget.All, error) { return s.budgets().LoadOrReset() }

// UpdateBudgets changes the request budgets under a lock.
func (s Store) UpdateBudgets(change func(*budget.All)) error { return s.budgets().Update(change) }

func (s Store) alerts() cache.Document[alert.Memory] {
	return cache.Document[alert.Memory]{Dir: s.dir, Name: "alerts.json", Version: 1}
}

// Alerts reads which notifications were already shown.
func (s Store) Alerts() (alert.Memory, error) { return s.alerts().LoadOrReset() }

// SaveAlerts stores which notifications were shown.
func (s Store) SaveAlerts(m alert.Memory) error { return s.alerts().Save(m) }
