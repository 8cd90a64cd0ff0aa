package cache

import (
	"brimline/app/alert"
	"brimline/app/engine"
)

func (f Folder) budgets() document[engine.Budgets] {
	return document[engine.Budgets]{folder: f, name: "budget.json", version: 1}
}

// Budgets reads the request budgets, which every process shares.
func (f Folder) Budgets() (engine.Budgets, error) { return f.budgets().loadOrReset() }

// UpdateBudgets changes them.
func (f Folder) UpdateBudgets(change func(*engine.Budgets)) error { return f.budgets().update(change) }

func (f Folder) alerts() document[alert.Memory] {
	return document[alert.Memory]{folder: f, name: "alerts.json", version: 1}
}

// Alerts reads which notifications were already shown.
func (f Folder) Alerts() (alert.Memory, error) { return f.alerts().loadOrReset() }

// SaveAlerts stores which notifications were shown.
func (f Folder) SaveAlerts(m alert.Memory) error { return f.alerts().save(m) }
