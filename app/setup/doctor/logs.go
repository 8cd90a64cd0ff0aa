package doctor

import (
	"context"

	"brimline/app/agent"
	"brimline/app/config"
	"brimline/app/report/spending"
	"brimline/app/spend/ledger"
)

// logs reads what is new in the logs, and reports those that hold replies but no tokens.
func (e *examination) logs(ctx context.Context, settings config.Settings) {
	snapshot, _ := e.Limits.Snapshot() // the app's check reports its fault
	v, result, _ := e.LiveLedger(ctx, e.ViewOf(snapshot, settings, agent.Caller{}), ledger.Need{})
	for _, info := range v.Catalog {
		for _, problem := range spending.UnreadableLogs(info, result.Overview.Health[info.ID]) {
			e.add(info.Name, "logs", Warn, problem, spending.UnreadableLogsFix)
		}
	}
}
