package spend_test

import (
	"database/sql"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"brimline/app/spend"
	"brimline/app/spend/ledger"
	"brimline/cli"
	"brimline/tests/harness"
)

var bitFlips = flag.Int("flips", 12, "how many bits of the ledger to flip, one at a time")

const (
	databaseFile = "ledger/ledger.db"
	copyFile     = "ledger/verified-copy.db"
)

// execute changes the database as a user of sqlite3 could.
func (m *machine) execute(statement string) {
	m.T.Helper()
	db, err := sql.Open("sqlite", m.Data(databaseFile))
	harness.Must(m.T, err)
	_, err = db.Exec(statement)
	harness.Must(m.T, err)
	harness.Must(m.T, db.Close())
}

// forgetCursors has the next scan read every log again.
func (m *machine) forgetCursors() {
	m.T.Helper()
	if _, err := os.Stat(m.Data(databaseFile)); err == nil {
		m.execute(`DELETE FROM cursors`)
	}
	m.scanner = nil
}

// eachRequest visits all that the ledger counts, in order of time.
func (m *machine) eachRequest(visit func(spend.Event)) {
	m.T.Helper()
	store := ledger.Joined{Reader: m.app(cli.Streams{}).Ledger}
	var days []spend.Day
	_, err := store.View(func(tables ledger.Tables) (err error) {
		days, err = tables.Days()
		return err
	})
	harness.Must(m.T, err)
	for _, day := range days {
		harness.Must(m.T, store.ReadDay(day, visit))
	}
}

func (m *machine) requests() (lines []string) {
	m.eachRequest(func(e spend.Event) {
		label := *e.Label
		e.Label = nil
		lines = append(lines, fmt.Sprint(e, label))
	})
	return lines
}

// flipBit changes one bit in place, and leaves the file's date as it was, as a failing disk would.
func (m *machine) flipBit(name string, offset, bit int) {
	m.T.Helper()
	path := m.Data(name)
	info, err := os.Stat(path)
	harness.Must(m.T, err)
	content := []byte(m.Read(path))
	content[offset] ^= 1 << bit
	harness.Must(m.T, os.WriteFile(path, content, 0o600))
	harness.Must(m.T, os.Chtimes(path, info.ModTime(), info.ModTime()))
}

// markedOutput is a count that SQLite stores as the letters "LOST", so that it can be found in the file.
const markedOutput = 0x4c4f5354

// flipMarked damages each place that holds markedOutput.
func (m *machine) flipMarked(name string) {
	m.T.Helper()
	places := regexp.MustCompile("LOST").FindAllStringIndex(m.Read(m.Data(name)), -1)
	if len(places) == 0 {
		m.T.Fatalf("%s lacks the request", name)
	}
	for _, place := range places {
		m.flipBit(name, place[0]+3, 0)
	}
}

const deletedLog = ".claude/projects/-work-shop/deleted.jsonl"

// withLostLog has counted a request of a week ago, whose log is gone.
func withLostLog(t *testing.T) *machine {
	m := newMachine(t, noon)
	m.add(deletedLog, reply{id: "old", session: "old", output: markedOutput, at: "2026-12-25T10:00:00Z"}.String())
	m.add(transcript, reply{id: "a", output: 1}.String())
	m.scan()
	harness.Must(t, os.Remove(m.Path(deletedLog)))
	return m
}

func (m *machine) outputOfAYear(flags ...string) int64 {
	m.T.Helper()
	return m.total("claude", append(flags, "--days", "365")...).Output
}

func TestAFlippedBitInADayWhoseLogsAreGoneIsRestored(t *testing.T) {
	t.Parallel()
	for _, restarted := range []bool{false, true} {
		m := withLostLog(t)
		m.add(transcript, reply{id: "after the copy", output: 10}.String())
		m.scan()
		m.flipMarked(databaseFile)
		damaged := m.Read(m.Data(databaseFile))
		// Until the writer repairs it, the copy answers, and says so.
		same(t, m.outputOfAYear(), markedOutput+1)
		same(t, m.outputOfAYear("--live"), markedOutput+11)
		harness.Contains(t, m.run(0, "spend", "--live").Stdout, "ledger.db is damaged")

		if restarted {
			m.scanner = nil
		}
		m.now = m.now.Add(24 * time.Hour)
		m.add(transcript, reply{id: "after the damage", output: 100}.String())
		m.scan()
		same(t, m.outputOfAYear(), markedOutput+111)
		same(t, m.total("claude").Output, markedOutput+111)
		warnings := m.spend().Warnings
		same(t, len(warnings), 1)
		harness.Contains(t, warnings[0], "ledger.db.1.damaged", "restored")
		same(t, m.Read(m.Data(databaseFile+".1.damaged")) == damaged, true)
	}
}

