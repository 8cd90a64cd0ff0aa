package spend_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"brimline/app/report/spending"
	"brimline/app/spend"
	"brimline/tests/harness"
)

// truth is what the generator recorded as it invented each request.
type truth struct {
	Daily   []served `json:"daily"`
	Buckets []served `json:"price_buckets"`
}

type served struct {
	Provider, Model, Day, Tier string
	PromptOver                 int64 `json:"prompt_over"`
	Requests, Input, Output    int64
	CacheRead                  int64 `json:"cache_read"`
	CacheWrite                 int64 `json:"cache_write"`
	CacheWrite1h               int64 `json:"cache_write_1h"`
}

// dollars prices a bucket from the makers' list prices, without the product's code or table.
func (b served) dollars() float64 {
	rates := map[string]struct {
		input, read, write, hour, output float64
		longOver                         int64
	}{
		"claude-opus-5-6":           {4, 0.2, 5, 8, 20, 0},
		"claude-opus-5-5":           {4, 0.2, 5, 8, 20, 0},
		"claude-opus-5":             {5, 0.5, 6.25, 10, 25, 0},
		"claude-sonnet-5":           {2, 0.2, 2.5, 4, 10, 0},
		"claude-sonnet-5-5":         {2, 0.1, 2.5, 4, 10, 0},
		"claude-haiku-4-5-20251001": {1, 0.1, 1.25, 2, 5, 0},
		"gpt-6-sol":                 {2, 0.2, 2.5, 0, 10, 272_000}, "gpt-6.1-sol": {2, 0.1, 2.5, 0, 10, 272_000},
		"gpt-6-astra": {10, 1, 12.5, 0, 50, 272_000}, "gpt-5.6-terra": {2, 0.2, 2.5, 0, 12, 272_000},
		"gemini-3.1-pro-preview": {2, 0.2, 0, 0, 12, 200_000},
		"gemini-3.5-flash":       {1.5, 0.15, 0, 0, 9, 0},
		"gemini-3.8-flash":       {1.5, 0.15, 0, 0, 7.5, 0},
	}[b.Model]
	in := float64(b.Input)*rates.input + float64(b.CacheRead)*rates.read + float64(b.CacheWrite)*rates.write + float64(
		b.CacheWrite1h,
	)*rates.hour
	out := float64(b.Output) * rates.output
	if rates.longOver > 0 && b.PromptOver >= rates.longOver {
		in *= 2
		out *= 1.5
	}
	usd := (in + out) / 1e6
	if b.Tier != "standard" {
		usd *= 2
	}
	if b.Model == "gemini-3.8-flash" && b.Day < "2027-01-01" {
		usd /= 2
	}
	return usd
}

func (want truth) check(t *testing.T, rows []spending.SpendRow) {
	t.Helper()
	got := map[spending.RowKeys]spend.Total{}
	daily := map[spending.RowKeys]spend.Total{}
	usd := map[spending.RowKeys]float64{}
	for _, b := range want.Daily {
		daily[spending.RowKeys{Provider: b.Provider, Day: b.Day, Model: b.Model}] = spend.Total{
			Requests: b.Requests,
			Tokens: spend.Tokens{
				Input:        b.Input,
				CacheRead:    b.CacheRead,
				CacheWrite:   b.CacheWrite,
				CacheWrite1h: b.CacheWrite1h,
				Output:       b.Output,
			},
		}
	}
	for _, b := range want.Buckets {
		usd[spending.RowKeys{Provider: b.Provider, Day: b.Day, Model: b.Model}] += b.dollars()
	}
	for _, row := range rows {
		got[row.RowKeys] = spend.Total{Requests: row.Requests, Tokens: row.Tokens}
		if math.Abs(row.USD()-usd[row.RowKeys]) > 1e-5 {
			t.Errorf("%v: $%f, want $%f", row.RowKeys, row.USD(), usd[row.RowKeys])
		}
	}
	same(t, got, daily)
}

func TestGeneratedLogs(t *testing.T) {
	t.Parallel()
	generator := filepath.Join(t.TempDir(), "gencorpus")
	if out, err := exec.Command("go", "build", "-o", generator, "brimline/scripts/gencorpus").
		CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	generate := func(m *machine, seed, megabytes, days int) truth {
		harness.Must(m.T, os.RemoveAll(m.Dir)) // the generator takes only an empty folder
		harness.Must(m.T, os.Mkdir(m.Dir, 0o700))
		result := m.Exec("", generator, "-home", m.Dir, "-seed", fmt.Sprint(seed), "-mb", fmt.Sprint(megabytes),
			"-days", fmt.Sprint(days), "-now", m.now.Format(time.RFC3339))
		same(m.T, result.Stderr, "")
		m.Configure(allOn)
		return harness.Decode[truth](m.T, m.Read("truth.json"))
	}
	for seed := 1; seed <= 3; seed++ {
		t.Run(fmt.Sprint("totals equal the truth, seed ", seed), func(t *testing.T) {
			t.Parallel()
			m := newMachine(t, noon)
			checkTotals(t, m, generate(m, seed, 30, 45))
		})
		t.Run(fmt.Sprint("pieces give the ledger of one scan, seed ", seed), func(t *testing.T) {
			t.Parallel()
			m := newMachine(t, noon)
			generate(m, 10+seed, 6, 4)
			checkPieces(t, m, rand.New(rand.NewPCG(uint64(seed), 0)))
		})
	}
	t.Run("killed scans lose and double nothing", func(t *testing.T) {
		t.Parallel()
		m := newMachine(t, time.Now().UTC().Format(time.RFC3339))
		checkKills(t, m, generate(m, 4, 30, 20))
	})
}

