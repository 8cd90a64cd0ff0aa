package providers_test

import (
	"testing"

	"brimline/app/provider"
	"brimline/tests/harness"
)

func FuzzReplies(f *testing.F) {
	for i, r := range routes {
		m := newMachine(f, r.id, r.now)
		for name := range replies[r.id] {
			f.Add(uint8(i), m.sample(name))
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, body string) {
		r := routes[int(which)%len(routes)]
		m := r.signedIn(t)
		for address := range m.replies {
			m.serve(address, body)
		}
		reading, _ := m.ask(m.only())
		harness.Must(t, storable(reading, m.now))
	})
}

func FuzzLocalFiles(f *testing.F) {
	files := []struct{ id, name, sample string }{
		{"claude", ".claude.json", "dot-claude.json"},
		{"chatgpt", ".codex/config.toml", `{`},
		{"gemini", ".gemini/settings.json", `{"security":{"auth":{"selectedType":"vertex-ai"}}}`},
		{"grok", ".grok/logs/unified.jsonl", "unified.jsonl"},
		{"copilot", ".config/gh/hosts.yml", "gh-hosts.yml"},
		{"minimax", ".codex/config.toml", "codex-config.toml"},
		{"kimi", ".kimi-code/config.toml", "config.toml"},
		{"opencode", openCodeSettings, "config.jsonc"},
		{"copilot", ".copilot/config.json", `{"lastLoggedInUser":{"host":"https://acme.ghe.com"}}`},
		{"claude", claudeSettings, "../zai/claude-settings-zai.json"},
		{"chatgpt", ".codex/config.toml", "../minimax/codex-config.toml"},
	}
	for _, r := range routes {
		files = append(files, struct{ id, name, sample string }{r.id, r.file, r.signIn})
	}
	for i, file := range files {
		f.Add(uint8(i), newMachine(f, file.id, november).sample(file.sample), i%2 == 0)
	}
	f.Fuzz(func(t *testing.T, which uint8, content string, readTokens bool) {
		file := files[int(which)%len(files)]
		m := newMachine(t, file.id, november)
		m.settings.ReadTokens = readTokens
		m.write(file.name, content)
		found := m.signIns()
		if len(found) == 0 || found[0].ID == "" || (found[0].Ask != nil && found[0].Problem != nil) {
			t.Fatalf("found %+v", found)
		}
		for _, reading := range found[0].Saved {
			harness.Must(t, storable(reading, m.now))
		}
	})
}

func FuzzStatusLines(f *testing.F) {
	f.Add(newMachine(f, "claude", january).sample("with-limits.json"))
	f.Add(newMachine(f, "gemini", january).sample("agy-statusline.json"))
	f.Fuzz(func(t *testing.T, input string) {
		for _, id := range []string{"claude", "gemini"} {
			line, _ := newMachine(t, id, january).source().(provider.StatusLineReader).ReadStatusLine([]byte(input))
			harness.Must(t, storable(line.Reading.Reading, january))
		}
	})
}

func FuzzAgy(f *testing.F) {
	f.Add("1.4.11", newMachine(f, "gemini", january).sample("agy-usage.json"))
	f.Fuzz(func(t *testing.T, version, output string) {
		m := withAgy(t, version, output)
		reading, _ := m.ask(m.only())
		harness.Must(t, storable(reading, m.now))
	})
}

func FuzzCursorEvents(f *testing.F) {
	f.Add(newMachine(f, "cursor", november).sample("usage-events.json"))
	f.Fuzz(func(t *testing.T, body string) {
		h := newCursorHistory(t)
		h.serve(cursorEvents, body)
		pages, _ := h.scan(0)
		if pages > 4 {
			t.Errorf("%d pages were asked for", pages)
		}
		for _, e := range h.events {
			if min(e.Input, e.CacheRead, e.CacheWrite, e.Output, e.Ticks, e.Sum()) < 0 {
				t.Errorf("negative use: %+v", e)
			}
		}
	})
}

func FuzzBankedResets(f *testing.F) {
	f.Add(`{"credits": [{"status": "available", "expires_at": "2027-01-31T00:00:00Z"}]}`)
	f.Add(`{"credits": [{"status": "available", "expires_at": "9999-12-31T23:59:59-23:00"}]}`)
	f.Fuzz(func(t *testing.T, list string) {
		r := routeOf("chatgpt")
		m := r.signedIn(t)
		m.serve(r.address, `{"credits": {}, "rate_limit_reset_credits": {"available_count": 1}}`)
		m.serve("chatgpt.com/backend-api/wham/rate-limit-reset-credits", list)
		reading, problem := m.ask(m.only())
		equal(t, "problem", problem, nil)
		harness.Must(t, storable(reading, m.now))
		equal(t, "requests, with the list asked for once", m.read() != "" && len(m.requests) == 3, true)
	})
}
