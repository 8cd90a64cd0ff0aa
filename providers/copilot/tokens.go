package copilot

import (
	"cmp"
	"context"
	"encoding/base64"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"brimline/app/host"
	"brimline/providers/internal/keychain"
	"brimline/providers/internal/signin"
	"brimline/providers/internal/sqlite"
)

const (
	gitHub = "github.com"
	// maxPerPlace keeps a pile of stale tokens from using up the request budget.
	maxPerPlace = 4

	tokenQuery = `SELECT auth_authority, iif(token_schema_version = 0, token_ciphertext, '') FROM oauth_tokens
		WHERE auth_authority IS NOT NULL AND token_schema_version IS NOT NULL ORDER BY last_used_at DESC`
)

// siteOf gives "github.com" or a company's "NAME.ghe.com" for a host or its address. Any other is "", and its tokens
// are not used: a company's own server has no Copilot plans.
func siteOf(address string) string {
	site := strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(address), "https://"), "/")
	company, hosted := strings.CutSuffix(site, ".ghe.com")
	plain := company != "" && strings.Trim(company, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
	if site == gitHub || (hosted && plain) {
		return site
	}
	return ""
}

type token struct {
	site   string
	secret string
	login  string // "" where the place does not say
	folder signin.Folder
}

// findings are the tokens in the order to try them, and what stood in the way of others.
type findings struct {
	tokens    []token
	locked    string // the site of a sign-in that Brimline does not open
	err       error
	errFolder signin.Folder
}

func (p *Provider) editorFolder() signin.Folder {
	return signin.NewFolder(p.host, filepath.Join(p.host.ConfigHome(), "github-copilot"), true)
}

func (p *Provider) ghFolder() signin.Folder {
	dir := p.host.Getenv("GH_CONFIG_DIR")
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(p.host.ConfigHome(), "gh")
	}
	return signin.NewFolder(p.host, dir, true)
}

func (p *Provider) search(ctx context.Context) findings {
	var found findings
	editor := p.editorFolder()
	found.inDatabase(ctx, editor)
	found.inApps(editor, "apps.json")
	found.inApps(editor, "hosts.json")
	p.searchGH(ctx, &found)
	return found
}

func (f *findings) add(folder signin.Folder, err error, tokens ...token) {
	if err != nil && !signin.Absent(err) && f.err == nil {
		f.err = err
		f.errFolder = folder
	}
	perSite := map[string]int{}
	for _, t := range tokens {
		perSite[t.site]++
		if t.site == "" || perSite[t.site] > maxPerPlace {
			continue
		}
		t.secret = strings.TrimSpace(t.secret)
		t.folder = folder
		i := slices.IndexFunc(f.tokens, func(known token) bool { return known.secret == t.secret })
		if i >= 0 {
			f.tokens[i].login = t.login
		} else if t.secret != "" {
			f.tokens = append(f.tokens, t)
		}
	}
}

func (f *findings) inDatabase(ctx context.Context, folder signin.Folder) {
	var tokens []token
	rows, err := sqlite.Query(ctx, folder.File("auth.db"), tokenQuery)
	for _, row := range rows {
		site := siteOf(row[0])
		if row[1] == "" {
			f.locked = cmp.Or(f.locked, site)
		} else {
			tokens = append(tokens, token{site: site, secret: row[1]})
		}
	}
	f.add(folder, err, tokens...)
}

func (f *findings) inApps(folder signin.Folder, file string) {
	var tokens []token
	apps, err := signin.ReadObject(folder.File(file))
	apps.ForEach(func(key, app gjson.Result) bool {
		name, _, _ := strings.Cut(key.Str, ":")
		found := token{site: siteOf(name), secret: app.Get("oauth_token").Str, login: app.Get("user").Str}
		tokens = append(tokens, found)
		return true
	})
	f.add(folder, err, tokens...)
}

// ghHost is the active account of a host. Inactive ones are listed apart, and not read.
type ghHost struct {
	User  string `yaml:"user"`
	Token string `yaml:"oauth_token"`
}

func parseGHHosts(data []byte) (hosts map[string]ghHost, err error) {
	// Signed out, gh leaves "{}". It leaves nothing only in the middle of a write.
	if len(data) == 0 || yaml.Unmarshal(data, &hosts) != nil {
		return nil, signin.ErrDamaged
	}
	return hosts, nil
}

func (p *Provider) searchGH(ctx context.Context, found *findings) {
	folder := p.ghFolder()
	var hosts map[string]ghHost
	data, err := signin.ReadText(folder.File("hosts.yml"))
	if err == nil {
		hosts, err = parseGHHosts(data)
	}
	found.add(folder, err)
	for _, name := range slices.Sorted(maps.Keys(hosts)) {
		site := siteOf(name)
		active := hosts[name]
		found.add(folder, nil, token{site: site, secret: active.Token, login: active.User})
		if site == "" || active.User == "" {
			continue
		}
		if p.host.OS != host.MacOS {
			found.locked = cmp.Or(found.locked, site)
		}
		secret, err := p.ghKeychainToken(ctx, site, active.User)
		found.add(folder, err, token{site: site, secret: secret, login: active.User})
	}
}

func (p *Provider) ghKeychainToken(ctx context.Context, site, user string) (string, error) {
	secret, err := p.keychain.Read(ctx, p.host, keychain.Item{Service: "gh:" + site, Account: user})
	encoded, wrapped := strings.CutPrefix(string(secret), "go-keyring-base64:")
	if !wrapped {
		return string(secret), err
	}
	secret, err = base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return "", signin.ErrDamaged
	}
	return string(secret), nil
}

// cliSite is the site that Copilot CLI last signed in to, or "".
func (p *Provider) cliSite() string {
	settings, _ := signin.ReadJSONC(p.cliFolder().File("config.json")) // without it, the site is not known
	return siteOf(cmp.Or(settings.Get("lastLoggedInUser.host").Str, settings.Get("last_logged_in_user.host").Str))
}
