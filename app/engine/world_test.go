package engine_test

import (
	"context"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"brimline/app/config"
	"brimline/app/engine"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/usage"
	"brimline/cache"
	"brimline/cache/limitstore"
	"brimline/cache/settingsstore"
)

// world is a provider, a real folder and a clock that can jump. Tests use it inside a synctest bubble.
type world struct {
	t      *testing.T
	dir    cache.Dir
	limits limitstore.Store
	jump   atomic.Int64

	mu       sync.Mutex
	signIns  []provider.SignIn
	reply    func(ctx context.Context, token string) (usage.Reading, error)
	sent     []string
	looks    int
	warnings []error
}

func newWorld(t *testing.T) *world {
	w := &world{t: t}
	w.dir = cache.Open(host.Host{Home: t.TempDir()})
	w.limits = limitstore.New(w.dir)
	w.signIn(w.token("a", "~/.acme", "token-a"))
	w.replyWith(used(40, 0), nil)
	return w
}

func (*world) Info() usage.ProviderInfo {
	return usage.ProviderInfo{
		ID:          "acme",
		Handle:      "acme",
		Name:        "Acme",
		OnByDefault: true,
		Windows:     []usage.Window{usage.WindowSession},
	}
}

func (*world) Installed() bool { return true }

func (w *world) SignIns(context.Context, config.Settings) []provider.SignIn {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.looks++
	return slices.Clone(w.signIns)
}

func (w *world) locked(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

func (w *world) signIn(signIns ...provider.SignIn) { w.locked(func() { w.signIns = signIns }) }

func (w *world) replyWith(reading usage.Reading, err error) {
	w.locked(func() { w.reply = func(context.Context, string) (usage.Reading, error) { return reading, err } })
}

func (w *world) token(user, folder, token string) provider.SignIn {
	signIn := withoutToken(user, folder, nil)
	signIn.TokenHash = token
	signIn.Ask = func(ctx context.Context) (usage.Reading, error) {
		w.mu.Lock()
		w.sent = append(w.sent, token)
		reply := w.reply
		w.mu.Unlock()
		return reply(ctx, token)
	}
	return signIn
}

func withoutToken(user, folder string, problem *provider.Problem) provider.SignIn {
	return provider.SignIn{
		Identity: usage.Identity{ID: "acme:" + user, Provider: "acme"},
		Folder:   usage.Folder{Path: folder},
		Problem:  problem,
	}
}

// nameless is a sign-in that is known only by its folder.
func nameless(problem *provider.Problem) provider.SignIn {
	const folder = "~/.acme"
	signIn := withoutToken("", folder, problem)
	signIn.ID = usage.AccountID("acme", folder)
	return signIn
}

func problem(status usage.Status) *provider.Problem {
	return &provider.Problem{Status: status, Message: "Do this."}
}

func used(percent float64, resetsIn time.Duration) usage.Reading {
	l := usage.Limit{Seconds: usage.FiveHours, Percent: &percent}
	if resetsIn != 0 {
		l.ResetsAt = time.Now().Add(resetsIn)
	}
	return usage.Reading{Source: usage.SourceEndpoint, Limits: []usage.Limit{l}}
}

func (w *world) now() time.Time { return time.Now().Round(0).Add(time.Duration(w.jump.Load())) }

// engine stands for a process of its own: engines share nothing but the folder.
func (w *world) engine() *engine.Engine {
	warn := func(err error) { w.locked(func() { w.warnings = append(w.warnings, err) }) }
	return &engine.Engine{
		Providers: provider.Fixed(w),
		Settings:  settingsstore.New(w.dir, usage.Catalog{w.Info()}).Load,
		Store:     w.limits,
		Now:       w.now,
		Warn:      warn,
	}
}

func (w *world) run(e *engine.Engine) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- e.Run(ctx, nil) }()
	w.t.Cleanup(func() { cancel(); w.must(<-done) })
	synctest.Wait()
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) configure(settings string) {
	w.must(os.MkdirAll(w.dir.Path(), 0o700))
	w.must(os.WriteFile(w.dir.Path(settingsstore.File), []byte(settings), 0o600))
}

func (w *world) accounts() []usage.Account {
	w.t.Helper()
	snapshot, err := w.limits.Snapshot()
	w.must(err)
	return snapshot.Accounts
}

const noFigure = -1

// expect checks the stored account of a user.
func (w *world) expect(user string, status usage.Status, percent float64) {
	w.t.Helper()
	for _, a := range w.accounts() {
		if a.ID != "acme:"+user {
			continue
		}
		got := float64(noFigure)
		if len(a.Limits) > 0 {
			got = *a.Limits[0].Percent
		}
		if a.Status != status || got != percent || (status != usage.StatusOK && a.Message == "") {
			w.t.Errorf("%s is %s at %v%% (%q), want %s at %v%%", user, a.Status, got, a.Message, status, percent)
		}
		return
	}
	w.t.Errorf("%s is not stored", user)
}

func (w *world) expectRequests(want int) {
	w.t.Helper()
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.sent) != want {
		w.t.Errorf("%d requests %q, want %d", len(w.sent), w.sent, want)
	}
}

func simulate(t *testing.T, test func(w *world)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) { test(newWorld(t)) })
}
