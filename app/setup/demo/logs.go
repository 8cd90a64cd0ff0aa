package demo

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"brimline/app/host"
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
	// alongside is how many other sessions have just ended. Last night alongside+1 sessions ran, with nightReplies
	// replies each, and the last of them ended nightEnd before now.
	alongside, nightReplies int
	nightEnd                time.Duration
	write                   func(sampleSession) (files map[string]string)
}

func sampleTools() []sampleTool {
	return []sampleTool{
		{
			folder:         ".claude",
			projects:       []string{"storefront", "storefront", "api-server", "design-system"},
			models:         []string{"claude-opus-5-5", "claude-opus-5-5", "claude-sonnet-5-5"},
			sessionsPerDay: 4,
			lastActive:     20 * time.Second,
			alongside:      2,
			nightReplies:   190,
			nightEnd:       200 * time.Minute,
			write:          claudeTranscript,
		},
		{
			folder:         ".claude-work",
			projects:       []string{"billing", "data-pipeline"},
			models:         []string{"claude-sonnet-5-5", "claude-opus-5-5"},
			sessionsPerDay: 3,
			lastActive:     4 * time.Minute,
			alongside:      2,
			nightReplies:   108,
			nightEnd:       6 * time.Hour,
			write:          claudeTranscript,
		},
		{
			folder:         ".codex",
			projects:       []string{"mobile-app", "api-server"},
			models:         []string{"gpt-6.1-sol", "gpt-6.1-sol", "gpt-6.2-astra"},
			sessionsPerDay: 3,
			lastActive:     9 * time.Minute,
			write:          codexRollout,
		},
		{
			folder:         ".gemini",
			projects:       []string{"docs-site"},
			models:         []string{"gemini-3.8-flash", "gemini-3.1-pro-preview"},
			sessionsPerDay: 1,
			lastActive:     20 * time.Minute,
			write:          geminiChat,
		},
		{
			folder:         ".grok",
			projects:       []string{"infra"},
			models:         []string{"grok-4.7"},
			sessionsPerDay: 1,
			lastActive:     3 * time.Hour,
			write:          grokUpdates,
		},
	}
}

type sampleSession struct {
	id, folder, model string
	subagent          string // its type; "" is the main thread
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
		sessions := tool.latest(random, now)
		for daysAgo := 1; daysAgo <= logDays; daysAgo++ {
			day := (spend.DayOf(now) - spend.Day(daysAgo)).Start(now.Location())
			count := tool.sessionsPerDay - random.IntN(2)
			if day.Weekday() == time.Saturday || day.Weekday() == time.Sunday {
				count /= 2
			}
			for range count {
				project := tool.projects[random.IntN(len(tool.projects))]
				model := tool.models[random.IntN(len(tool.models))]
				end := day.Add(time.Duration(11*60+random.IntN(8*60)) * time.Minute)
				sessions = append(sessions, newSampleSession(random, project, model, end, sampleReplies(random)))
			}
		}
		for _, session := range sessions {
			if err := host.WriteFiles(filepath.Join(home, tool.folder), tool.write(session)); err != nil {
				return err
			}
		}
	}
	return nil
}

// latest makes up the sessions of the running window and of last night.
func (tool sampleTool) latest(random *rand.Rand, now time.Time) []sampleSession {
	sessions := []sampleSession{
		newSampleSession(random, tool.projects[0], tool.models[0], now.Add(-tool.lastActive), 100),
	}
	for i := range tool.alongside {
		project := tool.projects[len(tool.projects)-1-i]
		model := tool.models[len(tool.models)-1-i]
		s := newSampleSession(random, project, model, now.Add(-time.Duration(6+9*i)*time.Minute), 70+10*i)
		if i == 0 {
			sub := newSampleSession(random, project, tool.models[0], s.replies[50].at, 30)
			sub.id = s.id
			sub.subagent = "Explore"
			sessions = append(sessions, sub)
		} else {
			s.takeBreak(70, 20*time.Minute)
		}
		sessions = append(sessions, s)
	}
	for i := 0; i <= tool.alongside && tool.nightReplies > 0; i++ {
		end := now.Add(-tool.nightEnd - time.Duration(20*i)*time.Minute)
		project := tool.projects[(i+1)%len(tool.projects)]
		sessions = append(sessions, newSampleSession(random, project, tool.models[0], end, tool.nightReplies))
	}
	return sessions
}

