package claude

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/usage"
	"brimline/providers/internal/field"
	"brimline/providers/internal/signin"
)

// maxProfile is far above real files, which old clients let grow to tens of megabytes.
const maxProfile = 256 << 20

// profile is the little that Brimline takes from .claude.json.
type profile struct {
	accountID           string // "" when nobody is signed in
	email, organization string
	organizationID      string
	since               time.Time // when it was fetched or, failing that, written
	plan                plan
	apiKey              bool
	saved               []usage.Reading
}

// findProfile also reports whether the folder is used by name, through
// CLAUDE_CONFIG_DIR. The default folder can be too, and then has its profile
// inside it and a Keychain item of its own, like any other.
func (p *Provider) findProfile(folder signin.Folder) (who profile, named bool, err error) {
	if !folder.Default {
		who, err = p.loadProfile(folder.File(profileFile))
		return who, true, err
	}
	who, err = p.loadProfile(filepath.Join(p.host.Home, profileFile))
	selected := signin.Resolve(p.host.Getenv(layout.Variable)) == signin.Resolve(folder.Dir)
	if selected || (err == nil && who.accountID == "") {
		if inside, err := p.loadProfile(folder.File(profileFile)); err != nil || inside.accountID != "" {
			return inside, true, err
		}
	}
	return who, false, err
}

func (p *Provider) loadProfile(path string) (profile, error) {
	who, err := p.profiles.Load(path, func(path string) (profile, error) {
		data, err := signin.ReadFile(path, maxProfile)
		if err != nil {
			return profile{}, err
		}
		who, err := parseProfile(data)
		who.since = cmp.Or(who.since, signin.Modified(path))
		return who, err
	})
	if signin.Absent(err) {
		return profile{}, nil
	}
	return who, err
}

// parseProfile picks keys out of the bytes, so that a large file is neither copied nor kept.
func parseProfile(data []byte) (profile, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if !json.Valid(data) {
		return profile{}, signin.ErrDamaged
	}
	account := gjson.GetBytes(data, "oauthAccount")
	user := account.Get("accountUuid").Str
	who := profile{
		email:        field.Name(account.Get("emailAddress")),
		organization: field.Name(account.Get("organizationName")),
		plan: plan{
			kind: strings.TrimPrefix(account.Get("organizationType").Str, "claude_"),
			tier: cmp.Or(account.Get("userRateLimitTier").Str, account.Get("organizationRateLimitTier").Str),
			seat: account.Get("seatTier").Str,
		},
		apiKey: gjson.GetBytes(data, "primaryApiKey").Str != "",
	}
	if user == "" {
		who.apiKey = who.apiKey || gjson.GetBytes(data, "customApiKeyResponses.approved.0").Exists()
		return who, nil
	}
	who.organizationID = account.Get("organizationUuid").Str
	who.since = field.Unix(account.Get("profileFetchedAt"), time.Millisecond)
	who.accountID = usage.AccountID(id, user, who.organizationID)
	cached := gjson.GetBytes(data, "cachedUsageUtilization")
	if reading, ok := parseUsage(cached.Get("utilization")); ok && cached.Get("accountUuid").Str == user {
		reading.Source = usage.SourceClientCopy
		reading.At = field.Unix(cached.Get("fetchedAtMs"), time.Millisecond)
		if !reading.At.IsZero() {
			who.saved = []usage.Reading{reading}
		}
	}
	return who, nil
}

// plan is a subscription in Anthropic's ids.
type plan struct {
	kind string // "max"
	tier string // "default_claude_max_5x"
	seat string // the kind of seat in a team
}

func (p plan) name() string {
	_, multiplier, isMaxTier := strings.Cut(p.tier, "max_")
	switch {
	case p.kind == "max" && isMaxTier:
		return field.Title("max_" + multiplier)
	case p.kind == "team" && (isMaxTier || p.seat == "team_tier_1" || strings.Contains(p.seat, "premium")):
		return "Team Premium"
	}
	return field.Title(p.kind)
}
