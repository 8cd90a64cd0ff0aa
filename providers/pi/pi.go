// Package pi counts the tokens of the pi coding agent, which has no plan of its own.
package pi

import (
	"bytes"
	"cmp"
	"context"
	"strings"

	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/spend"
	"brimline/app/usage"
	"brimline/providers/internal/field"
	"brimline/providers/internal/logs"
	"brimline/providers/internal/signin"
)

const id = "pi"

// Provider reads pi's sessions, and none of its keys.
type Provider struct {
	host   host.Host
	folder signin.Folder
}

// New returns the provider for a machine.
func New(h host.Host) *Provider {
	return &Provider{h, signin.NewFolder(h, h.Expand(cmp.Or(h.Getenv("PI_CODING_AGENT_DIR"), "~/.pi/agent")), true)}
}

// Info implements provider.Provider.
func (*Provider) Info() usage.ProviderInfo {
	return usage.ProviderInfo{ID: id, Handle: id, Name: "pi", Tool: "pi"}
}

// Installed implements provider.Provider. Other programs are called pi too, so only the folder counts.
func (p *Provider) Installed() bool { return host.Exists(p.folder.Dir) }

// SignIns implements provider.Provider with one account that stands for the agent.
func (p *Provider) SignIns(context.Context, config.Settings) []provider.SignIn {
	return []provider.SignIn{p.folder.ForLogs(id)}
}

// Logs implements spend.Source.
func (p *Provider) Logs(usage.Folder) spend.Logs {
	return logs.Follow(p.host, logs.Root{
		Dir: p.folder.File("sessions"), TopDepth: 1,
		Match:  func(path string) bool { return strings.HasSuffix(path, ".jsonl") },
		Parser: func(string) logs.Parser { return &session{} },
	})
}

// plans are Brimline's providers, by those of pi's names that can only mean a subscription.
var plans = map[string]string{
	"openai-codex":   "chatgpt",
	"github-copilot": "copilot",
	"kimi-coding":    "kimi",
	"opencode-go":    "opencode",
}

// session parses one session's file.
type session struct {
	ID      string `json:"id"`
	Project string `json:"project"`
	Opened  int64  `json:"opened"`
}

// Line implements logs.Parser.
func (s *session) Line(line []byte, out *logs.Output) bool {
	if s.ID != "" && !bytes.Contains(line, []byte(`"usage"`)) {
		j := logs.Open(line)
		return j.OK()
	}
	entry, ok := field.Object(line)
	message := entry.Get("message")
	at := field.Time(entry.Get("timestamp")).UnixMilli()
	if entry.Get("type").Str == "session" {
		s.ID = field.Name(entry.Get("id"))
		s.Project = out.ProjectAt(entry.Get("cwd").Str)
		s.Opened = at
	}
	if entry.Get("type").Str != "message" || message.Get("role").Str != "assistant" ||
		!message.Get("usage").IsObject() {
		return ok
	}
	e := spend.Event{
		Key: spend.Hash([]byte(id), []byte(entry.Get("id").Str), []byte(entry.Get("timestamp").Str)),
		At:  at,
	}
	used := logs.Open([]byte(message.Get("usage").Raw))
	used.AddCounts(
		[]string{"input", "output", "cacheRead", "cacheWrite"},
		&e.Input,
		&e.Output,
		&e.CacheRead,
		&e.CacheWrite,
	)
	label := logs.SentTo(field.Name(message.Get("provider")), field.Name(message.Get("model")))
	// A fork repeats its parent's lines, which are older than the fork.
	label.Plan = plans[label.Service]
	label.Session = s.ID
	label.Project = s.Project
	label.Guessed = at < s.Opened
	return used.Whole() && (e.Sum() == 0 || out.Count(e, &label))
}
