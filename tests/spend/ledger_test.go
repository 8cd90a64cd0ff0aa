package spend_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"brimline/app/report"
	"brimline/app/usage"
	"brimline/tests/harness"
)

func TestTotalsSurviveWhateverHappensToTheFile(t *testing.T) {
	t.Parallel()
	d := newDesk(t, noon)
	a, b, c, e := reply{id: "a", output: 1}.String(), reply{id: "b", output: 2}.String(), reply{id: "c", output: 4}.String(), reply{id: "e", output: 8}.String()
	inPlace := func(content string) { harness.Must(t, os.WriteFile(d.Path(transcript), []byte(content), 0o600)) }
	for _, step := range []struct {
		what   string
		change func()
		want   int64
	}{
		{"half a line", func() { d.add(transcript, a+b[:40]) }, 1},
		{"its other half", func() { d.add(transcript, b[40:]) }, 3},
		{"cut short", func() { inPlace(a) }, 3},
		{"rewritten longer, in place", func() { inPlace(strings.Replace(c, "one", "two", 1) + b + a) }, 7},
		{"replaced", func() { d.Write(transcript, e+a+b+c) }, 15},
		{"copied to another account", func() { d.Write(".claude-work/.claude.json", "{}"); d.Write(".claude-work/projects/x/y.jsonl", a+b) }, 15},
		{"deleted", func() { harness.Must(t, os.RemoveAll(d.Path(".claude/projects"))) }, 15},
	} {
		step.change()
		live := d.total("claude", "--live").Output
		d.scan()
		if got := d.total("claude").Output; got != step.want || live != step.want {
			t.Fatalf("%s: %d cached and %d live, want %d", step.what, got, live, step.want)
		}
	}
}

func TestOnlyWhatWasAppendedIsReadAndOnlyItsDayIsWritten(t *testing.T) {
	t.Parallel()
	d := newDesk(t, noon)
	filler := strings.Repeat(`{"type":"user"}`+"\n", 20)
	old := reply{id: "old", output: 1, at: "2026-12-25T10:00:00Z"}.String()
	d.add(transcript, filler+old+filler)
	d.scan()
	before, err := os.Stat(d.Data("ledger/2026-12-25.day"))
	harness.Must(t, err)

	// A change in the middle shows whether those bytes are read again.
	harness.Must(t, os.WriteFile(d.Path(transcript), []byte(filler+strings.Replace(old, "old", "new", 1)+filler+reply{id: "b", output: 10}.String()), 0o600))
	d.keeper = nil
	d.scan()
	same(t, d.total("claude").Output, 11)
	after, err := os.Stat(d.Data("ledger/2026-12-25.day"))
	harness.Must(t, err)
	same(t, os.SameFile(before, after), true)
}

func TestAQuickLookFindsNewWorkAmongManyOldFiles(t *testing.T) {
	t.Parallel()
	d := newDesk(t, noon)
	age := func(name string, by time.Duration) {
		harness.Must(t, os.Chtimes(d.Path(name), d.now.Add(-by), d.now.Add(-by)))
	}
	const cold = ".claude/projects/-old/399.jsonl"
	for i := range 400 {
		name := fmt.Sprintf(".claude/projects/-old/%d.jsonl", i)
		d.add(name, "")
		age(name, time.Duration(i+1)*time.Hour)
	}
	d.add(transcript, "")
	age(transcript, time.Minute)
	age(".claude/projects/-old", 1000*time.Hour)
	d.scan()
	quickLook := func(after time.Duration) int64 {
		d.now = d.now.Add(after)
		_, err := d.tryScan(false)
		harness.Must(t, err)
		return d.total("claude").Output
	}

	d.add(transcript, reply{id: "appended", output: 1}.String())
	d.add(".claude/projects/-new/s/subagents/a.jsonl", reply{id: "new project", output: 10}.String())
	d.add(cold, reply{id: "cold", output: 100}.String())
	same(t, quickLook(5*time.Second), 11)
	same(t, quickLook(time.Minute), 111)
	d.add(".claude/projects/-old/new.jsonl", reply{id: "new session in an old project", output: 1000}.String())
	same(t, quickLook(5*time.Second), 1111)
}

func TestRepliesAreReportedOnceWithWhatTheyAdded(t *testing.T) {
	t.Parallel()
	d := newDesk(t, noon)
	weights := func(news usage.LogUpdate) (all []string) {
		for _, r := range news.Replies {
			all = append(all, fmt.Sprintf("%.2f", r.Weight))
		}
		return all
	}
	d.add(transcript, reply{id: "old", output: 9, at: "2027-01-02T10:00:00Z"}.String()+reply{id: "a", output: 10_000}.String())
	same(t, weights(d.scan()), []string{"0.20"})
	d.add(transcript, reply{id: "a", output: 15_000}.String()+reply{id: "b", model: "claude-new-9", output: 50_000, at: "2027-01-02T11:55:00Z"}.String())
	same(t, weights(d.scan()), []string{"0.10", "1.00"})
	harness.Must(t, os.RemoveAll(d.Data("ledger/cursors")))
	d.keeper = nil
	same(t, weights(d.scan()), nil)
}