func checkTotals(t *testing.T, m *machine, want truth) {
	flags := []string{"--by", "day,model", "--days", "60"}
	want.check(t, m.spend(append(flags, "--live")...).Rows)
	same(t, slices.Collect(maps.Keys(filesIn(t, m.Data()))), []string{"config.json"})

	live := m.spend("--live", "--by", "day,model,project,account")
	m.scan()
	want.check(t, m.spend(flags...).Rows)
	same(t, m.spend("--by", "day,model,project,account").Total.Tokens, live.Total.Tokens)
	same(t, len(m.spend("--by", "day,model,project,account").Rows), len(live.Rows))

	stored := filesIn(t, m.Data())
	stored["spend"] = m.run(0, "spend", "--by", "project").Stdout
	stored["activity"] = m.run(
		0,
		"activity",
		"--json",
	).Stdout
	for name, content := range stored {
		harness.Lacks(t, name+content, "CANARY-PROMPT", "secret-client", m.Dir)
	}
}

// checkPieces replays the logs in another home, cut at any byte, with restarts and lost cursors in between.
func checkPieces(t *testing.T, whole *machine, random *rand.Rand) {
	unwritten := filesIn(t, whole.Dir)
	whole.scan()
	m := newMachine(t, noon)
	const rounds = 8
	for round := range rounds {
		for _, name := range slices.Sorted(maps.Keys(unwritten)) {
			rest := unwritten[name]
			cut := random.IntN(len(rest)/2 + 1)
			if round == rounds-1 || !strings.Contains(name, ".json") {
				cut = len(rest)
			} else if random.IntN(3) == 0 {
				continue
			}
			if !strings.HasPrefix(name, ".local") {
				m.add(name, rest[:cut])
			}
			unwritten[name] = rest[cut:]
		}
		switch random.IntN(5) {
		case 0:
			m.forgetCursors()
		case 1, 2:
			m.scanner = nil
		}
		_, err := m.tryScan(round == rounds-1 || random.IntN(2) == 0)
		harness.Must(t, err)
	}
	want := whole.requests()
	if len(want) == 0 || !slices.Equal(m.requests(), want) {
		t.Error("the requests differ")
	}
	same(t, m.spend("--by", "day,model,project"), whole.spend("--by", "day,model,project"))
	same(t, m.activity(), whole.activity())
}

func checkKills(t *testing.T, m *machine, want truth) {
	// A kill counts only if it came after the write-ahead log was begun, and before the summary was written.
	logged := func() bool {
		info, err := os.Stat(m.Data(databaseFile + "-wal"))
		return err == nil && info.Size() > 0
	}
	for attempt, interrupted := 0, 0; interrupted < 3; attempt++ {
		if attempt == 200 {
			t.Fatalf("only %d of %d kills landed while requests were being stored", interrupted, attempt)
		}
		harness.Must(t, errors.Join(os.RemoveAll(m.Data("ledger")), os.RemoveAll(m.Data("spend"))))
		refresh := m.Start("refresh")
		for !logged() && !refresh.Exited() {
			time.Sleep(100 * time.Microsecond)
		}
		refresh.Signal(syscall.SIGKILL)
		killed := refresh.Wait(t) == -1
		if _, err := os.Stat(m.Data("spend", "overview.json")); killed && err != nil {
			interrupted++
			want.check(
				t,
				harness.Decode[spending.Spend](t, m.OK("spend", "--live", "--json", "--by", "day,model")).Rows,
			)
		}
	}
	m.Run("refresh")
	answer := harness.Decode[spending.Spend](t, m.OK("spend", "--json", "--by", "day,model"))
	want.check(t, answer.Rows)
	same(t, answer.Warnings, []string{})
}

// Nine thousand logs are stored in several batches. Each repeats a reply of a log in another batch, as a resumed
// session
// does.
func TestAScanInSeveralBatchesCountsEachReplyOnce(t *testing.T) {
	t.Parallel()
	harness.Slow(t, "it scans large logs")
	const logs = 9000
	m := newMachine(t, "2027-01-02T02:00:00Z")
	line := func(i int, output int64) string {
		stamp := m.now.Add(-time.Duration(logs-i) * time.Minute).Format(time.RFC3339)
		return reply{id: fmt.Sprint("msg", i), session: fmt.Sprint("s", i), at: stamp, output: output}.String()
	}
	for i := range logs {
		m.add(fmt.Sprintf(".claude/projects/p%d/s%d.jsonl", i%30, i), line(i, 100)+line((i+logs/2)%logs, 7))
	}
	live := m.total("claude", "--live")
	m.scan()
	for _, total := range []spend.Total{live, m.total("claude")} {
		same(t, [2]int64{total.Requests, total.Output}, [2]int64{logs, logs * 100})
	}
}
