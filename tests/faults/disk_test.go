package faults_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"brimline/cache"
	"brimline/tests/faults/disk"
	"brimline/tests/harness"
)

func TestABadDiskLosesNothingAndIsNeverTakenForSuccess(t *testing.T) {
	t.Parallel()
	for cause, spoil := range map[string]func(*disk.Disk) func(){
		"no space left on device": (*disk.Disk).Fill,
		"read-only file system":   (*disk.Disk).Freeze,
	} {
		for _, writer := range []string{"refresh", "daemon"} {
			t.Run(cause+" under "+writer, func(t *testing.T) {
				t.Parallel()
				home := harness.NewHome(t)
				d := disk.Mount(home)
				u := newUser(home)
				u.Configure(`{"refresh_minutes": 10} // mine`)
				u.OK("guard", "checkpoint", "--done", "the cart")
				var daemon *harness.Process
				if writer == "daemon" {
					daemon = u.startDaemon()
				}
				u.OK("refresh")

				mend := spoil(d)
				u.serve(60)
				appendTo(home, transcript, reply("second", time.Now()))
				sent := len(u.Providers.Requests(harness.ClaudeUsage))
				for _, command := range []string{
					"refresh", "guard poll", "providers on chatgpt", "guard checkpoint --done checkout",
				} {
					harness.Contains(t, u.Expect(4, strings.Fields(command)...).Stderr, cause)
				}
				harness.Contains(t, u.OK("status", "--live", "--json"), cause, `"usedPercent": 40`)
				expectJSON(t, u.OK("spend", "--live", "--json"), monthTokens, "2000")
				u.expectWorkGoesOn()
				u.expect("40", "1000")
				more := len(u.Providers.Requests(harness.ClaudeUsage)) - sent
				if more > 0 {
					t.Errorf("%d requests were sent that no budget counts", more)
				}
				if daemon != nil {
					harness.Eventually(
						t,
						"the daemon to name the cause",
						func() bool { return strings.Contains(daemon.Output(), cause) },
					)
				}

				mend()
				u.OK("refresh")
				u.expect("60", "2000")
				harness.Contains(t, u.Read(u.Data("config.json")), `{"refresh_minutes": 10} // mine`)
				expectJSON(t, u.OK("guard", "resume", "--json"), "done|@ugly", `["the cart"]`)
				litter, _ := os.ReadDir(u.Data("tmp"))
				if daemon == nil && len(litter) > 0 {
					t.Errorf("left behind: %v", litter)
				}
				if daemon != nil && daemon.Exited() {
					t.Errorf("the daemon ended: %s", daemon.Output())
				}
			})
		}
	}
}

func TestADaemonThatCannotCreateItsFilesSaysWhy(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	disk.Mount(home).Freeze()
	harness.Contains(t, home.Expect(4, "daemon").Stderr, "read-only file system")
}

func TestAHeldAgentCanBeFreedOnAFullDisk(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	d := disk.Mount(home)
	u := newUser(home)
	u.pause()
	d.Fill()
	hook := u.Command(t.Context(), harness.Executable(t), "hook", "claude")
	hook.Stdin = strings.NewReader(toolCall)
	held := harness.Background(t, hook)
	expectJSON(t, u.OK("guard", "status", "--json"), "state", "PAUSE")
	if held.Exited() {
		t.Errorf("not held: %s", held.Output())
	}
	expectJSON(t, u.OK("guard", "disarm", "--json"), "state", "IDLE")
	code := held.Wait(t)
	if code != 0 {
		t.Errorf("exit %d: %s", code, held.Output())
	}
}

func TestADeletedFolderIsRebuilt(t *testing.T) {
	t.Parallel()
	for _, writer := range []string{"refresh", "daemon"} {
		t.Run(writer, func(t *testing.T) {
			t.Parallel()
			u := newUser(harness.NewHome(t))
			if writer == "daemon" {
				u.startDaemon()
			}
			u.OK("refresh")
			u.serve(60)
			harness.Eventually(t, "the folder to go", func() bool { return os.RemoveAll(u.Data()) == nil })
			u.expectWorkGoesOn()
			harness.Contains(t, u.OK("status", "--live", "--json"), `"usedPercent": 60`)
			u.OK("refresh")
			u.expect("60", "1000")
			if writer == "daemon" {
				u.SignInClaude(".claude-work", "bob", harness.Tomorrow())
				u.Configure(`{"refresh_minutes": 4}`)
				harness.Eventually(
					t,
					"the daemon to go on",
					func() bool { return strings.Contains(u.Run("accounts").Stdout, "bob@") },
				)
			}
		})
	}
}

func TestADaemonThatLostItsLockStoresNoReadings(t *testing.T) {
	t.Parallel()
	u := newUser(harness.NewHome(t))
	u.startDaemon()
	// A lock that is already held takes the place of the daemon's, whose other name shows when it lets go.
	next, err := u.folder().Take("next")
	harness.Must(t, err)
	defer next.Release()
	harness.Must(t, os.Link(u.Data("locks", "writer"), u.Path("lost")))
	harness.Must(t, os.Rename(u.Data("locks", "next"), u.Data("locks", "writer")))
	u.Pipe(statusInput("a", 1, u.used(55)), "statusline")
	harness.Eventually(t, "the daemon to let go", func() bool { return !cache.Locked(u.Path("lost")) })
	u.expect("40", "1000")
}

func TestReadingsGoOnByThemselvesOnceWritesWork(t *testing.T) {
	simulate(t, func(w *world) {
		w.start()
		harness.Must(w.T, os.Remove(w.Data("tmp")))
		w.Write(w.Data("tmp"), "a file in the folder's place fails every write")
		w.serve(60)
		appendTo(w.Home, transcript, reply("meanwhile", dawn))
		pass(21 * time.Minute)
		w.expect("accounts", firstPercent, "40")
		harness.Must(w.T, os.Remove(w.Data("tmp")))
		pass(35 * time.Second)
		w.expect("accounts", firstPercent, "60")
		w.expect("spend", monthTokens, "1000")
		if w.sent() != 2 || len(w.warnings) != 1 {
			w.T.Errorf("%d requests; warnings: %v", w.sent(), w.warnings)
		}
	})
}
