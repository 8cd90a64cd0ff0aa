package cli

import (
	"os"
	"reflect"
	"strings"
	"time"

	"brimline/app/report"
	"brimline/app/setup"
	"brimline/cache"
	"brimline/packaging/login"
	"brimline/tray/menu"
)

// state reads the cache.
func (m *menuBar) state() menu.State {
	faults := m.reload()
	v := report.NewView(m.snapshot, m.settings, m.Catalog, m.Host, report.Caller{})
	s := menu.State{
		View: v, Spend: m.spend(v), Faults: faults, Unknown: len(faults) > 0 && len(v.All) == 0,
		Refreshing: m.refreshing, OpensAtLogin: login.App.Enabled(m.desk), Samples: m.samples,
	}
	s.Snippets, s.NoSnippets = m.snippets()
	if len(m.settings.Warnings) > 0 {
		s.Faults = append(s.Faults, m.fault("config.json has a setting that is ignored", strings.Join(m.settings.Warnings, "; "), true))
	}
	if v.Now.Before(m.setbackEnds) {
		s.Faults = append(s.Faults, m.setback)
	}
	var err error
	if s.Guard, err = v.Guard(m.Folder); err != nil {
		s.Faults = append(s.Faults, m.fault("The guard's state cannot be read", err.Error(), false))
	}
	if _, err := os.Stat(m.Folder.Path(cache.SettingsFile)); err != nil || m.settingUp || menu.NeedsSetUp(v) {
		s.Offers = m.offers()
	}
	return s
}

func (m *menuBar) reload() []menu.Fault {
	var faults []menu.Fault
	if settings, err := m.Folder.Settings(); err == nil {
		if !reflect.DeepEqual(settings, m.settings) {
			m.settings, m.spendBasis = settings, spendBasis{}
		}
	} else {
		faults = append(faults, m.fault("config.json has an error", err.Error(), true))
	}
	if snapshot, err := m.Folder.Snapshot(); err == nil {
		m.snapshot = snapshot
	} else {
		return append(faults, m.fault("usage.json cannot be used", err.Error(), false))
	}
	if err := m.Folder.WriterFault(); err != nil {
		faults = append(faults, m.fault("Some readings cannot be stored", err.Error(), false))
	}
	return faults
}

// spendBasis is what the spend line depends on, beside the settings.
type spendBasis struct{ minute, scannedAt, readAt int64 }

func (m *menuBar) spend(v report.View) string {
	overview, _, _ := m.Folder.SpendOverview() // with an unreadable one there is no line
	if basis := (spendBasis{v.Now.Unix() / 60, overview.ScannedAt.UnixNano(), v.UpdatedAt.UnixNano()}); basis != m.spendBasis {
		m.spendLine, m.spendBasis = v.SpendLine(m.Folder), basis
	}
	return m.spendLine
}

// fault names Brimline's files without their folder, which would fill a line of the menu.
func (m *menuBar) fault(title, detail string, inSettingsFile bool) menu.Fault {
	return menu.Fault{Title: title, Detail: strings.ReplaceAll(detail, m.Folder.Path()+"/", ""), InSettingsFile: inSettingsFile}
}

func (m *menuBar) showSetback(title string, err error, lasting time.Duration) {
	m.setback, m.setbackEnds = m.fault(title, err.Error(), false), m.Host.Now().Add(lasting)
}

// readingFailed is called at each try, so its row need only last until the next. A broken file has its own row.
func (m *menuBar) readingFailed(err error) {
	if _, broken := m.load(); broken == nil {
		m.showSetback("No readings are being taken", err, 2*lockInterval)
	}
}

func (m *menuBar) offers() []report.ProviderState {
	return report.ListProviders(m.Providers, m.settings).Unused()
}

func (m *menuBar) snippets() ([]setup.Snippet, error) {
	path, err := setup.CommandPath(m.desk)
	if err != nil {
		return nil, err
	}
	return setup.Snippets(path), nil
}