// takeBreak inserts an idle gap before the reply with that index, and makes that reply miss the prompt cache.
func (s sampleSession) takeBreak(before int, length time.Duration) {
	for i := range before {
		s.replies[i].at = s.replies[i].at.Add(-length)
	}
	reply := &s.replies[before]
	reply.Input = reply.Prompt()
	reply.CacheRead = 0
}

func sampleReplies(random *rand.Rand) int { return 40 + random.IntN(70) }

func newSampleSession(random *rand.Rand, project, model string, end time.Time, count int) sampleSession {
	s := sampleSession{id: fmt.Sprintf("sample-%08x", random.Uint32()), folder: "/sample/" + project, model: model}
	context := int64(20_000)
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

func (s sampleSession) lines(first string, line func(sampleReply) string) string {
	lines := []string{first}
	for _, reply := range s.replies {
		lines = append(lines, line(reply))
	}
	return strings.TrimLeft(strings.Join(lines, "\n"), "\n") + "\n"
}

func claudeTranscript(s sampleSession) map[string]string {
	name := "projects/" + strings.ReplaceAll(s.folder, "/", "-") + "/" + s.id
	agent := ""
	if s.subagent != "" {
		name += "/subagents/agent-1"
		agent = fmt.Sprintf(`"isSidechain":true,"agentId":"1","attributionAgent":%q,`, s.subagent)
	}
	return map[string]string{name + ".jsonl": s.lines("", func(r sampleReply) string {
		return fmt.Sprintf(
			`{`+agent+`"type":"assistant","timestamp":%q,"sessionId":%q,"cwd":%q,"message":{"id":%q,"model":%q,`+
				`"usage":{"input_tokens":4,"cache_creation_input_tokens":%d,"cache_read_input_tokens":%d,`+
				`"output_tokens":%d}}}`,
			r.stamp(), s.id, s.folder, r.id, s.model, r.Input, r.CacheRead, r.Output,
		)
	})}
}

func codexRollout(s sampleSession) map[string]string {
	start := s.replies[0]
	meta := fmt.Sprintf(
		`{"timestamp":%q,"type":"session_meta","payload":{"id":%q,"cwd":%q,"model_provider":"openai"}}`,
		start.stamp(), s.id, s.folder,
	)
	name := start.at.Format("sessions/2006/01/02/rollout-2006-01-02T15-04-05-") + s.id + ".jsonl"
	return map[string]string{name: s.lines(meta, func(r sampleReply) string {
		return fmt.Sprintf(
			`{"timestamp":%q,"type":"token_usage_record","payload":{"thread_id":%q,"response_id":%q,"model":%q,`+
				`"usage":{"input_tokens":%d,"cached_input_tokens":%d,"output_tokens":%d}}}`,
			r.stamp(), s.id, r.id, s.model, r.Prompt(), r.CacheRead, r.Output,
		)
	})}
}

func geminiChat(s sampleSession) map[string]string {
	project := "tmp/" + filepath.Base(s.folder)
	chat := s.lines(fmt.Sprintf(`{"sessionId":%q}`, s.id), func(r sampleReply) string {
		return fmt.Sprintf(
			`{"id":%q,"timestamp":%q,"type":"gemini","tokens":{"input":%d,"cached":%d,"output":%d},"model":%q}`,
			r.id, r.stamp(), r.Prompt(), r.CacheRead, r.Output, s.model,
		)
	})
	return map[string]string{project + "/.project_root": s.folder, project + "/chats/session-" + s.id + ".jsonl": chat}
}

func grokUpdates(s sampleSession) map[string]string {
	name := "sessions/" + url.PathEscape(s.folder) + "/" + s.id + "/updates.jsonl"
	return map[string]string{name: s.lines("", func(r sampleReply) string {
		return fmt.Sprintf(`{"params":{"update":{"sessionUpdate":"turn_completed","usage":{"modelUsage":{%q:`+
			`{"inputTokens":%d,"cachedReadTokens":%d,"outputTokens":%d}}}},"_meta":{"eventId":%q,`+
			`"agentTimestampMs":%d}}}`,
			s.model, r.Prompt(), r.CacheRead, r.Output, r.id, r.at.UnixMilli())
	})}
}
