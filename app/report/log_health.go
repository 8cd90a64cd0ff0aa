package report

import (
	"brimline/app/ledger"
	"brimline/app/usage"
)

const unknownName = "(unknown)"

// LogHealth says what could not be counted.
type LogHealth struct {
	SkippedLines int      `json:"skippedLines" jsonschema:"Log lines that were damaged, half written or too long."`
	Warnings     []string `json:"warnings"`
}

func (v View) logHealth(result ledger.Result) LogHealth {
	health := LogHealth{Warnings: append([]string{}, result.Warnings...)}
	for _, info := range v.Catalog {
		if own := result.Overview.Health[info.ID]; v.Settings.Providers[info.ID] {
			health.SkippedLines += own.SkippedLines
			health.Warnings = append(health.Warnings, own.Problems...)
		}
	}
	return health
}

func (v View) logAge(result ledger.Result) *int64 {
	if result.Overview.ScannedAt.IsZero() {
		return nil
	}
	return wholeSeconds(usage.Age(result.Overview.ScannedAt, v.Now))
}

// LogsReady fails with NoReadings until the logs have been read once.
func LogsReady(result ledger.Result) error {
	if result.Found {
		return nil
	}
	return NoReadings{"Open Brimline or run `brimline refresh`; or add --live to read the logs just this once."}
}
