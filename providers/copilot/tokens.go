package copilot

import (
	"context"
	"encoding/base64"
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
	// gitHub is the only host whose tokens may go to api.github.com.
	gitHub = "github.com"
	// maxPerPlace keeps a pile of stale tokens from using up the request budget.
	maxPerPlace = 4

	tokenQuery = `SELECT token_schema_version = 0, token_ciphertext FROM oauth_tokens
		WHERE auth_authority = ? AND token_schema_version IS NOT NULL ORDER BY last_used_at DESC`
)

type token struct {
	secret string
	login  string // "" where the place does not say
	folder signin.Folder
}

// findings are the tokens in the order to try them, and what stood in the way of others.
type findings struct {
	tokens    []token
	locked    bool // a sign-in exists that Brimline does not open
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
	for _, t := range tokens[:min(len(tokens), maxPerPlace)] {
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
	rows, err := sqlite.Query(ctx, folder.File("auth.db"), tokenQuery, gitHub)
	for _, row := range rows {
		isPlain := row[0] == "1"
		if isPlain {
			tokens = append(tokens, token{secret: row[1]})
		} else {
			f.locked = true
		}
	}
	f.add(folder, err, tokens...)
}

func (f *findings) inApps(folder signin.Folder, file string) {
	var tokens []token
	apps, err := signin.ReadObject(folder.File(file))
	apps.ForEach(func(key, app gjson.Result) bool {
		name, _, _ := strings.Cut(key.Str, ":")
		if name == gitHub {
			tokens = append(tokens, token{secret: app.Get("oauth_token").Str, login: app.Get("user").Str})
		}
		return true
	})
	f.add(folder, err, tokens...)
}

// ghHost is the active account of a host. Inactive ones are listed apart, and not read.
type ghHost struct {
	User  string `yaml:"user"`
	Token string `yaml:"oauth_token"`
}

func parseGHHosts(data []byte) (ghHost, error) {
	var hosts struct {
		GitHub ghHost `yaml:"github.com"`
	}
	// Signed out, gh leaves "{}". It leaves nothing only in the middle of a write.
	if len(data) == 0 || yaml.Unmarshal(data, &hosts) != nil {
		return ghHost{}, signin.ErrDamaged
	}
	return hosts.GitHub, nil
}

func (p *Provider) searchGH(ctx context.Context, found *findings) {
	folder := p.ghFolder()
	var active ghHost
	data, err := signin.ReadText(folder.File("hosts.yml"))
	if err == nil {
		active, err = parseGHHosts(data)
	}
	found.add(folder, err, token{secret: active.Token, login: active.User})
	if active.User == "" {
		return
	}
	found.locked = found.locked || p.host.OS != host.MacOS
	secret, err := p.keychain.Read(ctx, p.host, keychain.Item{Service: "gh:" + gitHub, Account: active.User})
	if encoded, wrapped := strings.CutPrefix(string(secret), "go-keyring-base64:"); wrapped {
		if secret, err = base64.StdEncoding.DecodeString(encoded); err != nil {
			secret = nil
			err = signin.ErrDamaged
		}
	}
	found.add(folder, err, token{secret: string(secret), login: active.User})
}
