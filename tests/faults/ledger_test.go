package faults_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/tests/faults/disk"
	"brimline/tests/harness"
)

// withDayFiles has 0.2.0's ledger of 1,005 tokens whose logs are gone, beside the user's one logged reply.
func withDayFiles(home *harness.Home) *user {
	u := newUser(home)
	fixture := filepath.Join(harness.Root(home.T), "tests/formats/testdata/v0.2.0-ledger/ledger")
	harness.Must(home.T, os.CopyFS(u.Data("ledger"), os.DirFS(fixture)))
	return u
}

func (u *user) expectEverCounted(want int64, flags ...string) {
	u.T.Helper()
	question := append([]string{"spend", "--by", "machine", "--days", "3650", "--json"}, flags...)
	got := gjson.Get(u.OK(question...), "rows.0.output").Int()
	if got != want {
		u.T.Errorf("%v: %d tokens, want %d", flags, got, want)
	}
}

// killAtCall kills a refresh as one of its threads makes a system call for the nth time. It reports whether one did.
func (u *user) killAtCall(call string, nth int) bool {
	inject := fmt.Sprintf("inject=%s:signal=KILL:when=%d", call, nth)
	strace := harness.Tool(u.T, "strace")
	result := u.Exec("", strace, "-f", "-o", os.DevNull, "-e", "trace="+call, "-e", inject,
		harness.Executable(u.T), "refresh")
	return result.Code != 0
}

func TestAKilledMigrationScanOrRepairLosesNothing(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(24, 3))
	calls := []struct {
		name string
		most int
	}{{"pwrite64", 40}, {"pwrite64", 120}, {"fsync", 10}, {"unlinkat", 16}, {"renameat", 5}, {"ftruncate", 6}}
	struck := map[string]int{}
	for landed := 0; landed < *kills/2 && !t.Failed(); {
		u := withDayFiles(harness.NewHome(t))
		want := int64(2005)
		for _, phase := range []string{"migration", "scan", "repair"} {
			if phase != "migration" {
				appendTo(u.Home, transcript, reply(phase, time.Now()))
				want += 1000
			}
			if phase == "repair" {
				harness.Must(t, os.Truncate(u.Data("ledger/ledger.db"), 20_000))
			}
			call := calls[random.IntN(len(calls))]
			nth := 1 + random.IntN(call.most)
			if u.killAtCall(call.name, nth) {
				landed++
				struck[phase]++
			}
			u.expectEverCounted(want, "--live")
			u.OK("refresh")
			u.expectEverCounted(want)
			aside, _ := filepath.Glob(u.Data("ledger", "*.damaged"))
			if (len(aside) == 1) != (phase == "repair") || t.Failed() {
				t.Fatalf("in the %s, after a kill at %s %d; set aside: %v", phase, call.name, nth, aside)
			}
		}
	}
	t.Logf("killed in %v", struck)
}

func TestAMigrationOnAFullDiskLosesNothing(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	d := disk.Mount(home)
	u := withDayFiles(home)
	// The disk gets room bit by bit, so that each step of the migration is at some time the one that fails.
	const step, most = 48 << 10, 480 << 10
	u.Write(u.Data("ballast"), string(make([]byte, most)))
	mend := d.Fill()
	for left := int64(most); left >= 0; left -= step {
		harness.Must(t, os.Truncate(u.Data("ballast"), left))
		result := u.Run("refresh")
		if result.Code != 0 {
			harness.Contains(t, result.Stderr, "no space left on device")
		}
		u.expectEverCounted(2005, "--live")
	}
	mend()
	u.OK("refresh")
	u.expectEverCounted(2005)
	aside, _ := filepath.Glob(u.Data("ledger", "*.damaged"))
	if len(aside) > 0 {
		t.Errorf("a full disk was taken for damage: %v", aside)
	}
}

func TestACopyOfTheFolderTakenWhileTheAppWritesOpens(t *testing.T) {
	t.Parallel()
	u := withDayFiles(harness.NewHome(t))
	u.startDaemon()
	u.OK("refresh")
	for round := range 4 {
		appendTo(u.Home, transcript, reply(fmt.Sprint(round), time.Now()))
		// Each file is taken at another moment, with a write of the ledger in between.
		backup := t.TempDir()
		names := []string{"ledger.db", "ledger.db-wal", "ledger.db-shm", "verified-copy.db"}
		refresh := u.Start("refresh")
		for i := range names {
			name := names[(i+round)%len(names)]
			u.Write(filepath.Join(backup, "ledger", name), u.Read(u.Data("ledger", name)))
			if i == 1 {
				refresh.Wait(t)
			}
		}
		restored := *u
		restored.Home = u.With("BRIMLINE_HOME=" + backup)
		want := int64(3005 + 1000*round)
		restored.expectEverCounted(want, "--live")
		restored.OK("refresh")
		restored.expectEverCounted(want)
	}
}
