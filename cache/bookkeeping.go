package cache

import (
	"brimline/app/alert"
	"brimline/app/engine"
)

// UpdateBudgets changes the request budgets, which every process shares.
func (f Folder) UpdateBudgets(change func(*engine.Budgets)) error {
	return document[engine.Budgets]{folder: f, name: "budget.json", version: 1}.update(change)
}

func (f Folder) alerts() document[alert.Memory] {
	return document[alert.Memory]{folder: f, name: "alerts.json", version: 1}
}

// Alerts reads which notifications were already shown.
func (f Folder) Alerts() (alert.Memory, error) { return f.alerts().loadOrReset() }

// SaveAlerts stores which notifications were shown.
func (f Folder) SaveAlerts(m alert.Memory) error { return f.alerts().save(m) }
