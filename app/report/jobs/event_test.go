package jobs

import (
	"testing"
	"time"
)

func TestAnEventHoldsNoPathOrAddress(t *testing.T) {
	for body, want := range map[string]string{
		"Run CLAUDE_CONFIG_DIR=~/.claude-acme claude.": "Run CLAUDE_CONFIG_DIR=<path> claude.",
		"Mend /home/dev/acme/settings.json.":           "Mend <path>.",
		"Ask dev@example.com about it.":                "Ask <address> about it.",
		"Type /hooks in Codex, 1/2 way.":               "Type /hooks in Codex, 1/2 way.",
	} {
		got := NewEvent(EventNotification, "Claude", body, time.Now()).Text
		if got != "Claude. "+want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
