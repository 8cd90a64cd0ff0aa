package cursor

import (
	"bytes"
	"context"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"brimline/app/host"
	"brimline/app/text"
	"brimline/providers/internal/field"
	"brimline/providers/internal/keychain"
	"brimline/providers/internal/signin"
	"brimline/providers/internal/sqlite"
)

const (
	tokenKey      = "cursorAuth/accessToken"
	emailKey      = "cursorAuth/cachedEmail"
	membershipKey = "cursorAuth/stripeMembershipType"
	// sessionQuery goes through the key's index, so the size of the database does not matter.
	sessionQuery = `SELECT key, value FROM ItemTable WHERE key IN (?, ?, ?)`
)

// session is what one place holds, or why it could not be read.
type session struct {
	token, email, membership string
	err                      error
}

func (s session) encrypted() bool { return strings.HasPrefix(s.token, "cursor-safe-storage:") }

// user is "" unless both it and the token are safe to put in a cookie.
func (s session) user() string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	subject := signin.Claims(s.token).Get("sub").Str
	user := subject[strings.LastIndexByte(subject, '|')+1:]
	if strings.Trim(user, safe) != "" || strings.Trim(s.token, safe+"=") != "" {
		return ""
	}
	return user
}

func (p *Provider) appFolder() signin.Folder {
	parent := p.host.ConfigHome()
	if p.host.OS == host.MacOS {
		parent = p.host.Expand("~/Library/Application Support")
	}
	return signin.NewFolder(p.host, filepath.Join(parent, "Cursor"), true)
}

func (p *Provider) cliFolder() signin.Folder {
	return signin.NewFolder(p.host, p.host.Expand("~/.cursor"), false)
}

func (p *Provider) readApp(ctx context.Context) session {
	rows, err := sqlite.Query(
		ctx,
		p.appFolder().File("User", "globalStorage", "state.vscdb"),
		sessionQuery,
		tokenKey,
		emailKey,
		membershipKey,
	)
	values := map[string]string{}
	for _, row := range rows {
		values[row[0]] = decodeValue([]byte(row[1]))
	}
	return session{
		token:      values[tokenKey],
		email:      text.Name(values[emailKey]),
		membership: values[membershipKey],
		err:        err,
	}
}

// decodeValue reads UTF-8, or the UTF-16 that some versions of the app write.
func decodeValue(value []byte) string {
	if bytes.IndexByte(value, 0) >= 0 {
		value, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(value)
	}
	return strings.TrimSpace(string(value))
}

func (p *Provider) readCLI(ctx context.Context) session {
	secret, err := p.keychain.Read(ctx, p.host, keychain.Item{Service: "cursor-access-token"})
	found := session{token: string(secret), err: err}
	if signin.Absent(err) {
		stored, err := signin.ReadObject(filepath.Join(p.host.ConfigHome(), "cursor", "auth.json"))
		found = session{token: stored.Get("accessToken").Str, err: err}
	}
	if found.token != "" {
		settings, _ := signin.ReadObject(p.cliFolder().File("cli-config.json"))
		found.email = field.Name(settings.Get("authInfo.email"))
	}
	return found
}
