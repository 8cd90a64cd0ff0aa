package cli

import (
	"context"
	"encoding/json"
	"errors"
	"html"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"brimline/app/report"
	"brimline/app/report/guarding"
	"brimline/app/report/limits"
	"brimline/app/text"
	"brimline/app/usage"
)

// statusFormat is the value of --format.
type statusFormat string

var statusFormats = []string{"short", "tmux", "waybar", "prometheus"}

func (f *statusFormat) String() string { return string(*f) }
func (*statusFormat) Type() string     { return "format" }

func (f *statusFormat) Set(name string) error {
	name = strings.ToLower(name)
	if !slices.Contains(statusFormats, name) {
		return errors.New("choose from " + strings.Join(statusFormats, ", "))
	}
	*f = statusFormat(name)
	return nil
}

// showFormatted succeeds even with a broken file, because a bar would show an error as its text, or nothing at all.
func (a *App) showFormatted(ctx context.Context, format statusFormat, only string, watch bool) error {
	var shown string
	show := func(v report.View) (done bool, err error) {
		if v, err = v.Only(only); err != nil {
			return false, err
		}
		next := format.render(v, only != "")
		if next != shown {
			shown = next
			_, err = io.WriteString(a.Out, next)
		}
		return false, err
	}
	if watch {
		return a.Follow(ctx, a.ShellCaller(), show)
	}
	v, faults := a.LastGoodView(a.ShellCaller())
	if err := errors.Join(faults.Settings, faults.Snapshot); err != nil {
		a.Warn(err)
	}
	_, err := show(v)
	return err
}

func (f statusFormat) render(v report.View, everyAccount bool) string {
	if f == "prometheus" {
		return metrics(v)
	}
	accounts := v.InTitle()
	if everyAccount {
		accounts = v.Visible
	}
	parts := []barPart{{words: "Brimline: no reading"}}
	if len(accounts) > 0 {
		parts = nil
	}
	for _, account := range accounts {
		parts = append(parts, barPartOf(account, v.Now))
	}
	var line []string
	for _, part := range parts {
		if f == "tmux" {
			part.words = part.forTmux()
		}
		line = append(line, part.words)
	}
	if f == "waybar" {
		return waybarLine(v, strings.Join(line, " · "), parts)
	}
	return strings.Join(line, " · ") + "\n"
}

// barPart is one account in a status bar.
type barPart struct {
	words    string
	percent  *float64 // nil when the reading is stale or missing
	severity usage.Severity
}

func barPartOf(account usage.NamedAccount, now time.Time) barPart {
	stale := account.WasRead() && account.Stale(now)
	// A status line renews some limits and not others. An old figure is left out, unless it already stops work.
	account.Limits = slices.DeleteFunc(slices.Clone(account.Limits), func(l usage.Limit) bool {
		return l.Stale(now) && !account.Pace(l, now).NearlyOut()
	})
	part := barPart{severity: report.Severity(account, now)}
	fullest, hasFigure := account.Fullest(now)
	switch {
	case account.Paused(now):
		part.words = " paused until " + text.Clock(account.PausedUntil, now)
	case !account.Status.CanWork():
		part.words = ": " + report.StatusWords(account.Status)
	case stale:
		part.words = ": stale"
		part.severity = usage.Calm
	case account.BlockedOutright():
		part.words = " blocked"
	case !hasFigure:
		part.words = ": no reading"
	default:
		part.words = " " + report.TitleFigure(account, now)
		part.percent = new(fullest.Used(now))
		if part.severity == usage.Warning {
			part.words += " hot"
		}
	}
	part.words = account.Name + part.words
	return part
}

// forTmux doubles each #, which would otherwise start a style or a format.
func (p barPart) forTmux() string {
	words := strings.ReplaceAll(p.words, "#", "##")
	if p.severity == usage.Calm {
		return words
	}
	// As background colours, amber and red can be read on tmux's green bar and on any other.
	style := "fg=black,bg=yellow"
	if p.severity == usage.Critical {
		style = "fg=brightwhite,bg=red"
	}
	return "#[" + style + "]" + words + "#[default]"
}

// waybarLine escapes the text and the tooltip, which waybar reads as markup.
func waybarLine(v report.View, line string, parts []barPart) string {
	lead, move := limits.Of(v).Lead()
	tooltip := []string{text.Join(" ", lead, move)}
	for _, account := range v.Visible {
		fresh := slices.DeleteFunc(slices.Clone(account.Limits), func(l usage.Limit) bool { return l.Stale(v.Now) })
		figures := guarding.StatusLineFigures(fresh, v.Now)
		if figures == "" {
			figures = report.Reason(account, v.Now)
		}
		tooltip = append(tooltip, account.Name+": "+figures)
	}
	module := struct {
		Text       string `json:"text"`
		Tooltip    string `json:"tooltip"`
		Class      string `json:"class"`
		Percentage *int   `json:"percentage,omitempty"`
	}{
		Text:    html.EscapeString(line),
		Tooltip: html.EscapeString(text.Join("\n", append(tooltip, v.NotCountedNote())...)),
	}
	worst := usage.Calm
	for _, part := range parts {
		worst = max(worst, part.severity)
		if part.percent != nil && (module.Percentage == nil || *part.percent > float64(*module.Percentage)) {
			module.Percentage = new(int(math.Round(min(*part.percent, 100))))
		}
	}
	module.Class = [...]string{"ok", "warning", "critical"}[worst]
	if worst == usage.Calm && module.Percentage == nil {
		module.Class = "stale"
	}
	encoded, _ := json.Marshal(module) // strings and a number cannot fail
	return string(encoded) + "\n"
}
