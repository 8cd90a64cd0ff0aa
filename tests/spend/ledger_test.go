package spend_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"brimline/app/report/spending"
	"brimline/app/usage"
	"brimline/cache"
	"brimline/cli"
	"brimline/tests/harness"
)

func TestTotalsSurviveWhateverHappensToTheFile(t *testing.T) {
	t.Parallel()
	m := newMachine(t, noon)
	a := reply{
		id:     "a",
		output: 1,
	}.String()
	b := reply{
		id:     "b",
		output: 2,
	}.String()
	c := reply{
		id:     "c",
		output: 4,
	}.String()
	e := reply{
		id:     "e",
		output: 8,
	}.String()
	inPlace := func(content string) { harness.Must(t, os.WriteFile(m.Path(transcript), []byte(content), 0o600)) }
	for _, step := range []struct {
		what   string
		change func()
		want   int64
	}{
		{"half a line", func() { m.add(transcript, a+b[:40]) }, 1},
		{"its other half", func() { m.add(transcript, b[40:]) }, 3},
		{"cut short", func() { inPlace(a) }, 3},
		{"rewritten longer, in place", func() { inPlace(strings.Replace(c, "one", "two", 1) + b + a) }, 7},
		{"replaced", func() { m.Write(transcript, e+a+b+c) }, 15},
		{
			"copied to another account",
			func() { m.Write(".claude-work/.claude.json", "{}"); m.Write(".claude-work/projects/x/y.jsonl", a+b) },
			15,
		},
		{"deleted", func() { harness.Must(t, os.RemoveAll(m.Path(".claude/projects"))) }, 15},
	} {
		step.change()
		live := m.total("claude", "--live").Output
		m.scan()
		got := m.total("claude").Output
		if got != step.want || live != step.want {
			t.Fatalf("%s: %d cached and %d live, want %d", step.what, got, live, step.want)
		}
	}
}

func TestOnlyWhatWasAppendedIsRead(t *testing.T) {
	t.Parallel()
	m := newMachine(t, noon)
	filler := strings.Repeat(`{"type":"user"}`+"\n", 20)
	old := reply{id: "old", output: 1, at: "2026-12-25T10:00:00Z"}.String()
	m.add(transcript, filler+old+filler)
	m.scan()

	// A change in the middle shows whether those bytes are read again.
	harness.Must(
		t,
		os.WriteFile(
			m.Path(transcript),
			[]byte(filler+strings.Replace(old, "old", "new", 1)+filler+reply{id: "b", output: 10}.String()),
			0o600,
		),
	)
	m.scanner = nil
	m.scan()
	same(t, m.total("claude").Output, 11)
}

func TestAQuickLookFindsNewWorkAmongManyOldFiles(t *testing.T) {
	t.Parallel()
	m := newMachine(t, noon)
	age := func(name string, by time.Duration) {
		harness.Must(t, os.Chtimes(m.Path(name), m.now.Add(-by), m.now.Add(-by)))
	}
	const cold = ".claude/projects/-old/399.jsonl"
	for i := range 400 {
		name := fmt.Sprintf(".claude/projects/-old/%d.jsonl", i)
		m.add(name, "")
		age(name, time.Duration(i+1)*time.Hour)
	}
	m.add(transcript, "")
	age(transcript, time.Minute)
	age(".claude/projects/-old", 1000*time.Hour)
	m.scan()
	quickLook := func(after time.Duration) int64 {
		m.now = m.now.Add(after)
		_, err := m.tryScan(false)
		harness.Must(t, err)
		return m.total("claude").Output
	}

	m.add(transcript, reply{id: "appended", output: 1}.String())
	m.add(".claude/projects/-new/s/subagents/a.jsonl", reply{id: "new project", output: 10}.String())
	m.add(cold, reply{id: "cold", output: 100}.String())
	same(t, quickLook(5*time.Second), 11)
	same(t, quickLook(time.Minute), 111)
	m.add(".claude/projects/-old/new.jsonl", reply{id: "new session in an old project", output: 1000}.String())
	same(t, quickLook(5*time.Second), 1111)
}

