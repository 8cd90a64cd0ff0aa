// Package keys finds the keys and tokens that agents keep for services other than their maker's.
package keys

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pelletier/go-toml/v2"

	"brimline/app/agent"
	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/text"
	"brimline/app/usage"
	"brimline/providers/internal/agentenv"
	"brimline/providers/internal/signin"
)

// Entry is one service in an agent's settings.
type Entry struct {
	Service string // the agent's name for it
	BaseURL string // "" where that name implies it
	Secret  string
	// Variable is where the agent takes a Secret from that Brimline does not have, and Remedy how it can get it.
	Variable, Remedy string
	// Selected means that the agent uses it unless told otherwise.
	Selected bool

	// OAuth marks an access token, which may lapse and may name its account.
	OAuth   bool
	Expires time.Time
	Account string
}

// Store is one folder of one agent.
type Store struct {
	agent  agent.Agent
	folder signin.Folder
	read   reader
	route  func() host.Route // nil for an agent that connects as the machine does
}

// reader lists the services in one folder of an agent.
type reader func(context.Context, host.Host, signin.Folder) ([]Entry, error)

// Stores lists the folders of Claude Code, Codex and OpenCode, for a plan. Until that
// is turned on, the folders of a provider that was turned off are left alone.
func Stores(h host.Host, settings config.Settings, plan string) (stores []Store) {
	allowed := func(a agent.Agent) bool { return settings.Providers[plan] || !settings.TurnedOff(a.Provider) }
	add := func(id string, read reader, routeOf func(host.Host, signin.Folder) func() host.Route) {
		a, _ := agent.Find(id)
		if !allowed(a) {
			return
		}
		for _, folder := range (signin.Layout{Layout: a.Folders}).Folders(h, settings.Folders[a.Provider]) {
			stores = append(stores, Store{a, folder, read, routeOf(h, folder)})
		}
	}
	add("claude", inClaudeCode, agentenv.ClaudeRoute)
	add("codex", inCodex, agentenv.CodexRoute)
	store := openCode(h)
	if allowed(store.agent) {
		stores = append(stores, store)
	}
	return stores
}

// Selected is the service with a key that a provider's own agent uses in a folder, in place of a sign-in.
func Selected(h host.Host, providerID string, folder signin.Folder) (Entry, bool) {
	read := map[string]reader{"claude": inClaudeCode, "chatgpt": inCodex}[providerID]
	entries, _ := read(context.Background(), h, folder) // settings that cannot be read select nothing
	i := slices.IndexFunc(entries, func(e Entry) bool { return e.Selected && e.hasKey() })
	if i < 0 {
		return Entry{}, false
	}
	return entries[i], true
}

func (e Entry) hasKey() bool { return e.Secret != "" || e.Variable != "" }

func inClaudeCode(_ context.Context, _ host.Host, folder signin.Folder) ([]Entry, error) {
	settings, err := signin.ReadObject(folder.File("settings.json"))
	env := settings.Get("env")
	base, invalid := url.Parse(env.Get("ANTHROPIC_BASE_URL").Str)
	if invalid != nil || base.Host == "" {
		return nil, err
	}
	secret := cmp.Or(env.Get("ANTHROPIC_AUTH_TOKEN").Str, env.Get("ANTHROPIC_API_KEY").Str)
	return []Entry{{Service: text.Name(base.Hostname()), BaseURL: base.String(), Secret: secret, Selected: true}}, nil
}