const todaysPage = "ledger/2027-01-02.day"

func TestADamagedDayIsKeptNamedAndCountedAgain(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(string) string{
		"cut":     func(page string) string { return page[:len(page)-7] },
		"emptied": func(string) string { return "" },
		"changed": func(page string) string { return strings.Replace(page, "shop", "chop", 1) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, noon)
			d.add(transcript, reply{id: "a", output: 1}.String())
			d.scan()
			damaged := damage(d.Read(d.Data(todaysPage)))
			d.Write(d.Data(todaysPage), damaged)
			harness.Contains(t, d.run(0, "spend", "--live").Stdout, "2027-01-02.day is damaged")
			same(t, d.total("claude", "--live").Output, 1)

			d.add(transcript, reply{id: "b", output: 10}.String())
			d.scan()
			same(t, d.total("claude").Output, 11)
			same(t, d.Read(d.Data("ledger/2027-01-02.1.damaged")), damaged)
			harness.Contains(t, d.run(0, "spend").Stdout, "2027-01-02.1.damaged")
		})
	}
}

func TestWhatIsDeletedIsRebuilt(t *testing.T) {
	t.Parallel()
	d := newDesk(t, noon)
	d.add(transcript, reply{id: "a", output: 1}.String())
	d.scan()
	for _, name := range []string{todaysPage, "ledger", "spend"} {
		harness.Must(t, os.RemoveAll(d.Data(name)))
		d.scan()
		same(t, d.total("claude").Output, 1)
		same(t, len(pages(d)), 1)
	}
	d.Write(d.Data("spend/sessions.json"), "{broken")
	same(t, d.activity().TotalTokens, 1)
}

func TestANewerLedgerIsRefusedAndLeftAlone(t *testing.T) {
	t.Parallel()
	d := newDesk(t, noon)
	const newer = `{"version":2,"labels":"elsewhere"}` + "\n..."
	d.Write(d.Data(todaysPage), newer)
	d.add(transcript, reply{id: "a", output: 1}.String())
	_, err := d.tryScan(true)
	harness.Contains(t, fmt.Sprint(err), "newer Brimline")
	harness.Contains(t, d.run(4, "spend").Stderr, "newer Brimline")
	same(t, d.Read(d.Data(todaysPage)), newer)
}

func TestBadLinesAreSkippedAndCounted(t *testing.T) {
	t.Parallel()
	d := newDesk(t, noon)
	bad := []string{
		"not json\n", "\x00\x00\xff\n", "{}\n", "[1]\n", reply{id: "cut", output: 5}.String()[:90] + "\n",
		reply{id: "negative", output: -5}.String(), reply{id: "absurd", output: 1e14}.String(), reply{id: "undated", output: 5, at: "soon"}.String(),
		reply{id: "too long", output: 5, usage: `"pad":"` + strings.Repeat("x", 64<<20) + `",`}.String(),
	}
	long := reply{id: "long", output: 10, usage: `"pad":"` + strings.Repeat(`\"`, 1<<20) + `",`}.String()
	d.add(transcript, strings.Join(bad, "")+long+"\n"+strings.Replace(reply{id: "crlf", output: 1}.String(), "\n", "\r\n", 1)+`{"half`)
	harness.Must(t, os.Symlink("..", d.Path(".claude/projects/-work-shop/loop")))
	d.Write(".codex/sessions/a.jsonl.zst", "not zstd")
	d.scan()
	same(t, d.total("claude").Output, 11)
	same(t, d.spend().SkippedLines, len(bad)+2)
}

func TestAnUnreadableFolderIsNamedWithoutTheProjectsPath(t *testing.T) {
	t.Parallel()
	d := newDesk(t, noon)
	d.add(transcript, reply{id: "a", output: 1}.String())
	// A link to itself is unreadable even to root.
	harness.Must(t, os.Symlink("-home-secret-client-vault", d.Path(".claude/projects/-home-secret-client-vault")))
	d.scan()
	same(t, d.spend().Warnings, []string{"cannot read ~/.claude/projects/*vault (too many levels of symbolic links), so its tokens are not counted"})
	same(t, d.total("claude").Output, 1)
}

func TestAProviderThatIsOffIsNeitherReadNorShown(t *testing.T) {
	t.Parallel()
	d := newDesk(t, samplesNow)
	d.copySamples("gemini/tmp", ".gemini/tmp")
	d.Configure("{}")
	d.scan()
	for name := range filesIn(t, d.Data()) {
		harness.Lacks(t, name, "ledger/")
	}

	d.Configure(allOn)
	d.scan()
	d.Configure("{}")
	for _, flags := range [][]string{{"spend", "--by", "model"}, {"spend", "--live"}, {"activity"}} {
		harness.Lacks(t, strings.ToLower(d.run(0, append(flags, "--json")...).Stdout), "gemini", "23650")
	}
	d.Configure(allOn)
	same(t, d.tokensBy(report.ByProject), map[string]int64{"gemini storefront": 23650})
}