func TestADayNewerThanTheCopyOutlivesDamageToAnother(t *testing.T) {
	t.Parallel()
	m := withLostLog(t)
	m.add(deletedLog, reply{id: "newer", output: 10, at: "2026-12-28T10:00:00Z"}.String())
	m.scan()
	harness.Must(t, os.Remove(m.Path(deletedLog)))
	m.flipMarked(databaseFile)
	m.now = m.now.Add(24 * time.Hour)
	m.scan()
	same(t, m.outputOfAYear(), markedOutput+11)
}

func TestDamageToBothTheLedgerAndItsCopyIsSaid(t *testing.T) {
	t.Parallel()
	m := withLostLog(t)
	m.flipMarked(databaseFile)
	m.flipMarked(copyFile)
	m.now = m.now.Add(24 * time.Hour)
	m.scan()
	same(t, m.outputOfAYear(), 1)
	harness.Contains(t, strings.Join(m.spend().Warnings, " "), "verified-copy.db.1.damaged", "too low")
}

func TestNoFlippedBitChangesTheHistory(t *testing.T) {
	t.Parallel()
	harness.Slow(t, "it repairs many databases")
	intact := withLostLog(t)
	want := intact.requests()
	content := intact.Read(intact.Data(databaseFile))
	random := rand.New(rand.NewPCG(24, 1))
	for flips := 0; flips < *bitFlips; {
		offset := random.IntN(len(content))
		if strings.Trim(content[max(offset-3, 0):min(offset+4, len(content))], "\x00") == "" {
			continue // most of so small a database is empty
		}
		flips++
		m := newMachine(t, "2027-01-03T13:00:00Z")
		harness.Must(t, os.CopyFS(m.Data("ledger"), os.DirFS(intact.Data("ledger"))))
		bit := random.IntN(8)
		m.flipBit(databaseFile, offset, bit)
		m.add(transcript, reply{id: "a", output: 1}.String())
		if _, err := m.tryScan(true); err != nil {
			t.Errorf("bit %d at %d: %v", bit, offset, err)
			continue
		}
		same(t, m.requests(), want)
		same(t, m.outputOfAYear(), markedOutput+1)
	}
}

func TestChangingModesOrMakingHardLinksReadsNoLogAgain(t *testing.T) {
	t.Parallel()
	m := newMachine(t, noon)
	m.add(transcript, reply{id: "a", output: 1}.String())
	m.scan()
	read := int64(0)
	for _, restarted := range []bool{false, true} {
		backup := t.TempDir()
		for name := range filesIn(t, m.Data("ledger")) {
			harness.Must(t, os.Chmod(m.Data("ledger", name), 0o640))
			harness.Must(t, os.Link(m.Data("ledger", name), filepath.Join(backup, name)))
		}
		app := m.app(cli.Streams{})
		if restarted {
			m.scanner = &ledger.Scanner{Providers: app.Providers, Store: app.Ledger, Now: app.Host.Now}
			m.scanner.Progress = func(done, _ int64) { read += done }
		}
		before := m.Read(m.Data(databaseFile))
		m.later()
		m.scan()
		same(t, m.Read(m.Data(databaseFile)) == before, true)
	}
	same(t, read, 0)
}

func TestCommandsThatAskLeaveTheLedgerAsItIs(t *testing.T) {
	t.Parallel()
	m := withLostLog(t)
	m.add(transcript, reply{id: "b", output: 10}.String())
	ask := func() {
		before := filesIn(t, m.Data())
		same(t, m.outputOfAYear(), markedOutput+1)
		same(t, m.outputOfAYear("--live"), markedOutput+11)
		same(t, filesIn(t, m.Data()), before)
	}
	ask()
	m.execute(`SELECT count(*) FROM requests`) // this removes SQLite's side files
	ask()
}

func TestTheReferencesQueriesAgreeWithSpend(t *testing.T) {
	t.Parallel()
	sqlite := harness.Tool(t, "sqlite3")
	m := withLostLog(t)
	reference := m.Read(filepath.Join(harness.Root(t), "docs/reference/formats.md"))
	queries := regexp.MustCompile("(?s)```sql\n(SELECT.*?)```").FindAllStringSubmatch(reference, -1)
	same(t, len(queries), 2)
	for i, want := range []string{"2026-12|claude-opus-5-5|1|25605.34", "old|shop|1|1280267092"} {
		result := m.Exec(queries[i][1], sqlite, "-readonly", m.Data(databaseFile))
		harness.Contains(t, result.Stdout+result.Stderr, want)
	}
}
