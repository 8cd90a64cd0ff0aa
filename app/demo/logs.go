package demo

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"brimline/app/spend"
)

const (
	logDays = 28
	// sampleReplyGap is the average time between two replies of a session.
	sampleReplyGap = 50 * time.Second
)

// sampleTool is an agent with the habits of its made-up user.
type sampleTool struct {
	folder           string
	projects, models []string
	sessionsPerDay   int           // at most
	lastActive       time.Duration // before now, in its first project
	write            func(sampleSession) (files map[string]string)
}

func sampleTools() []sampleTool {
	return []sampleTool{
		{".claude", []string{"storefront", "storefront", "api-server", "design-system"},
			[]string{"claude-opus-5-5", "claude-opus-5-5", "claude-sonnet-5-5"}, 4, 20 * time.Second, claudeTranscript},
		{".claude-work", []string{"billing", "data-pipeline"}, []string{"claude-sonnet-5-5", "claude-opus-5-5"}, 3, 4 * time.Minute, claudeTranscript},
		{".codex", []string{"mobile-app", "api-server"}, []string{"gpt-6.1-sol", "gpt-6.1-sol", "gpt-6.2-astra"}, 3, 9 * time.Minute, codexRollout},
		{".gemini", []string{"docs-site"}, []string{"gemini-3.8-flash", "gemini-3.1-pro-preview"}, 1, 95 * time.Minute, geminiChat},
		{".grok", []string{"infra"}, []string{"grok-4.7"}, 1, 3 * time.Hour, grokUpdates},
	}
}

type sampleSession struct {
	id, folder, model string
	replies           []sampleReply
}

type sampleReply struct {
	id string
	at time.Time
	spend.Tokens
}

func (r sampleReply) stamp() string { return r.at.UTC().Format(time.RFC3339) }

// WriteLogs fills a made-up home with four weeks of agents' logs, a few sessions of which are active now.
func WriteLogs(home string, now time.Time) error {
	random := rand.New(rand.NewPCG(3, 11))
	for _, tool := range sampleTools() {
		sessions := []sampleSession{newSampleSession(random, tool.projects[0], tool.models[0], now.Add(-tool.lastActive))}
		for daysAgo := 1; daysAgo <= logDays; daysAgo++ {
			day, count := (spend.DayOf(now) - spend.Day(daysAgo)).Start(now.Location()), tool.sessionsPerDay-random.IntN(2)
			if day.Weekday() == time.Saturday || day.Weekday() == time.Sunday {
				count /= 2
			}
			for range count {
				project, model := tool.projects[random.IntN(len(tool.projects))], tool.models[random.IntN(len(tool.models))]
				end := day.Add(time.Duration(11*60+random.IntN(8*60)) * time.Minute)
				sessions = append(sessions, newSampleSession(random, project, model, end))
			}
		}
		for _, session := range sessions {
			if err := writeFiles(filepath.Join(home, tool.folder), tool.write(session)); err != nil {
				return err
			}
		}
	}
	return nil
}

func newSampleSession(random *rand.Rand, project, model string, end time.Time) sampleSession {
	s := sampleSession{id: fmt.Sprintf("sample-%08x", random.Uint32()), folder: "/sample/" + project, model: model}
	count, context := 40+random.IntN(70), int64(20_000)
	for i := range count {
		fresh := 400 + random.Int64N(2400)
		s.replies = append(s.replies, sampleReply{
			id: fmt.Sprintf("%s-%d", s.id, i), at: end.Add(-time.Duration(count-1-i) * sampleReplyGap),
			Tokens: spend.Tokens{Input: fresh, CacheRead: context, Output: 150 + random.Int64N(1200)},
		})
		context += fresh
	}
	return s
}

func writeFiles(dir string, files map[string]string) error {
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func (s sampleSession) lines(first string, line func(sampleReply) string) string {
	lines := []string{first}
	for _, reply := range s.replies {
		lines = append(lines, line(reply))
	}
	return strings.TrimLeft(strings.Join(lines, "\n"), "\n") + "\n"
}

func claudeTranscript(s sampleSession) map[string]string {
	name := "projects/" + strings.ReplaceAll(s.folder, "/", "-") + "/" + s.id + ".jsonl"
	return map[string]string{name: s.lines("", func(r sampleReply) string {
		return fmt.Sprintf(`{"type":"assistant","timestamp":%q,"sessionId":%q,"cwd":%q,"message":{"id":%q,"model":%q,`+
			`"usage":{"input_tokens":4,"cache_creation_input_tokens":%d,"cache_read_input_tokens":%d,"output_tokens":%d}}}`,
			r.stamp(), s.id, s.folder, r.id, s.model, r.Input, r.CacheRead, r.Output)
	})}
}

func codexRollout(s sampleSession) map[string]string {
	start := s.replies[0]
	meta := fmt.Sprintf(`{"timestamp":%q,"type":"session_meta","payload":{"id":%q,"cwd":%q,"model_provider":"openai"}}`, start.stamp(), s.id, s.folder)
	name := start.at.Format("sessions/2006/01/02/rollout-2006-01-02T15-04-05-") + s.id + ".jsonl"
	return map[string]string{name: s.lines(meta, func(r sampleReply) string {
		return fmt.Sprintf(`{"timestamp":%q,"type":"token_usage_record","payload":{"thread_id":%q,"response_id":%q,"model":%q,`+
			`"usage":{"input_tokens":%d,"cached_input_tokens":%d,"output_tokens":%d}}}`,
			r.stamp(), s.id, r.id, s.model, r.Prompt(), r.CacheRead, r.Output)
	})}
}

func geminiChat(s sampleSession) map[string]string {
	project := "tmp/" + filepath.Base(s.folder)
	chat := s.lines(fmt.Sprintf(`{"sessionId":%q}`, s.id), func(r sampleReply) string {
		return fmt.Sprintf(`{"id":%q,"timestamp":%q,"type":"gemini","tokens":{"input":%d,"cached":%d,"output":%d},"model":%q}`,
			r.id, r.stamp(), r.Prompt(), r.CacheRead, r.Output, s.model)
	})
	return map[string]string{project + "/.project_root": s.folder, project + "/chats/session-" + s.id + ".jsonl": chat}
}

func grokUpdates(s sampleSession) map[string]string {
	name := "sessions/" + url.PathEscape(s.folder) + "/" + s.id + "/updates.jsonl"
	return map[string]string{name: s.lines("", func(r sampleReply) string {
		return fmt.Sprintf(`{"params":{"update":{"sessionUpdate":"turn_completed","usage":{"modelUsage":{%q:`+
			`{"inputTokens":%d,"cachedReadTokens":%d,"outputTokens":%d}}}},"_meta":{"eventId":%q,"agentTimestampMs":%d}}}`,
			s.model, r.Prompt(), r.CacheRead, r.Output, r.id, r.at.UnixMilli())
	})}
}