func TestAHookOrStatusLineNamesALogThatHasLongBeenQuiet(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"hook claude", "statusline"} {
		m := newMachine(t, noon)
		for i := range 300 {
			name := fmt.Sprintf(".claude/projects/-secret-client/%d.jsonl", i)
			at := m.now.Add(-time.Duration(i+24) * time.Hour)
			m.add(name, "")
			harness.Must(t, os.Chtimes(m.Path(name), at, at))
		}
		harness.Must(
			t,
			os.Chtimes(m.Path(".claude/projects/-secret-client"), m.now.Add(-time.Hour), m.now.Add(-time.Hour)),
		)
		m.scan()
		writer, err := m.app(cli.Streams{}).Dir.Take(cache.RoleWriter)
		harness.Must(t, err)
		t.Cleanup(writer.Release)
		const cold = ".claude/projects/-secret-client/299.jsonl"
		m.add(cold, reply{id: "cold", output: 100}.String())
		m.Pipe(
			fmt.Sprintf(
				`{"session_id":"s","hook_event_name":"PreToolUse","tool_name":"Read","transcript_path":%q}`,
				m.Path(cold),
			),
			strings.Fields(command)...)
		harness.Lacks(t, fmt.Sprint(filesIn(t, m.Data("named"))), "secret-client")
		_, err = m.tryScan(false)
		harness.Must(t, err)
		same(t, m.total("claude").Output, 100)
	}
}

func TestRepliesAreReportedOnceWithWhatTheyAdded(t *testing.T) {
	t.Parallel()
	m := newMachine(t, noon)
	weights := func(update usage.LogUpdate) (all []string) {
		for _, r := range update.Replies {
			all = append(all, fmt.Sprintf("%.2f", r.Weight))
		}
		return all
	}
	m.add(
		transcript,
		reply{id: "old", output: 9, at: "2027-01-02T10:00:00Z"}.String()+reply{id: "a", output: 10_000}.String(),
	)
	same(t, weights(m.scan()), []string{"0.20"})
	m.add(
		transcript,
		reply{
			id:     "a",
			output: 15_000,
		}.String()+reply{
			id:     "b",
			model:  "claude-new-9",
			output: 50_000,
			at:     "2027-01-02T11:55:00Z",
		}.String(),
	)
	same(t, weights(m.scan()), []string{"0.10", "1.00"})
	m.forgetCursors()
	same(t, weights(m.scan()), nil)
}

func TestADamagedLedgerIsKeptNamedAndCountedAgain(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(string) string{
		"cut":     func(content string) string { return content[:len(content)/2] },
		"emptied": func(string) string { return "" },
		"changed": func(content string) string { return strings.ReplaceAll(content, "shop", "chop") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t, noon)
			m.add(transcript, reply{id: "a", output: 1}.String())
			m.scan()
			damaged := damage(m.Read(m.Data(databaseFile)))
			m.Write(m.Data(databaseFile), damaged)
			harness.Contains(t, m.run(0, "spend", "--live").Stdout, "ledger.db is damaged")
			same(t, m.total("claude", "--live").Output, 1)

			m.add(transcript, reply{id: "b", output: 10}.String())
			m.scan()
			same(t, m.total("claude").Output, 11)
			same(t, m.Read(m.Data("ledger/ledger.db.1.damaged")), damaged)
			harness.Contains(t, m.run(0, "spend").Stdout, "ledger.db.1.damaged")
		})
	}
}

func TestWhatIsDeletedIsRebuilt(t *testing.T) {
	t.Parallel()
	m := newMachine(t, noon)
	m.add(transcript, reply{id: "a", output: 1}.String())
	m.scan()
	for _, name := range []string{databaseFile, "ledger", "spend"} {
		harness.Must(t, os.RemoveAll(m.Data(name)))
		m.scan()
		same(t, m.total("claude").Output, 1)
		same(t, len(m.requests()), 1)
	}
	m.Write(m.Data("spend/sessions.json"), "{broken")
	same(t, m.activity().TotalTokens, 1)
}

