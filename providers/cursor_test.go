package providers_test

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"brimline/app/usage"
	"brimline/tests/harness"
)

const cursorToken = "eyJhbGciOiJub25lIiwidHlwIjoiSldUIn0." +
	"eyJzdWIiOiJhdXRoMHx1c2VyX1NBTVBMRTAwMDEiLCJleHAiOjE3OTc3MjQ4MDB9.c2FtcGxl"

// untouched finds the only sign-in's state, and fails if that changed or created any file.
func (m *machine) untouched() string {
	m.t.Helper()
	before := m.files()
	got := state(m.only())
	diff := cmp.Diff(before, m.files())
	if diff != "" {
		m.t.Errorf("files changed:\n%s", diff)
	}
	return got
}

func TestCursorDatabases(t *testing.T) {
	for sample, want := range map[string]string{
		"state.sql": "askable", "state-utf16.sql": "askable", "state-encrypted.sql": "not_readable",
	} {
		m := newMachine(t, "cursor", november)
		m.setenv("XDG_CONFIG_HOME=" + m.path("50% #1 é"))
		m.writeDatabase(strings.Replace(cursorDatabase, ".config", "50% #1 é", 1), m.sample(sample))
		equal(t, sample, m.untouched(), want)
		if want == "askable" {
			equal(t, "id", m.only().ID, usage.AccountID("cursor", "user_SAMPLE0001"))
			equal(t, "token", m.only().TokenHash, usage.ShortHash(cursorToken))
		}
	}
}

func TestABusyOrDamagedDatabaseIsLeftAlone(t *testing.T) {
	for _, suffix := range []string{"-wal", "-shm", "-journal", ""} {
		m := newMachine(t, "cursor", november)
		m.writeDatabase(cursorDatabase, m.sample("state.sql"))
		m.write(cursorDatabase+suffix, strings.Repeat("garbage ", 100))
		equal(t, "state.vscdb"+suffix, m.untouched(), "unavailable")
	}
}

// The writer is another process, because SQLite's locks and shared memory do not work between connections of one as
// they do between two.
func TestADatabaseThatIsOpenGivesItsCurrentValue(t *testing.T) {
	m := newMachine(t, "cursor", november)
	m.writeDatabase(cursorDatabase, m.sample("state.sql"))
	app := exec.Command(harness.Tool(t, "sqlite3"), "-bail", "-init", "/dev/null", m.path(cursorDatabase))
	input, err := app.StdinPipe()
	harness.Must(t, err)
	output, err := app.StdoutPipe()
	harness.Must(t, err)
	harness.Must(t, app.Start())
	defer func() { _ = input.Close(); _ = app.Wait() }()
	lines := bufio.NewScanner(output)
	run := func(statements string) string {
		t.Helper()
		_, err := io.WriteString(input, statements+"\n")
		harness.Must(t, err)
		lines.Scan()
		return lines.Text()
	}
	const setEmail = "UPDATE ItemTable SET value = '%s' WHERE key = 'cursorAuth/cachedEmail' RETURNING value;"

	run(fmt.Sprintf(setEmail, "new@example.com"))
	run("BEGIN IMMEDIATE; " + fmt.Sprintf(setEmail, "uncommitted@example.com"))
	equal(t, "state during a write", m.untouched(), "askable")
	equal(t, "email", m.only().Email, "new@example.com")
	equal(t, "a checkpoint that no reader holds up", run("COMMIT; PRAGMA wal_checkpoint(TRUNCATE);"), "0|0|0")
	equal(t, "email after the write", m.only().Email, "uncommitted@example.com")
}

func TestCursorAppAndCLI(t *testing.T) {
	m := routeOf("cursor").signedIn(t)
	m.writeDatabase(cursorDatabase, m.sample("state.sql"))
	found := m.signIns()
	equal(t, "one account", found[0].ID, found[1].ID)
	equal(t, "plan", found[0].Plan, "Pro")

	m.writeDatabase(cursorDatabase, m.sample("state-encrypted.sql"))
	equal(t, "the CLI stands in", folderStates(m.signIns()), "~/.cursor askable")
	m.remove(cursorDatabase)
	m.write(".config/cursor/auth.json", m.sample("cli-auth-expired.json"))
	equal(t, "lapsed", state(m.only()), "expired")
	m.write(".config/cursor/auth.json", `{"accessToken":"`+harness.JWT(`{"sub":"auth0|a; other=cookie"}`)+`"}`)
	equal(t, "a user id that is not safe in a cookie", state(m.only()), "unavailable")
}

func TestCursorPlansThatCountRequests(t *testing.T) {
	r := routeOf("cursor")
	m := r.signedIn(t)
	m.read()
	m.read()
	equal(t, "requests for two readings of a plan that does not", len(m.requests), 3)
	equal(t, "query", m.requests[1].URL.RawQuery, "user=user_SAMPLE0001")

	m = r.signedIn(t)
	m.serve(r.address, m.sample("summary-free.json"))
	m.serve(cursorRequests, m.sample("usage-requests.json"))
	equal(t, "reading", m.read(), "Hobby; month 28% to Nov 24 08:10")
	m.replies[cursorRequests] = harness.Reply(500, `{}`)
	equal(t, "the summary's 0% alone", m.read(), "unavailable")
	m.replies[cursorRequests] = harness.Reply(404, `{}`)
	harness.Contains(t, m.read(), "month 0%")
}

// BenchmarkCursorSignIn needs 2 GB of free space.
func BenchmarkCursorSignIn(b *testing.B) {
	for _, megabytes := range []int{1, 2000} {
		b.Run(fmt.Sprintf("%dMB", megabytes), func(b *testing.B) {
			m := newMachine(b, "cursor", november)
			m.writeDatabase(cursorDatabase, m.sample("state.sql")+fmt.Sprintf(`PRAGMA journal_mode=OFF;
				WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
				INSERT INTO ItemTable SELECT 'chat/' || i, zeroblob(10000) FROM n;
				PRAGMA journal_mode=WAL;`, 100*megabytes))
			b.ReportAllocs()
			for b.Loop() {
				equal(b, "state", state(m.only()), "askable")
			}
		})
	}
}
