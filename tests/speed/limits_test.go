package speed

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"brimline/tests/harness"
)

const mebibyte = 1 << 20

// limitCase is one input just under its limit, or far over it.
type limitCase struct {
	name    string
	prepare func(h *harness.Home) // the file "stdin" becomes the command's input
	command string
	want    string // a regular expression for the output, which ends with the exit code
}

// padded is a JSON object of about that size.
func padded(members string, size int) string {
	return "{" + members + `"padding":"` + strings.Repeat("x", size-len(members)-100) + `"}`
}

// numbered repeats a format with rising numbers up to that size.
func numbered(format string, size int) string {
	var text strings.Builder
	for i := 0; text.Len() < size-200; i++ {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func file(name string, content func() string) func(*harness.Home) {
	return func(h *harness.Home) { h.Write(name, content()) }
}

// huge is a gigabyte with no line break, and then a last line.
func huge(name, lastLine string) func(*harness.Home) {
	return func(h *harness.Home) {
		h.Write(name, "")
		f, err := os.OpenFile(h.Path(name), os.O_WRONLY, 0)
		harness.Must(h.T, err)
		_, err = f.WriteAt([]byte("\n"+lastLine), 1<<30)
		harness.Must(h.T, err)
		harness.Must(h.T, f.Close())
	}
}

// duringPause gives a hook its input while the guard ends turns, so that a call which was understood gets an answer.
func duringPause(input func() string) func(*harness.Home) {
	return func(h *harness.Home) {
		h.Providers.Handle(
			harness.ClaudeUsage,
			harness.ClaudeReply(harness.Used(95, time.Hour), harness.Used(37, 90*time.Hour)),
		)
		h.Configure(`{"guard": {"mode": "stop"}}`)
		h.Write(h.Data("armed.json"), `{"version": 1, "all": true}`)
		harness.Contains(h.T, h.OK("guard", "poll"), "5h 95%")
		h.Write("stdin", input())
	}
}

func endlessReply(h *harness.Home) {
	h.Providers.Handle(harness.ClaudeUsage, func(w http.ResponseWriter, _ *http.Request) {
		for range 1024 {
			if _, err := io.WriteString(w, strings.Repeat(" ", mebibyte)); err != nil {
				return
			}
		}
	})
}

func compressedGigabyte(h *harness.Home) {
	var packed strings.Builder
	encoder, err := zstd.NewWriter(&packed)
	harness.Must(h.T, err)
	for range 1024 {
		_, err = encoder.Write(make([]byte, mebibyte))
		harness.Must(h.T, err)
	}
	harness.Must(h.T, encoder.Close())
	h.Configure(`{"providers": {"chatgpt": true}}`)
	h.Write(".codex/sessions/rollout-x.jsonl.zst", packed.String())
}

func limitCases() []limitCase {
	const (
		data       = ".local/share/brimline/"
		transcript = ".claude/projects/p/s.jsonl"
		ping       = `"jsonrpc":"2.0","id":7,"method":"ping",`
		toolCall   = `"session_id":"s","hook_event_name":"PostToolUse","tool_name":"Read",`
	)
	reply := `"type":"assistant","timestamp":"` + time.Now().
		UTC().
		Format(time.RFC3339) +
		`","message":{"id":"m","usage":{"output_tokens":4242}},`
	return []limitCase{
		{
			"config.json at",
			file(data+"config.json", func() string { return `{"accounts":{` + numbered(`"a%d":{},`, mebibyte) + "}}" }),
			"status --live",
			"37%",
		},
		{"config.json over", huge(data+"config.json", ""), "status", "over 1 MiB"},
		{"prices.json at", file(data+"prices.json", func() string {
			return `{"version":1,"models":{` + numbered(`"m%d":{"input":1,"output":2},`, mebibyte) + "}}"
		}), "prices", "m999"},
		{"prices.json over", huge(data+"prices.json", ""), "prices", "over 1 MiB"},
		{"usage.json over", huge(data+"usage.json", ""), "status", "over 64 MiB"},
		{"MCP line at", file("stdin", func() string { return padded(ping, mebibyte) }), "mcp", `"result"`},
		{"MCP line over", huge("stdin", padded(ping, 200)), "mcp", `"id":7`},
		{
			"hook input at",
			duringPause(func() string { return padded(toolCall, 64*mebibyte) }),
			"hook claude",
			`^\{"continue":false,.*\nexit 0\n$`,
		},
		{
			"hook input over",
			duringPause(func() string { return padded(toolCall, 256*mebibyte) }),
			"hook claude",
			`^exit 0\n$`,
		},
		{"status line over", huge("stdin", ""), "statusline --then wc", `(?s)JSON.* 1048576\nexit 0\n$`},
		{
			"log line at",
			file(transcript, func() string { return padded(reply, 64*mebibyte) + "\n" }),
			"spend --live --json",
			"4242",
		},
		{"log line over", huge(transcript, padded(reply, 400)+"\n"), "spend --live --json", "4242"},
		{"compressed log line over", compressedGigabyte, "spend --live --json", `"skippedLines": 1`},
		{
			".claude.json at",
			file(".claude.json", func() string { return padded("", 256*mebibyte) }),
			"status --live",
			"37%",
		},
		{".claude.json over", huge(".claude.json", ""), "status --live", "larger than 256 MiB"},
		{"sign-in over", huge(".claude/.credentials.json", ""), "status --live", "larger than 4 MiB"},
		{"reply over", endlessReply, "status --live", "over 1 MiB"},
		{"agent's file at", file(".claude.json", func() string {
			return `{"projects":{` + numbered(
				`"/home/dev/project-%d":{"lastPrompt":"`+strings.Repeat("x", 200)+`"},`,
				64*mebibyte-1000,
			) + `"last":{}}}`
		}), "connect claude", `(?s)\+ MCP server brimline.*exit 0\n$`},
		{"agent's file over", huge(".claude/settings.json", ""), "connect claude --guard", "64 MiB"},
	}
}

// BenchmarkInputLimits runs each input under a cap of 1 GiB of memory and 10 seconds of processor time.
func BenchmarkInputLimits(b *testing.B) {
	brimline := releaseBuild(b, ".", "brimline")
	timer := harness.Tool(b, "time")
	for _, c := range limitCases() {
		b.Run(c.name, func(b *testing.B) {
			h := harness.NewHome(b)
			h.SignInClaude(".claude", "dev", harness.Tomorrow())
			h.ServeClaude(
				map[string]http.HandlerFunc{
					"dev": harness.ClaudeReply(harness.Used(4, time.Hour), harness.Used(37, 90*time.Hour)),
				},
			)
			h.Write("stdin", "")
			script := `ulimit -d 1048576; ulimit -t 10; "$0" -q -o peak -f %M "$@" <stdin 2>&1; echo "exit $?"`
			for b.Loop() {
				b.StopTimer()
				c.prepare(h) // each time, since a command may change its input
				b.StartTimer()
				output := h.Exec(
					"",
					"sh",
					append([]string{"-c", script, timer, brimline}, strings.Fields(c.command)...)...).Stdout
				if !regexp.MustCompile(c.want).MatchString(output) || strings.Contains(output, "fatal error") {
					b.Fatalf("missing %q in %.500s", c.want, output)
				}
			}
			peak, err := strconv.ParseFloat(strings.TrimSpace(h.Read("peak")), 64)
			harness.Must(b, err)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "ms")
			b.ReportMetric(peak/1024, "MB")
		})
	}
}
