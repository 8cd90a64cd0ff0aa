package tray

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"brimline/tests/harness"
)

var timedReplies = flag.Int("replies", 0, "how many replies to time from the agent to the menu")

// TestHowSoonAReplyMovesTheMenu is a measurement. Each reply comes at a random moment of the engine's tick.
func TestHowSoonAReplyMovesTheMenu(t *testing.T) {
	if *timedReplies == 0 {
		t.Skip("needs -replies")
	}
	const log = ".claude/projects/p/s.jsonl"
	hook := func(s *session, _ int) {
		const input = `{"session_id":"s","transcript_path":%q,"hook_event_name":"PreToolUse","tool_name":"Bash"}`
		s.Pipe(fmt.Sprintf(input, s.Path(log)), "hook", "claude")
	}
	statusLine := func(s *session, reply int) {
		const input = `{"session_id":"s","transcript_path":%q,"cost":{"total_api_duration_ms":%d},` +
			`"rate_limits":{"seven_day":{"used_percentage":%d,"resets_at":%d}}}`
		s.Pipe(fmt.Sprintf(input, s.Path(log), reply, 50+reply, harness.Used(0, 7*day/2).ResetsAt.Unix()), "statusline")
	}
	value := func(reply int) string { return fmt.Sprintf("Today $%d", reply) }
	percent := func(reply int) string { return fmt.Sprintf("Week %d%% used", 50+reply) }
	nothing := func(*session, int) {}

	for _, c := range []struct {
		name          string
		before, after func(s *session, reply int)
		figure        func(reply int) string
	}{
		{"the day's value, with nothing installed", nothing, nothing, value},
		{"the day's value, with hooks", hook, nothing, value},
		{"the day's value, with the status line", nothing, statusLine, value},
		{"the limit, with the status line", nothing, statusLine, percent},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s := newSession(t)
			signIn(s.Home)
			s.Write(log, "")
			s.Start()
			s.await("Week 50% used")
			var delays []time.Duration
			for reply := 1; reply <= *timedReplies; reply++ {
				c.before(s, reply)
				time.Sleep(rand.N(5 * time.Second))
				s.Write(log, s.Read(log)+replyWorthADollar(reply))
				repliedAt := time.Now()
				c.after(s, reply)
				s.await(c.figure(reply))
				delays = append(delays, time.Since(repliedAt).Round(10*time.Millisecond))
			}
			slices.Sort(delays)
			t.Logf("median %v, longest %v", delays[len(delays)/2], slices.Max(delays))
		})
	}
}

func replyWorthADollar(id int) string {
	const line = `{"type":"assistant","timestamp":%q,"sessionId":"s","cwd":"/shop",` +
		`"message":{"id":"m%d","model":"claude-haiku-4-5","usage":{"output_tokens":200000}}}` + "\n"
	return fmt.Sprintf(line, time.Now().UTC().Format(time.RFC3339), id)
}
