package claude

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/text/unicode/norm"

	"brimline/providers/internal/field"
	"brimline/providers/internal/keychain"
	"brimline/providers/internal/signin"
)

const (
	keychainService = "Claude Code-credentials"
	// storeVariable moves the credential of the folder that the environment selects.
	storeVariable = "CLAUDE_SECURESTORAGE_CONFIG_DIR"
)

// credential leaves out the refresh token, which Brimline must never use.
type credential struct {
	access     string // "" when there is no sign-in
	expires    time.Time
	lacksScope bool
	plan       plan
	written    time.Time // zero for a Keychain item
	spelling   string    // of the folder, in the Keychain item's name
}

func parseCredential(stored gjson.Result) credential {
	oauth := stored.Get("claudeAiOauth")
	scopes := oauth.Get("scopes").Array()
	return credential{
		access:  oauth.Get("accessToken").Str,
		expires: field.Unix(oauth.Get("expiresAt"), time.Millisecond),
		lacksScope: len(scopes) > 0 &&
			!slices.ContainsFunc(scopes, func(s gjson.Result) bool { return s.Str == "user:profile" }),
		plan: plan{kind: oauth.Get("subscriptionType").Str, tier: oauth.Get("rateLimitTier").Str},
	}
}

// findCredential prefers the Keychain to the file, and a live token to a lapsed
// one. A place that could not be read matters only when no live token is found.
func (p *Provider) findCredential(ctx context.Context, folder signin.Folder, named bool) (credential, error) {
	dir := folder.Dir
	spellings := []string{""}
	if named {
		spellings = append(slices.Clone(folder.Spellings), dir, dir+"/")
	}
	selected := cmp.Or(p.host.Getenv(layout.Variable), filepath.Join(p.host.Home, layout.Default))
	store := p.host.Getenv(storeVariable)
	moved := filepath.IsAbs(store) && signin.Resolve(selected) == signin.Resolve(dir)
	if moved {
		dir = store
		spellings = []string{store}
	}

	var lapsed credential
	var failure error
	isLive := func(c credential, err error) bool {
		if err != nil && !signin.Absent(err) {
			failure = cmp.Or(failure, err)
		}
		lapsed = cmp.Or(lapsed, c)
		return c.access != "" && !signin.Lapsed(c.expires, p.host.Now())
	}
	for _, spelling := range spellings {
		stored, err := storedObject(p.readKeychain(ctx, spelling))
		c := parseCredential(stored)
		if c.access == "" {
			c = credential{}
		} else if !moved {
			c.spelling = spelling
		}
		if isLive(c, err) {
			return c, nil
		}
	}
	path := filepath.Join(dir, ".credentials.json")
	stored, err := signin.ReadObject(path)
	c := parseCredential(stored)
	if c.access != "" {
		c.written = signin.Modified(path)
	}
	if isLive(c, err) {
		return c, nil
	}
	return lapsed, failure
}

// storedObject accepts an item that is cut short after the sign-in, as older clients leave one of over 2 kB.
func storedObject(secret []byte, err error) (gjson.Result, error) {
	if err == nil && gjson.Valid(gjson.GetBytes(secret, "claudeAiOauth").Raw) {
		return gjson.ParseBytes(secret), nil
	}
	return signin.Object(secret, err)
}

// readKeychain reads the item of a folder's spelling; "" is the default folder's.
func (p *Provider) readKeychain(ctx context.Context, spelling string) ([]byte, error) {
	service := keychainService
	if spelling != "" {
		sum := sha256.Sum256([]byte(norm.NFC.String(spelling)))
		service = fmt.Sprintf("%s-%x", service, sum[:4])
	}
	for _, account := range slices.Compact([]string{p.host.Getenv("USER"), ""}) {
		secret, err := p.keychain.Read(ctx, p.host, keychain.Item{Service: service, Account: account})
		if !signin.Absent(err) {
			return secret, err
		}
	}
	return nil, fs.ErrNotExist
}
