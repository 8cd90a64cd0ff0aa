package speed

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/tests/harness"
)

// BenchmarkBusyAgent resumes the oldest session beside a running app, and has it reply every 5 seconds.
// It needs Linux's /proc, and appends to the generated logs.
func BenchmarkBusyAgent(b *testing.B) {
	h := newBench(b)
	log := oldestLog(b, h.Path(".claude/projects"))
	pid := h.startApp(b).Cmd.Process.Pid
	h.run(b, "", h.brimline, "refresh")
	time.Sleep(6 * time.Second)

	reply := func() {
		file, err := os.OpenFile(log, os.O_APPEND|os.O_WRONLY, 0)
		harness.Must(b, err)
		_, err = fmt.Fprintf(
			file,
			"\n"+`{"type":"assistant","timestamp":%q,"sessionId":"s","cwd":"/shop","message":{"id":"m%d",`+
				`"model":"claude-opus-5-5","usage":{"output_tokens":500}}}`+"\n",
			time.Now().UTC().Format(time.RFC3339),
			time.Now().UnixNano(),
		)
		harness.Must(b, err)
		harness.Must(b, file.Close())
		h.Write(".claude/history.jsonl", "") // as if each followed a typed prompt
		h.run(
			b,
			strings.Replace(h.hookInput(0), h.Path(".claude/projects/p/s.jsonl"), log, 1),
			h.brimline,
			"hook",
			"claude",
		)
	}
	tokens := func() int64 {
		out, _ := h.Command(b.Context(), h.brimline, "spend", "--json").Output()
		return gjson.GetBytes(out, "total.tokens.month").Int()
	}
	before := tokens()
	resumed := time.Now()
	for reply(); tokens() == before; {
		time.Sleep(250 * time.Millisecond)
	}
	shownAfter := time.Since(resumed)
	time.Sleep(time.Second)

	began := time.Now()
	cpuBefore := cpuTime(pid)
	writtenBefore := procField(pid, "io", "wchar:")
	for b.Loop() {
		reply()
		time.Sleep(5 * time.Second)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(shownAfter.Seconds(), "s-until-shown")
	b.ReportMetric(100*float64(cpuTime(pid)-cpuBefore)/float64(time.Since(began)), "%core")
	b.ReportMetric((procField(pid, "io", "wchar:")-writtenBefore)/1000/float64(b.N), "kB-written/reply")
	b.ReportMetric(procField(pid, "status", "VmRSS:")/1024, "MB")
	b.ReportMetric(procField(pid, "status", "VmHWM:")/1024, "MB-peak")
}

func oldestLog(b *testing.B, projects string) string {
	logs, err := filepath.Glob(projects + "/*/*.jsonl")
	harness.Must(b, err)
	changed := map[string]time.Time{}
	for _, log := range logs {
		if info, err := os.Stat(log); err == nil {
			changed[log] = info.ModTime()
		}
	}
	return slices.MinFunc(logs, func(a, b string) int { return changed[a].Compare(changed[b]) })
}
