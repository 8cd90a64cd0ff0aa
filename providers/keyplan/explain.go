package keyplan

import (
	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/usage"
	"brimline/providers/internal/keys"
	"brimline/providers/internal/signin"
	"strings"
)

// ExplainKey corrects the advice for a folder of Claude Code or Codex that has no sign-in because it needs none: its
// settings select another service, with a key.
func ExplainKey(h host.Host, settings config.Settings, s provider.SignIn) provider.SignIn {
	if s.Problem == nil || (s.Problem.Status != usage.StatusSignedOut && !s.APIKey) {
		return s
	}
	folder := signin.NewFolder(h, h.Expand(s.Folder.Path), s.Folder.Default)
	entry, found := keys.Selected(h, s.Provider, folder)
	if !found {
		return s
	}
	for _, plan := range []*Provider{Zai(h), Kimi(h), MiniMax(h), OpenCodeGo(h), OpenRouter(h)} {
		if plan.owns(entry) {
			s.Problem = plan.usedInstead(settings)
			return s
		}
	}
	s.Problem = signin.Problem(usage.StatusNotReadable,
		"Uses a key for %s, whose limits Brimline cannot read. Its tokens are still counted.", entry.Service)
	return s
}

// usedInstead is the problem of a folder whose agent uses this plan.
func (p *Provider) usedInstead(settings config.Settings) *provider.Problem {
	uses := "Uses a " + p.info.Name + " key"
	if strings.ContainsAny(p.info.Name[:1], "AEIOU") {
		uses = "Uses an " + p.info.Name + " key"
	}
	switch {
	case !settings.Providers[p.info.ID]:
		return signin.Problem(usage.StatusNotReadable,
			"%s; turn %s on. Run `brimline providers on %s`.", uses, p.info.Name, p.info.ID)
	case !settings.ReadTokens:
		return signin.Problem(usage.StatusNotReadable, "%s. Turn read_tokens on to see its limits.", uses)
	}
	// The plan has its own row, and a folder that is signed out and points at it gets none.
	return signin.Problem(usage.StatusSignedOut, "%s, and has no sign-in of its own.", uses)
}
