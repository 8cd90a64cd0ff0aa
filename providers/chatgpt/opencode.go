package chatgpt

import (
	"context"

	"brimline/app/config"
	"brimline/app/provider"
	"brimline/app/usage"
	"brimline/providers/internal/keys"
	"brimline/providers/internal/signin"
)

// inOpenCode finds OpenCode's ChatGPT sign-in. With a key there instead, its use is no plan's.
func (p *Provider) inOpenCode(ctx context.Context, settings config.Settings) []provider.SignIn {
	found, _ := p.others.SignIns(
		ctx,
		p.host,
		keys.OpenCodeIfOn(p.host, settings),
		func(e keys.Entry, advice signin.Advice) (provider.SignIn, bool) {
			s := provider.SignIn{Identity: usage.Identity{ID: usage.AccountID(id, advice.Folder), Provider: id}}
			if e.Service != "openai" || !e.OAuth {
				return s, false
			}
			p.useAuth(&s, authOf("", e.Secret, e.Account), advice)
			if signin.Lapsed(e.Expires, p.host.Now()) {
				s.Ask = nil
				s.Problem = advice.Expired()
			}
			return s, true
		},
	)
	return found
}
