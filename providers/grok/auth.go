package grok

import (
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"brimline/providers/internal/field"
)

// defaultLifetime applies to an entry that gives no expiry.
const defaultLifetime = 30 * 24 * time.Hour

// auth is the xAI account in auth.json that lapses last, and what else the file holds.
type auth struct {
	token             string
	expires           time.Time
	user, team, email string

	apiKey, companyLogin bool
}

func parseAuth(stored gjson.Result) auth {
	var a auth
	stored.ForEach(func(scope, entry gjson.Result) bool {
		token := entry.Get("key").Str
		switch {
		case scope.Str == "xai::api_key":
			a.apiKey = true
		case token == "":
		case !strings.HasPrefix(scope.Str, "https://auth.x.ai::") && scope.Str != "https://accounts.x.ai/sign-in":
			a.companyLogin = true
		case a.token == "" || expiry(entry).After(a.expires):
			a.token = token
			a.expires = expiry(entry)
			a.user = entry.Get("user_id").Str
			a.team = entry.Get("team_id").Str
			a.email = field.Name(entry.Get("email"))
		}
		return true
	})
	return a
}

func expiry(entry gjson.Result) time.Time {
	expires := field.Time(entry.Get("expires_at"))
	created := field.Time(entry.Get("create_time"))
	if expires.IsZero() && !created.IsZero() {
		return created.Add(defaultLifetime)
	}
	return expires
}
