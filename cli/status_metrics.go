package cli

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"brimline/app/report"
	"brimline/app/usage"
)

// gauge is one metric in Prometheus's text format.
type gauge struct {
	name, help string
	samples    strings.Builder
}

var labelEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func metricLabel(name, value string) string { return name + `="` + labelEscaper.Replace(value) + `"` }

func (g *gauge) add(labels string, value float64) {
	fmt.Fprintf(&g.samples, "%s{%s} %s\n", g.name, labels, strconv.FormatFloat(value, 'f', -1, 64))
}

func (g *gauge) addBool(labels string, holds bool) {
	g.add(labels, map[bool]float64{true: 1}[holds])
}

// metrics renders the view in Prometheus's text format. A stale limit gets no sample of its use, so that a graph shows
// a gap and not a flat line.
func metrics(v report.View) string {
	used := &gauge{
		name: "brimline_limit_used_ratio",
		help: "Share of the limit that is used. Absent while the reading is stale.",
	}
	estimated := &gauge{
		name: "brimline_limit_estimated_ratio",
		help: "The same with the use logged since the reading. Absent while that adds under a point.",
	}
	reset := &gauge{name: "brimline_limit_reset_timestamp_seconds", help: "When the limit resets."}
	read := &gauge{name: "brimline_reading_timestamp_seconds", help: "When the account was last read."}
	stale := &gauge{name: "brimline_reading_stale", help: "1 if the reading is missing or over 15 minutes old."}
	paused := &gauge{name: "brimline_guard_paused", help: "1 while the guard pauses the account."}
	for _, account := range v.Visible {
		labels := strings.Join([]string{
			metricLabel("provider", account.Info.Handle),
			metricLabel("account", account.ID),
			metricLabel("name", nameWithoutAddress(account)),
		}, ",")
		stale.addBool(labels, account.Stale(v.Now))
		paused.addBool(labels, account.Paused(v.Now))
		at, _ := account.LastRead(v.Now)
		if !at.IsZero() {
			read.add(labels, float64(at.Unix()))
		}
		for _, l := range account.Limits {
			limitLabels := labels + "," + metricLabel("limit", l.Key())
			if l.Figure(v.Now).Basis == usage.BasisEstimated {
				estimated.add(limitLabels, l.Used(v.Now)/100)
			}
			if !l.Live(v.Now) || l.Stale(v.Now) {
				continue
			}
			used.add(limitLabels, math.Round(*l.Percent*100)/10000)
			if !l.ResetsAt.IsZero() {
				reset.add(limitLabels, float64(l.ResetsAt.Unix()))
			}
		}
	}
	var all strings.Builder
	all.WriteString("# HELP brimline_accounts Accounts that are shown.\n# TYPE brimline_accounts gauge\n")
	fmt.Fprintf(&all, "brimline_accounts %d\n", len(v.Visible))
	for _, g := range []*gauge{used, estimated, reset, read, stale, paused} {
		fmt.Fprintf(&all, "# HELP %[1]s %[2]s\n# TYPE %[1]s gauge\n%[3]s", g.name, g.help, g.samples.String())
	}
	return all.String()
}

// nameWithoutAddress replaces an account name that holds an email address with the provider's name, because metrics
// leave the machine.
func nameWithoutAddress(account usage.NamedAccount) string {
	if strings.Contains(account.Name, "@") {
		return account.Info.Name
	}
	return account.Name
}
