package signin

import (
	"encoding/base64"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"brimline/providers/internal/field"
)

// expiryMargin keeps a token from lapsing on its way, which would look like a refusal.
const expiryMargin = time.Minute

// Lapsed reports whether a token is too near its expiry to be sent. An unknown expiry is not.
func Lapsed(expires, now time.Time) bool {
	return !expires.IsZero() && !now.Add(expiryMargin).Before(expires)
}

// Claims is the payload of a JWT, unverified, and empty for any other token.
func Claims(token string) gjson.Result {
	_, rest, _ := strings.Cut(token, ".")
	payload, _, _ := strings.Cut(rest, ".")
	data, _ := base64.RawURLEncoding.DecodeString(strings.TrimRight(payload, "="))
	claims, _ := field.Object(data)
	return claims
}

// Expiry is when a JWT lapses, or the zero time.
func Expiry(token string) time.Time { return field.Unix(Claims(token).Get("exp"), time.Second) }
