package tray

import (
	"os"
	"testing"

	"brimline/tests/faults/disk"
	"brimline/tests/harness"
)

func TestTheMenuSaysWhenReadingsCannotBeStored(t *testing.T) {
	t.Parallel()
	for cause, spoil := range map[string]func(*disk.Disk) func(){
		"no space left": (*disk.Disk).Fill,
		"read-only":     (*disk.Disk).Freeze,
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			s := newSession(t)
			d := disk.Mount(s.Home)
			signIn(s.Home)
			s.Start()
			s.await("Week 50% used")
			s.OK("refresh")

			mend := spoil(d)
			claudeAt(s.Home, 63)
			appendReply(s.Home)
			s.await("Some readings cannot be stored", "Week 50% used")
			harness.Contains(t, s.Expect(4, "refresh").Stderr, cause)

			mend()
			s.OK("refresh")
			s.await("Week 63% used")
			s.awaitGone("⚠")
		})
	}
}

// appendReply gives the app something to store without being asked.
func appendReply(h *harness.Home) {
	h.Write(
		".claude/projects/-work-shop/one.jsonl",
		`{"type":"assistant","timestamp":"2026-10-01T12:00:00Z","requestId":"r",`+
			`"message":{"id":"m","model":"claude-opus-5-5","usage":{"output_tokens":9}}}`+"\n",
	)
}

func TestTheAppOutlivesItsFolder(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	signIn(s.Home)
	s.Start()
	s.await("Week 50% used")
	claudeAt(s.Home, 63)
	harness.Eventually(t, "the folder to go", func() bool { return os.RemoveAll(s.Data()) == nil })
	s.await("Week 63% used")
}
