// Package formats_test keeps later versions able to open what version 1 stored.
//
// Brimline itself wrote testdata/v1, with the home folder then renamed to
// /home/dev. Never rewrite those files: a new version of a format gets a folder beside it.
package formats_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"brimline/app/engine/quota"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/setup/connect"
	"brimline/app/setup/doctor"
	"brimline/app/usage"
	"brimline/cache/guardstore"
	"brimline/cli"
	"brimline/providers"
	"brimline/tests/harness"
)

const (
	fixture = "testdata/v1"
	dev     = "claude:ade7166876f1"
	bob     = "chatgpt:e3453efb91f0"
)

// now is 47 seconds after the fixture was written.
var now = time.Date(2027, 1, 2, 8, 41, 0, 0, time.UTC)

func open(t *testing.T) *cli.App {
	data := t.TempDir()
	harness.Must(t, os.CopyFS(data, os.DirFS(fixture)))
	h := host.Host{
		OS:      "linux",
		Home:    t.TempDir(),
		Environ: []string{"BRIMLINE_HOME=" + data},
		Now:     func() time.Time { return now },
	}
	return cli.New(h, providers.All, cli.Streams{})
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	diff := cmp.Diff(want, got)
	if diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// read turns a reader's error into a failure of the test.
func read[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestCommandsAnswerFromVersion1(t *testing.T) {
	for command, values := range map[string]map[string]string{
		"accounts": {
			"accounts.#.id": `["` + dev + `","` + bob + `"]`, "accounts.#.status": `["ok","unavailable"]`,
			"accounts.0.email": "dev@example.com", "accounts.0.plan": "Max 5x", "accounts.0.source": "~/.claude",
			"accounts.0.limits.#.percent": "[92,10]", "accounts.0.limits.#.kind": `["session","weekly"]`,
			"accounts.0.limits.0.resets_in_seconds": "7200", "accounts.0.stale": "false",
		},
		"spend": {
			"total.tokens.today":   "1000",
			"total.tokens.month":   "2000",
			"total.apiValue.month": "0.04",
		},
		"spend --by day --days 60": {"rows.#.output": "[1000,1000]", `rows.#(day=="2026-12-31").apiValueUSD`: "0.02"},
		"activity": {
			"sessions.#.project": `["shop"]`,
			"sessions.0.model":   "claude-opus-5-5",
			"totalTokens":        "1000",
		},
		"guard status": {
			"armed":        "true",
			"state":        "PAUSE",
			"pause_reason": "five_hour",
			"resume_at":    "2027-01-02T10:42:00Z",
		},
	} {
		var out, errs strings.Builder
		a := open(t)
		a.Streams = cli.Streams{Out: &out, Err: &errs}
		code := a.Execute(append(strings.Fields(command), "--json"))
		if code != 0 || errs.Len() > 0 {
			t.Fatalf("%s: exit %d: %s", command, code, &errs)
		}
		for path, want := range values {
			got := gjson.Get(out.String(), path).String()
			if got != want {
				t.Errorf("%s: %s is %s, want %s", command, path, got, want)
			}
		}
	}
}

func TestTheEnginesFilesOfVersion1(t *testing.T) {
	f := open(t)
	settings := read(f.Settings.Load())
	same(t, []any{settings.RefreshMinutes, settings.Providers["chatgpt"]}, []any{10.0, true})
	same(t, read(f.Limits.Alerts()).Windows[dev+" 5h"].Level, 80)
	same(t, read(f.Limits.History(dev, now, now)).Series[0], usage.Series{
		Seconds: usage.FiveHours,
		Times:   []int64{now.Unix() - 47},
		Percent: []float64{92},
		Resets:  []int64{now.Add(2 * time.Hour).Unix()},
	})
	harness.Must(t, f.Limits.UpdateBudgets(func(b *quota.All) { same(t, b.Accounts[bob].SilenceSeconds, 300) }))

	readings := f.Limits.TakePassiveReadings()
	same(t, []any{len(readings), readings[0].AccountID, *readings[0].Limits[0].Percent}, []any{1, dev, 93.0})
	harness.Must(
		t,
		f.Limits.RecordStatusLine(
			provider.StatusLine{Reading: readings[0], Session: "a", Marker: usage.ShortHash("1")},
			now,
		),
	)
	same(t, len(f.Limits.TakePassiveReadings()), 0) // the stored marker shows that reply to be old
}

func TestTheSpendFilesOfVersion1(t *testing.T) {
	f := open(t)
	overview, _, err := f.Ledger.SpendOverview()
	same(t, read(overview, err).Rows[1].Sum(), 1000)
	detail, _, err := f.Ledger.SpendDetail()
	same(t, read(detail, err)[0].Project, "shop")
	sessions, _, err := f.Ledger.SpendSessions()
	same(t, read(sessions, err)[0].Session, "s-010208")
	prices := read(f.Ledger.Prices())
	same(
		t,
		[]float64{prices.User.Models["claude-opus-5-5"][0].Output, prices.Fetched.Models["claude-new-9"][0].Output},
		[]float64{20, 10},
	)
}

func TestTheGuardsAndTheRemainingFilesOfVersion1(t *testing.T) {
	f := open(t)
	same(t, read(f.Guard.Pauses())[0].End, now.Add(121*time.Minute))
	checkpoint := read(f.Guard.Checkpoints("", 1))[0]
	same(t, append(checkpoint.Done, checkpoint.Next), []string{"Ported the cart tests", "Port the checkout tests"})
	same(t, f.Guard.MarkOnce("warning", now), false)
	same(t, f.Guard.HookRanAt("claude").IsZero(), false)

	same(t, len(f.Guard.HeldCalls()), 0)
	waiting := flock.New(read(filepath.Glob(f.Dir.Path(guardstore.HeldDir, "*")))[0])
	harness.Must(t, waiting.Lock())
	defer func() { _ = waiting.Close() }()
	same(t, f.Guard.HeldCalls()[0].Account, dev)

	same(t, read(f.PageChoices()).HideAddresses, true)
	same(t, read(connect.RecordFile(f.Dir).Load()).Files["/home/dev/.claude/settings.json"].Created, true)
	harness.Must(t, doctor.ReleaseFile(f.Dir).Update(func(c *doctor.ReleaseCheck) { same(t, c.Latest, "v1.0.0") }))
}
