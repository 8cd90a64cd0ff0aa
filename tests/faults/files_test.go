package faults_test

import (
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/tests/harness"
)

// storedFiles reads Brimline's folder, but for its locks and unfinished files.
func storedFiles(h *harness.Home) map[string]string {
	files := map[string]string{}
	harness.Must(h.T, fs.WalkDir(os.DirFS(h.Data()), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == "tmp" || name == "locks" {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			files[name] = h.Read(h.Data(name))
		}
		return err
	}))
	return files
}

// newSettledUser has used every part that takes readings or is read beside them.
func newSettledUser(t *testing.T) *user {
	u := newUser(harness.NewHome(t))
	u.Configure(`{"refresh_minutes": 10}`)
	u.Write(u.Data("prices.json"), `{"version":1,"models":{}}`)
	for _, name := range []string{
		"prices-fetched.json", "page.json", "release.json", "connections.json", "costs.json",
	} {
		u.Write(u.Data(name), `{"version":1}`)
	}
	u.pause()
	u.serve(40)
	u.OK("guard", "disarm")
	u.OK("guard", "checkpoint", "--done", "the cart")
	u.OK("refresh")
	u.expectWorkGoesOn()
	return u
}

// expectRightOrRefused allows a command to fail only by naming the file.
func (u *user) expectRightOrRefused(name string) {
	u.T.Helper()
	for _, q := range []struct{ command, path, want string }{
		{"accounts", firstPercent, "40"},
		{"spend", monthTokens, "1000"},
		{"spend --live --by model", "rows.0.output", "1000"},
		{"spend --by day", "rows.0.output", "1000"},
		{"activity", "totalTokens", "1000"},
		{"guard status", "state", "IDLE"},
		{"guard resume", "done.0", "the cart"},
	} {
		result := u.Run(append(strings.Fields(q.command), "--json")...)
		right := result.Code == 0 && gjson.Get(result.Stdout, q.path).String() == q.want
		refused := result.Code == 4 && strings.Contains(result.Stderr, name)
		if !right && !refused {
			u.T.Errorf("%s: %+v", q.command, result)
		}
	}
}

func harms(good string) map[string]string {
	return map[string]string{
		"empty": "", "cut short": good[:len(good)/2], "garbage": "\x00\xff<html>\n" + good,
		"newer": strings.Replace(good, `"version":1`, `"version":2`, 1),
	}
}

func TestEachStoredFileCanBeDamagedOrNewer(t *testing.T) {
	t.Parallel()
	settled := newSettledUser(t)
	for name, good := range storedFiles(settled.Home) {
		if good == "" {
			continue // only its date counts
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for harm, bad := range harms(good) {
				if bad != good {
					t.Run(harm, func(t *testing.T) { settled.copyFor(t).suffer(name, bad, harm == "newer") })
				}
			}
		})
	}
}

// copyFor has the same agent's files, and its own copy of Brimline's folder.
func (u *user) copyFor(t *testing.T) *user {
	data := t.TempDir()
	harness.Must(t, os.CopyFS(data, os.DirFS(u.Data())))
	copied := *u
	copied.Home = u.With("BRIMLINE_HOME=" + data)
	copied.T = t
	return &copied
}

func (u *user) suffer(name, bad string, newer bool) {
	path := u.folder().Path(name)
	u.Write(path, bad)
	u.expectRightOrRefused(name)
	hook := u.Pipe(toolCall, "hook", "claude")
	// Only the loss of the arming is worth a word to the person, since it lets held calls go.
	mustTell := name == "armed.json" && !newer
	if hook.Code != 0 || (hook.Stdout != "") != mustTell || strings.Contains(hook.Stdout, "deny") {
		u.T.Errorf("hook: %+v", hook)
	}
	refresh := u.Run("refresh")
	line := u.Pipe(statusInput("a", 1, u.used(7)), "statusline")
	if line.Code != 0 {
		u.T.Errorf("statusline: %+v", line)
	}
	u.expectRightOrRefused(name)

	// No refresh can know what these held.
	irreplaceable := name == "config.json" || strings.HasPrefix(name, "prices")
	if (newer || irreplaceable) && u.Read(path) != bad {
		u.T.Errorf("it was changed to %q", u.Read(path))
	}
	switch {
	case refresh.Code == 0:
		u.expect("40", "1000")
	case !newer && !irreplaceable:
		u.T.Errorf("it was not rebuilt: %+v", refresh)
	case newer:
		harness.Contains(u.T, refresh.Stderr, name, "newer Brimline")
	default:
		harness.Contains(u.T, refresh.Stderr, name)
	}
}

func TestARunningDaemonReportsANewerFileToRefresh(t *testing.T) {
	t.Parallel()
	u := newUser(harness.NewHome(t))
	u.startDaemon()
	for _, name := range []string{"usage.json", "budget.json", "spend/overview.json"} {
		u.Write(u.Data(name), `{"version":2}`)
		harness.Contains(t, u.Expect(4, "refresh").Stderr, name, "newer Brimline")
		harness.Must(t, os.Remove(u.Data(name)))
		u.OK("refresh")
	}
}

func TestNotificationsOutliveANewerRecordOfThem(t *testing.T) {
	simulate(t, func(w *world) {
		w.Write(w.Data("alerts.json"), `{"version":2}`)
		w.serve(81)
		stop := w.start()
		harness.Must(w.T, os.Remove(w.Data("alerts.json")))
		pass(time.Minute)
		stop()
		w.start()
		if len(w.told()) != 1 || len(w.warnings) != 1 {
			w.T.Errorf("told %q; warned %v", w.told(), w.warnings)
		}
	})
}

func TestALedgerDeletedWhileAgentsWorkIsCountedAgain(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"ledger", "ledger/ledger.db", "ledger/ledger.db-wal"} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				appendTo(w.Home, transcript, reply("old", dawn.AddDate(0, 0, -2))+reply("first", dawn))
				stop := w.start()
				harness.Must(w.T, os.RemoveAll(w.Data(name)))
				appendTo(w.Home, transcript, reply("second", dawn))
				pass(10 * time.Second)
				stop()
				w.ask("refresh")
				w.expect("spend", monthTokens, "3000")
			})
		})
	}
}
