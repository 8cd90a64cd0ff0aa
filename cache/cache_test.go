package cache_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/usage"
	"brimline/cache"
	"brimline/cache/limitstore"
	"brimline/cache/settingsstore"
	"brimline/tests/harness"
)

var oneProvider = usage.Catalog{{ID: "claude", OnByDefault: true}}

func scratchDir(t *testing.T) cache.Dir { return cache.Open(host.Host{Home: t.TempDir()}) }

func plant(t *testing.T, f cache.Dir, name, content string) {
	t.Helper()
	harness.Must(t, os.MkdirAll(filepath.Dir(f.Path(name)), 0o700))
	harness.Must(t, os.WriteFile(f.Path(name), []byte(content), 0o600))
}

func TestFolderIsFoundFromHomeAlone(t *testing.T) {
	for want, h := range map[string]host.Host{
		"/h/Library/Application Support/Brimline": {OS: "darwin", Home: "/h"},
		"/h/.local/share/brimline":                {OS: "linux", Home: "/h", Environ: []string{"XDG_DATA_HOME=/x"}},
		"/h/elsewhere": {
			OS:      "linux",
			Home:    "/h",
			Environ: []string{"BRIMLINE_HOME=~/elsewhere"},
		},
	} {
		got := cache.Open(h).Path()
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestADamagedSnapshotIsNamedAndCanBeRebuilt(t *testing.T) {
	for _, content := range []string{
		"", `{"version":1,"accounts":[{"id":`, "<html>", "null", `{"accounts":[]}`, `{"version":1,"accounts":3}`,
	} {
		f := scratchDir(t)
		plant(t, f, limitstore.SnapshotFile, content)
		if _, err := limitstore.New(f).
			Snapshot(); !errors.Is(err, cache.ErrDamaged) ||
			!strings.Contains(err.Error(), "usage.json") {
			t.Errorf("%q: got %v", content, err)
		}
		if snapshot, err := limitstore.New(f).ResumeSnapshot(); err != nil || len(snapshot.Accounts) != 0 {
			t.Errorf("%q: resumed with %+v, %v", content, snapshot, err)
		}
	}
}

func TestANewerSnapshotIsLeftAlone(t *testing.T) {
	const newer = `{"version":2,"accounts":"another shape"}`
	f := scratchDir(t)
	plant(t, f, limitstore.SnapshotFile, newer)
	_, resumeErr := limitstore.New(f).ResumeSnapshot()
	saveErr := limitstore.New(f).SaveSnapshot(usage.Snapshot{})
	after, _ := os.ReadFile(f.Path(limitstore.SnapshotFile))
	if !errors.Is(resumeErr, cache.ErrNewer) || !errors.Is(saveErr, cache.ErrNewer) ||
		string(after) != newer {
		t.Errorf("resume: %v; save: %v; file: %s", resumeErr, saveErr, after)
	}
}

func TestFiftyReadersNeverSeeATornSnapshot(t *testing.T) {
	f := scratchDir(t)
	snapshotOf := func(n int) usage.Snapshot {
		return usage.Snapshot{UpdatedAt: time.Unix(int64(n), 0), Accounts: make([]usage.Account, n)}
	}
	harness.Must(t, limitstore.New(f).SaveSnapshot(snapshotOf(0)))
	const last = 30
	var readers sync.WaitGroup
	for range 50 {
		readers.Go(func() {
			for seen := 0; seen < last; time.Sleep(time.Millisecond) {
				s, err := limitstore.New(f).Snapshot()
				seen = len(s.Accounts)
				if err != nil || int64(seen) != s.UpdatedAt.Unix() {
					t.Errorf("%d accounts at %v, %v", seen, s.UpdatedAt, err)
					return
				}
			}
		})
	}
	for n := range last + 1 {
		harness.Must(t, limitstore.New(f).SaveSnapshot(snapshotOf(n)))
	}
	readers.Wait()
}

func TestConcurrentSavesKeepEachOthersSettingsAndFollowALink(t *testing.T) {
	f := scratchDir(t)
	plant(t, f, "dotfiles/brimline.json", "{} // mine\n")
	harness.Must(t, os.Symlink("dotfiles/brimline.json", f.Path(settingsstore.File)))
	var savers sync.WaitGroup
	for id := range strings.FieldsSeq("a b c d e f") {
		savers.Go(func() {
			if err := settingsstore.New(f, oneProvider).
				Change(config.Change{Key: []string{"accounts", id, "hidden"}, Value: true}); err != nil {
				t.Error(err)
			}
		})
	}
	savers.Wait()
	settings, err := settingsstore.New(f, oneProvider).Load()
	link, _ := os.Lstat(f.Path(settingsstore.File))
	if err != nil || len(settings.Accounts) != 6 || link.Mode()&fs.ModeSymlink == 0 {
		t.Errorf("%d accounts, mode %v, %v", len(settings.Accounts), link.Mode(), err)
	}
}

func TestOneProcessAtATimeHasARole(t *testing.T) {
	f := scratchDir(t)
	if f.Taken(cache.RoleWriter) {
		t.Error("taken before anyone asked")
	}
	lock, err := f.Take(cache.RoleWriter)
	harness.Must(t, err)
	defer lock.Release()
	if _, err := f.Take(cache.RoleWriter); !errors.Is(err, cache.ErrTaken) || !f.Taken(cache.RoleWriter) ||
		!lock.Valid() {
		t.Errorf("a second claim got %v", err)
	}
	harness.Must(t, os.RemoveAll(f.Path()))
	if lock.Valid() {
		t.Error("still valid after its folder was deleted")
	}
}

func TestHistoryKeepsNinetyDaysWhateverTheClockSays(t *testing.T) {
	f := scratchDir(t)
	today := time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	for daysAgo := range 95 {
		harness.Must(
			t,
			limitstore.New(f).
				RecordHistory("claude:a", []usage.Limit{
					{Percent: new(float64(daysAgo)), ReadAt: today.AddDate(0, 0, -daysAgo)},
				}),
		)
	}
	limitstore.New(f).Tidy(today.AddDate(5, 0, 0))
	history, err := limitstore.New(f).History("claude:a", today.AddDate(-1, 0, 0), today)
	harness.Must(t, err)
	got := history.Series[0].Percent
	if len(got) != 91 || got[0] != 90 {
		t.Errorf("kept %v", got)
	}
}

func TestASaveKeepsTheSettingsFilesLinksAndRespectsItsMode(t *testing.T) {
	for kind, link := range map[string]func(target, name string) error{"hard": os.Link, "symbolic": os.Symlink} {
		f := scratchDir(t)
		other := f.Path("dotfile")
		store := settingsstore.New(f, oneProvider)
		plant(t, f, "dotfile", `{"main": "a long name"}`)
		harness.Must(t, os.Chmod(other, 0o640))
		harness.Must(t, link(other, f.Path(settingsstore.File)))
		for _, name := range []string{"short", "a much longer name"} {
			harness.Must(t, store.Change(config.Change{Key: []string{"main"}, Value: name}))
			data, _ := os.ReadFile(other)
			info, _ := os.Stat(other)
			if string(data) != `{"main": "`+name+`"}` || info.Mode() != 0o640 {
				t.Errorf("through a %s link: %s, %v", kind, data, info.Mode())
			}
		}
		harness.Must(t, os.Chmod(other, 0o400))
		err := store.Change(config.Change{Key: []string{"main"}, Value: "refused"})
		data, _ := os.ReadFile(other)
		if err == nil || !strings.Contains(err.Error(), "read-only") ||
			strings.Contains(string(data), "refused") {
			t.Errorf("a read-only file became %s: %v", data, err)
		}
	}
}

func TestHistoryKeepsTheLastReadingOfAMinute(t *testing.T) {
	store := limitstore.New(scratchDir(t))
	minute := time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	for _, second := range []time.Duration{5, 70, 40, 20, 110} {
		harness.Must(
			t,
			store.RecordHistory(
				"claude:a",
				[]usage.Limit{{Percent: new(float64(second)), ReadAt: minute.Add(second * time.Second)}},
			),
		)
	}
	history, err := store.History("claude:a", minute, minute)
	got := history.Series[0].Percent
	if err != nil || len(got) != 3 || got[0] != 5 || got[1] != 40 || got[2] != 110 { // The day's first stays too.
		t.Errorf("kept %v, %v", got, err)
	}
}
