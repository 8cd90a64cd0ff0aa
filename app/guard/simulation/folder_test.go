package simulation_test

import (
	"time"

	"brimline/app/engine/quota"
	"brimline/app/forecast"
	"brimline/app/guard"
	"brimline/app/spend"
	"brimline/app/spend/ledger"
	"brimline/app/usage"
)

// folder is Brimline's folder in memory. It outlasts a killed reader, and drops what the guard never reads back, such
// as the ledger's days.
type folder struct {
	snapshot usage.Snapshot
	budgets  quota.All
	control  guard.Control
	costs    forecast.Costs
	passive  []usage.PassiveReading
}

func (f *folder) TakePassiveReadings() (taken []usage.PassiveReading) {
	taken = f.passive
	f.passive = nil
	return taken
}

func (f *folder) UpdateBudgets(change func(*quota.All)) error { change(&f.budgets); return nil }
func (f *folder) Budgets() (quota.All, error)                 { return quota.All{}, nil }
func (f *folder) SaveGuardControl(c guard.Control) error      { f.control = c; return nil }
func (f *folder) GuardControl() (guard.Control, error)        { return f.control, nil }
func (f *folder) SaveCosts(c forecast.Costs) error            { f.costs = c; return nil }
func (f *folder) Costs() (forecast.Costs, error)              { return f.costs, nil }
func (f *folder) SaveSnapshot(s usage.Snapshot) error         { f.snapshot = s; return nil }
func (f *folder) ResumeSnapshot() (usage.Snapshot, error)     { return f.snapshot, nil }

func (*folder) Arming() (guard.Arming, error)             { return guard.Arming{All: true}, nil }
func (*folder) RecordPause(guard.Pause) error             { return nil }
func (*folder) SnapshotIntact(usage.Snapshot) bool        { return true }
func (*folder) RecordHistory(string, []usage.Limit) error { return nil }
func (*folder) WaitsForSources(string) bool               { return false }
func (*folder) FillHistory(string, []usage.Limit) error   { return nil }
func (*folder) RefreshRequests() []string                 { return nil }
func (*folder) AnswerRefresh([]string)                    {}
func (*folder) Tidy(time.Time)                            {}
func (*folder) PassiveReadings() []usage.PassiveReading   { return nil }

// noLedger is a ledger's store that keeps nothing.
type noLedger struct{ ledger.Store }

func (noLedger) View(read func(ledger.Tables) error) (string, error)            { return "", read(noTables{}) }
func (noLedger) Update(change func(ledger.Tx) error) error                      { return change(noTables{}) }
func (noLedger) Stamp() uint64                                                  { return 0 }
func (noLedger) Migrate(time.Time) (bool, error)                                { return false, nil }
func (noLedger) KeepCopy(time.Time, bool) error                                 { return nil }
func (noLedger) Cursors(string, func(uint64, spend.Cursor)) error               { return nil }
func (noLedger) WholeCursors(string, []uint64) (map[uint64]spend.Cursor, error) { return nil, nil }

func (noLedger) SignIns() (map[string]spend.SignIns, error)                  { return map[string]spend.SignIns{}, nil }
func (noLedger) SaveSignIns(map[string]spend.SignIns) error                  { return nil }
func (noLedger) PricesHash() uint64                                          { return 0 }
func (noLedger) Prices() (p spend.Prices, _ error)                           { return p, nil }
func (noLedger) SpendOverview() (o spend.Overview, b spend.Basis, _ error)   { return o, b, nil }
func (noLedger) SummaryStamp() uint64                                        { return 0 }
func (noLedger) TakeNamedLogs() []spend.NamedLog                             { return nil }
func (noLedger) SaveSpendSummary(spend.Summary, spend.Basis) (uint64, error) { return 1, nil }
func (noLedger) SaveSpendChanges(spend.Summary, spend.Basis, uint64) error   { return nil }

// noTables is a database that is always empty.
type noTables struct{ ledger.Tx }

func (noTables) State() ledger.State                                             { return ledger.State{} }
func (noTables) Days() ([]spend.Day, error)                                      { return nil, nil }
func (noTables) SessionsSince(int64) ([]string, error)                           { return nil, nil }
func (noTables) SessionLabels([]string) ([]spend.Label, error)                   { return nil, nil }
func (noTables) SessionRequests([]string, spend.Day, func(ledger.Request)) error { return nil }
func (noTables) SaveState(ledger.State) error                                    { return nil }
func (noTables) Put([]ledger.Request) error                                      { return nil }
func (noTables) AddTotals([]spend.Row) error                                     { return nil }
func (noTables) ClearTotals() error                                              { return nil }
func (noTables) SaveCursors(string, map[uint64]spend.Cursor, []uint64) error     { return nil }
