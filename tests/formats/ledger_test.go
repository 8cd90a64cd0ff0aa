package formats_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/spend/ledger"
	"brimline/cli"
	"brimline/providers"
	"brimline/tests/harness"
)

// folder is a copy of a fixture, on a machine that has no logs.
type folder struct {
	*cli.App
	t *testing.T
}

func folderFrom(t *testing.T, fixture string) folder {
	data := t.TempDir()
	harness.Must(t, os.CopyFS(data, os.DirFS(fixture)))
	h := host.Host{
		OS:      "linux",
		Home:    t.TempDir(),
		Environ: []string{"BRIMLINE_HOME=" + data},
		Now:     func() time.Time { return now },
	}
	return folder{App: cli.New(h, providers.All, cli.Streams{}), t: t}
}

// migrate is a writer's first scan, with those sources in the settings.
func (f folder) migrate(sources ...string) {
	f.t.Helper()
	settings := config.Settings{Sources: map[string]config.Source{}}
	for _, name := range sources {
		settings.Sources[name] = config.Source{Command: []string{name}}
	}
	scanner := ledger.Scanner{Providers: f.Providers, Store: f.Ledger, Now: f.Host.Now}
	scanner.Follow(settings)
	read(scanner.Scan(f.t.Context(), nil, settings, true))
	for _, pattern := range []string{"ledger/*.day", "ledger/*.day.new", "ledger/cursors", "sources/*/*.day"} {
		same(f.t, read(filepath.Glob(f.Dir.Path(pattern))), nil)
	}
}

// spend gives a part of the answer about a year.
func (f folder) spend(by, path string) string {
	f.t.Helper()
	var out, errs strings.Builder
	app := cli.New(f.Host, providers.All, cli.Streams{Out: &out, Err: &errs})
	if app.Execute([]string{"spend", "--days", "365", "--by", by, "--json"}) != 0 {
		f.t.Fatal(errs.String())
	}
	return gjson.Get(out.String(), path+"|@ugly").Raw
}

const outputByDay = "rows.#.[day,output]"

// The logs had a reply of 5 tokens in November, 900 of one token today, and then one of 100, which is in the amendment.
const amendedLedger, amendedDays = "testdata/v0.2.0-ledger", `[["2026-11-20",5],["2027-01-02",1000]]`

func TestEachReleasesLedgerAnswersTheSameBeforeAndAfterItsMigration(t *testing.T) {
	t.Parallel()
	for fixture, want := range map[string]string{
		"testdata/v1":            `[["2026-12-31",1000],["2027-01-02",1000]]`,
		amendedLedger:            amendedDays,
		"testdata/v0.3.0-ledger": amendedDays,
	} {
		f := folderFrom(t, fixture)
		same(t, f.spend("day", outputByDay), want)
		f.migrate()
		same(t, f.spend("day", outputByDay), want)
		same(t, f.spend("day", "warnings"), "[]")

		harness.Must(t, os.Remove(f.Dir.Path("ledger/ledger.db")))
		f.migrate()
		same(t, f.spend("day", outputByDay), want)
	}
}

func TestDayFilesThatComeAfterTheMigrationAreTakenIn(t *testing.T) {
	t.Parallel()
	f := folderFrom(t, amendedLedger)
	f.migrate()
	for name, from := range map[string]string{"2026-12-31.day": fixture, "2027-01-02.day": amendedLedger} {
		harness.Must(t, f.Dir.WriteFile("ledger/"+name, read(os.ReadFile(filepath.Join(from, "ledger", name)))))
	}
	const want = `[["2026-11-20",5],["2026-12-31",1000],["2027-01-02",1000]]`
	same(t, f.spend("day", outputByDay), want)
	f.migrate()
	same(t, f.spend("day", outputByDay), want)
}

func TestADamagedDayFileIsKeptAndItsAmendmentCounts(t *testing.T) {
	t.Parallel()
	f := folderFrom(t, amendedLedger)
	damaged := read(os.ReadFile(f.Dir.Path("ledger/2027-01-02.day")))
	damaged[len(damaged)/2] ^= 1
	harness.Must(t, f.Dir.WriteFile("ledger/2027-01-02.day", damaged))
	f.migrate()
	same(t, f.spend("day", outputByDay), `[["2026-11-20",5],["2027-01-02",100]]`)
	harness.Contains(t, f.spend("day", "warnings"), "2027-01-02.day.1.damaged", "too low")
	same(t, read(os.ReadFile(f.Dir.Path("ledger/2027-01-02.day.1.damaged"))), damaged)
}

func TestASourcesTwoFoldersAreBothKeptAndItsDamagedDayIsNamed(t *testing.T) {
	t.Parallel()
	f := folderFrom(t, "testdata/v0.2.0")
	for name, content := range map[string][]byte{
		"devbox.removed/2026-11-20.day": read(os.ReadFile(amendedLedger + "/ledger/2026-11-20.day")),
		"gone.removed/2026-12-31.day":   read(os.ReadFile(fixture + "/ledger/2026-12-31.day")),
		"devbox/2026-12-01.day":         []byte("damaged"),
	} {
		harness.Must(t, f.Dir.WriteFile("sources/"+name, content))
	}
	const byMachine = `rows.#(machine!="this machine")#.[machine,requests]`
	f.migrate()
	same(t, f.spend("machine", byMachine), `[]`)
	f.migrate("devbox")
	same(t, f.spend("machine", byMachine), `[["devbox",2]]`)
	harness.Contains(t, f.spend("machine", "warnings"), "sources-devbox-2026-12-01.day.1.damaged")
	f.migrate("gone")
	same(t, f.spend("machine", byMachine), `[["gone",1]]`)
}