func inCodex(_ context.Context, h host.Host, folder signin.Folder) (entries []Entry, err error) {
	var settings struct {
		Selected string `toml:"model_provider"`
		Services map[string]struct {
			BaseURL  string `toml:"base_url"`
			Key      string `toml:"experimental_bearer_token"`
			Variable string `toml:"env_key"`
		} `toml:"model_providers"`
	}
	data, err := signin.ReadText(folder.File("config.toml"))
	if err == nil && toml.Unmarshal(data, &settings) != nil {
		return nil, signin.ErrDamaged
	}
	for name, s := range settings.Services {
		if s.BaseURL == "" {
			continue
		}
		entry := Entry{Service: name, BaseURL: s.BaseURL, Secret: s.Key, Selected: name == settings.Selected}
		if s.Variable != "" {
			entry.Secret = cmp.Or(agentenv.CodexVariable(h, folder, s.Variable), s.Key)
		}
		if entry.Secret == "" {
			entry.Variable = variableName(s.Variable)
			entry.Remedy = "Set it in " + folder.Path + "/.env, which Codex reads too"
		}
		entries = append(entries, entry)
	}
	return entries, err
}

// Finder turns a provider's entries into sign-ins. Its zero value is ready.
type Finder struct {
	Models string // see usage.Via

	mu   sync.Mutex
	last map[string][]provider.SignIn // by folder
}

// Accept gives the sign-in for an entry that belongs to the provider. The Finder sets its Folder.
type Accept func(Entry, signin.Advice) (provider.SignIn, bool)

// SignIns reads the stores. While one cannot be read, the accounts that it last had stay, as unavailable.
// If it had none, it is among the unreadable, with a sign-in that has no identity.
func (f *Finder) SignIns(
	ctx context.Context,
	h host.Host,
	stores []Store,
	accept Accept,
) (found, unreadable []provider.SignIn) {
	f.mu.Lock()
	defer f.mu.Unlock()
	before := f.last
	f.last = map[string][]provider.SignIn{}
	for _, store := range stores {
		path := store.folder.Path
		advice := signin.Advice{
			Tool:   store.agent.Name,
			Folder: path,
			SignIn: "Give " + store.agent.Name + " a valid key or account",
		}
		entries, err := store.read(ctx, h, store.folder)
		switch {
		case err == nil || signin.Absent(err):
			f.last[path] = store.signIns(entries, advice, accept, f.Models)
		case len(before[path]) == 0:
			unreadable = append(unreadable, provider.SignIn{Folder: store.lend(), Problem: advice.Unreadable(err)})
		default:
			for _, s := range before[path] {
				s.Ask = nil
				s.Problem = advice.Unreadable(err)
				f.last[path] = append(f.last[path], s)
			}
		}
		found = append(found, f.last[path]...)
	}
	return found, unreadable
}

// signIns has one for each account, however many names the agent has for it.
func (s Store) signIns(entries []Entry, advice signin.Advice, accept Accept, models string) (found []provider.SignIn) {
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Service, b.Service) })
	for _, entry := range entries {
		signIn, ok := accept(entry, advice)
		if !ok || !entry.hasKey() {
			continue
		}
		i := slices.IndexFunc(found, func(other provider.SignIn) bool { return other.ID == signIn.ID })
		if i < 0 {
			signIn.Folder = s.lend()
			signIn.Route = s.route
			if entry.Secret != "" {
				signIn.TokenHash = usage.ShortHash(entry.Secret)
			}
			if entry.Secret != "" && !entry.OAuth {
				signIn.Folder.Via.Key = usage.ShortHash(strings.TrimSpace(entry.Secret))
				signIn.Since = signin.Modified(s.folder.File("settings.json"), s.folder.File("config.toml"))
			}
			i = len(found)
			found = append(found, signIn)
		}
		via := found[i].Folder.Via
		via.Services = append(via.Services, entry.Service)
		via.Selected = via.Selected || entry.Selected
		via.Models = models
	}
	return found
}

func (s Store) lend() usage.Folder {
	return usage.Folder{
		Path:  s.folder.Path,
		Links: s.folder.Links,
		Via:   &usage.Via{Provider: s.agent.Provider, Default: s.folder.Default},
	}
}

// variableName is "" for text that cannot name a variable. People paste the key itself there, and it must not be shown.
func variableName(name string) string {
	if strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != "" {
		return ""
	}
	return text.Name(name)
}
