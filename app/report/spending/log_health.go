package spending

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"brimline/app/report"
	"brimline/app/spend"
	"brimline/app/spend/ledger"
	"brimline/app/text"
	"brimline/app/usage"
)

// LogHealth says what could not be counted.
type LogHealth struct {
	SkippedLines int      `json:"skippedLines" jsonschema:"Log lines that were damaged, half written or too long."`
	Warnings     []string `json:"warnings"`
}

func (v View) logHealth(result ledger.Result) LogHealth {
	health := LogHealth{Warnings: append(append([]string{}, result.Warnings...), v.MachineWarnings()...)}
	from := result.Overview.CompleteFrom
	if !from.IsZero() {
		const incomplete = "Older logs are still being read, so the totals before %s are incomplete."
		health.Warnings = append(health.Warnings, fmt.Sprintf(incomplete, text.Clock(from, v.Now)))
	}
	for _, info := range v.Catalog {
		own := result.Overview.Health[info.ID]
		if v.Settings.Providers[info.ID] {
			health.SkippedLines += own.SkippedLines
			health.Warnings = append(health.Warnings, own.Problems...)
			for _, problem := range UnreadableLogs(info, own) {
				health.Warnings = append(health.Warnings, problem+" "+UnreadableLogsFix)
			}
		}
	}
	return health
}

// UnreadableLogsFix is what to do about UnreadableLogs.
const UnreadableLogsFix = "Update Brimline, which then counts them. If this lasts, report it."

// UnreadableLogs has a sentence for each version of a client whose logs hold replies but no tokens.
func UnreadableLogs(info usage.ProviderInfo, health spend.Health) (problems []string) {
	for _, version := range slices.Sorted(maps.Keys(health.Unreadable)) {
		const problem = "Brimline cannot read the tokens in %s of %s, so the totals are too low."
		logs := text.Count(health.Unreadable[version], "log")
		client := text.Join(" ", info.Tool, cmp.Or(version, "(version not logged)"))
		problems = append(problems, fmt.Sprintf(problem, logs, client))
	}
	return problems
}

func (v View) logAge(result ledger.Result) *int64 {
	if result.Overview.ScannedAt.IsZero() {
		return nil
	}
	return report.WholeSeconds(usage.Age(result.Overview.ScannedAt, v.Now))
}

// LogsReady fails with NoReadings until the logs have been read once.
func LogsReady(result ledger.Result) error {
	if result.Found {
		return nil
	}
	return report.NoReadings{
		Advice: "Open Brimline or run `brimline refresh`; or add --live to read the logs just this once.",
	}
}
