package chatgpt

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"brimline/app/host"
	"brimline/providers/internal/field"
	"brimline/providers/internal/keychain"
	"brimline/providers/internal/signin"
)

// errOtherStore is a sign-in in Linux's keyring, in memory, or of a kind without a ChatGPT token.
var errOtherStore = errors.New("the sign-in is kept elsewhere")

// auth leaves out the refresh token, which works once and so must never be used.
type auth struct {
	access          string
	user, workspace string
	email, plan     string
	apiKey          bool
	government      bool
	written         time.Time // zero for a Keychain item
}

func (p *Provider) findAuth(ctx context.Context, folder signin.Folder) (auth, error) {
	store, configErr := credentialStore(folder)
	inKeyring := store == "keyring" || store == "auto"
	var keychainErr error
	if inKeyring {
		sum := sha256.Sum256([]byte(signin.Resolve(folder.Dir)))
		item := keychain.Item{Service: "Codex Auth", Account: fmt.Sprintf("cli|%x", sum[:8])}
		stored, err := signin.Object(p.keychain.Read(ctx, p.host, item))
		if err == nil {
			return parseAuth(stored)
		}
		if !signin.Absent(err) {
			keychainErr = err
		}
	}
	hidden := store == "ephemeral" || (inKeyring && p.host.OS != host.MacOS)
	// With these stores Codex ignores the file, so one that is left over may be someone else's.
	if store == "keyring" || store == "ephemeral" {
		if hidden {
			return auth{}, errOtherStore
		}
		return auth{}, keychainErr
	}
	stored, err := signin.ReadObject(folder.File("auth.json"))
	switch {
	case err == nil:
		a, err := parseAuth(stored)
		a.written = signin.Modified(folder.File("auth.json"))
		return a, err
	case !signin.Absent(err):
		return auth{}, err
	case hidden || host.Exists(folder.File("secrets", "codex_auth.age")):
		return auth{}, errOtherStore
	}
	return auth{}, cmp.Or(keychainErr, configErr, err)
}

func credentialStore(folder signin.Folder) (string, error) {
	var settings struct {
		Store string `toml:"cli_auth_credentials_store"`
	}
	data, err := signin.ReadText(folder.File("config.toml"))
	if err == nil && toml.Unmarshal(data, &settings) != nil {
		return "", errors.New("its config.toml does not parse")
	}
	return settings.Store, err
}

func parseAuth(stored gjson.Result) (auth, error) {
	mode := stored.Get("auth_mode").Str
	access := stored.Get("tokens.access_token").Str
	switch {
	case mode == "apikey" || (mode == "" && access == "" && stored.Get("OPENAI_API_KEY").Str != ""):
		return auth{apiKey: true}, nil
	case access == "" && mode != "" && mode != "chatgpt":
		return auth{}, errOtherStore
	}
	return authOf(stored.Get("tokens.id_token").Str, access, stored.Get("tokens.account_id").Str), nil
}

func authOf(idToken, access, workspace string) auth {
	identity := signin.Claims(idToken)
	grant := signin.Claims(access)
	claim := func(name string) gjson.Result {
		path := gjson.Escape("https://api.openai.com/auth") + "." + name
		value := identity.Get(path)
		if value.Type != gjson.Null {
			return value
		}
		return grant.Get(path)
	}
	return auth{
		access:     access,
		user:       cmp.Or(claim("chatgpt_user_id").Str, claim("user_id").Str),
		workspace:  cmp.Or(workspace, claim("chatgpt_account_id").Str),
		email:      field.Name(identity.Get("email")),
		plan:       claim("chatgpt_plan_type").Str,
		government: claim("chatgpt_account_is_fedramp").Bool(),
	}
}
