package tray

import (
	"reflect"
	"strings"
	"time"

	"brimline/app/agent"
	"brimline/app/report"
	"brimline/app/service"
	"brimline/app/setup/connect"
	"brimline/tray/menu"
)

// Menu builds the menu from the cache as it is now.
func (a *App) Menu() menu.Menu {
	v, faults := a.reload()
	s := menu.State{
		View: v, Spend: a.spend(v), Faults: faults, Unknown: len(faults) > 0 && len(v.All) == 0,
		Refreshing: a.refreshing, Samples: a.Samples,
	}
	if main, found := v.Main(); found && !main.Hidden {
		s.Shares = a.TopShares(v, main)
	}
	s.Snippets, s.NoSnippets = a.snippets()
	if len(v.Settings.Warnings) > 0 {
		warnings := strings.Join(v.Settings.Warnings, "; ")
		s.Faults = append(s.Faults, a.fault("config.json has a setting that is ignored", warnings, true))
	}
	if v.Now.Before(a.failureEnds) {
		s.Faults = append(s.Faults, a.failure)
	}
	var err error
	if s.Guard, err = a.GuardState(v); err != nil {
		s.Faults = append(s.Faults, a.fault("The guard's state cannot be read", err.Error(), false))
	}
	if s.Jobs, err = a.Jobs(v, v.Now.Add(-service.RecentJobs)); err != nil {
		s.Faults = append(s.Faults, a.fault("The jobs cannot be read", err.Error(), false))
	}
	a.AddTitles(v, s.Guard.GuardedSessions)
	return menu.Build(s)
}

func (a *App) reload() (v report.View, rows []menu.Fault) {
	v, faults := a.LastGoodView(agent.Caller{})
	a.notCounted = v.NotCounted
	if !reflect.DeepEqual(v.Settings, a.settings) {
		a.settings = v.Settings
		a.spendBasis = spendBasis{}
	}
	if faults.Settings != nil {
		rows = append(rows, a.fault("config.json has an error", faults.Settings.Error(), true))
	}
	if faults.Snapshot != nil {
		rows = append(rows, a.fault("usage.json cannot be used", faults.Snapshot.Error(), false))
	} else if err := a.WriterFault(); err != nil {
		rows = append(rows, a.fault("Some readings cannot be stored", err.Error(), false))
	}
	return v, rows
}

// spendBasis is what the spend line depends on, beside the settings.
type spendBasis struct{ minute, scannedAt, readAt int64 }

func (a *App) spend(v report.View) string {
	basis := spendBasis{v.Now.Unix() / 60, a.LogsScannedAt().UnixNano(), v.UpdatedAt.UnixNano()}
	if basis != a.spendBasis {
		a.spendLine = a.SpendLine(v)
		a.spendBasis = basis
	}
	return a.spendLine
}

// fault names Brimline's files without their folder, which would fill a line of the menu.
func (a *App) fault(title, detail string, inSettingsFile bool) menu.Fault {
	return menu.Fault{
		Title:          title,
		Detail:         strings.ReplaceAll(detail, a.FolderPath()+"/", ""),
		InSettingsFile: inSettingsFile,
	}
}

func (a *App) showFailure(title string, err error, lasting time.Duration) {
	a.failure = a.fault(title, err.Error(), false)
	a.failureEnds = a.Host.Now().Add(lasting)
}

// readingFailed is called at each try, so its row need only last until the next. A broken file has its own row.
func (a *App) readingFailed(err error) {
	const untilNextTry = 4 * time.Second
	if _, broken := a.View(agent.Caller{}); broken == nil {
		a.showFailure("No readings are being taken", err, untilNextTry)
	}
}

func (a *App) snippets() ([]connect.Snippet, error) {
	path, err := connect.CommandPath(a.Desktop)
	if err != nil {
		return nil, err
	}
	return connect.Snippets(path), nil
}