func TestADatabaseThatIsDeletedOrGoesBackIsRestoredFromTheCopy(t *testing.T) {
	t.Parallel()
	m := newMachine(t, noon)
	m.add(transcript, reply{id: "a", output: 1}.String())
	m.scan()
	backup := m.Read(m.Data(databaseFile))
	m.add(transcript, reply{id: "b", output: 10}.String())
	m.now = m.now.Add(25 * time.Hour)
	m.scan()
	harness.Must(t, os.Remove(m.Path(transcript)))

	m.Write(m.Data(databaseFile), backup)
	m.scan()
	same(t, m.total("claude").Output, 11)

	m.execute(`PRAGMA user_version = 2097154`)
	m.scan()
	same(t, m.total("claude").Output, 11)

	harness.Must(t, os.Remove(m.Data(databaseFile)))
	m.scan()
	same(t, m.total("claude").Output, 11)
	harness.Contains(t, m.run(0, "spend").Stdout, "was missing", "may be too low")
}

func TestANewerLedgerIsRefusedAndLeftAlone(t *testing.T) {
	t.Parallel()
	m := newMachine(t, noon)
	m.add(transcript, reply{id: "a", output: 1}.String())
	m.scan()
	m.execute(`PRAGMA user_version = 3`)
	newer := m.Read(m.Data(databaseFile))
	m.add(transcript, reply{id: "b", output: 1}.String())
	_, err := m.tryScan(true)
	harness.Contains(t, fmt.Sprint(err), "newer Brimline")
	harness.Contains(t, m.run(4, "spend", "--days", "60").Stderr, "newer Brimline")
	same(t, m.Read(m.Data(databaseFile)), newer)
}

func TestBadLinesAreSkippedAndCounted(t *testing.T) {
	t.Parallel()
	m := newMachine(t, noon)
	bad := []string{
		"not json\n",
		"\x00\x00\xff\n",
		"{}\n",
		"[1]\n",
		reply{id: "cut", output: 5}.String()[:90] + "\n",
		reply{
			id:     "negative",
			output: -5,
		}.String(),
		reply{id: "absurd", output: 1e14}.String(),
		reply{id: "undated", output: 5, at: "soon"}.String(),
		reply{id: "too long", output: 5, usage: `"pad":"` + strings.Repeat("x", 64<<20) + `",`}.String(),
	}
	long := reply{id: "long", output: 10, usage: `"pad":"` + strings.Repeat(`\"`, 1<<20) + `",`}.String()
	m.add(
		transcript,
		strings.Join(bad, "")+long+"\n"+strings.Replace(
			reply{id: "crlf", output: 1}.String(),
			"\n",
			"\r\n",
			1,
		)+`{"half`,
	)
	harness.Must(t, os.Symlink("..", m.Path(".claude/projects/-work-shop/loop")))
	m.Write(".codex/sessions/a.jsonl.zst", "not zstd")
	m.scan()
	same(t, m.total("claude").Output, 11)
	same(t, m.spend().SkippedLines, len(bad)+2)
}

func TestAnUnreadableFolderIsNamedWithoutTheProjectsPath(t *testing.T) {
	t.Parallel()
	m := newMachine(t, noon)
	m.add(transcript, reply{id: "a", output: 1}.String())
	// A link to itself is unreadable even to root.
	harness.Must(t, os.Symlink("-home-secret-client-vault", m.Path(".claude/projects/-home-secret-client-vault")))
	m.scan()
	same(
		t,
		m.spend().Warnings,
		[]string{
			"cannot read ~/.claude/projects/*vault (too many levels of symbolic links), so its tokens are not counted",
		},
	)
	same(t, m.total("claude").Output, 1)
}

func TestAProviderThatIsOffIsNeitherReadNorShown(t *testing.T) {
	t.Parallel()
	m := newMachine(t, samplesNow)
	m.copySamples("gemini/tmp", ".gemini/tmp")
	m.Configure("{}")
	m.scan()
	for name := range filesIn(t, m.Data()) {
		harness.Lacks(t, name, "ledger/")
	}

	m.Configure(allOn)
	m.scan()
	m.Configure("{}")
	for _, flags := range [][]string{{"spend", "--by", "model"}, {"spend", "--live"}, {"activity"}} {
		harness.Lacks(t, strings.ToLower(m.run(0, append(flags, "--json")...).Stdout), "gemini", "23650")
	}
	m.Configure(allOn)
	same(t, m.tokensBy(spending.ByProject), map[string]int64{"gemini storefront": 23650})
}
